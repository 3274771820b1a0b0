#include "core/index/open_index.h"

#include <numeric>

#include "core/catalog/plugin_use.h"
#include "core/heap/store.h"
#include "core/index/callbacks.h"
#include "core/runtime/type_operations.h"

namespace tenon {

OpenIndex::OpenIndex(SessionContext& context, Ref<Index> index, const IndexMethod& method,
                     std::shared_ptr<DataFile> data)
    : tenon_index{},
      definition_(std::move(index)),
      method_(method),
      file_(context, std::move(data), definition_->name),
      counters_(context.counters().For(definition_->oid)) {}

OpenIndex::~OpenIndex() = default;

StatusOr<std::unique_ptr<OpenIndex>> OpenIndex::Open(SessionContext& session, Ref<Index> index) {
  if (session.has_catalog() && !session.indexes().FindMethod(index->method).ok()) {
    RETURN_IF_ERROR(BlameMissingIndexCode(session.catalog(), index->method));
  }
  ASSIGN_OR_RETURN(const IndexMethod* method, session.indexes().FindMethod(index->method));
  if (index->method_version != method->format_version) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "index ", Quoted(index->name),
                    " has format version ", index->method_version, ", but access method ",
                    Quoted(index->method), " reads version ", method->format_version)
        .Hint("Please REINDEX it.");
  }
  ASSIGN_OR_RETURN(auto data, session.store().storage().OpenFile(index->file));
  std::unique_ptr<OpenIndex> open(new OpenIndex(session, index, *method, std::move(data)));
  ASSIGN_OR_RETURN(open->options_, method->ResolveOptions(index->options));
  for (const IndexKey& key : index->keys) {
    const OperatorClass* found = session.indexes().FindClass(index->method, key.operator_class);
    if (found == nullptr && !open->has_key_bytes()) {
      if (session.has_catalog()) {
        RETURN_IF_ERROR(
            BlameMissingIndexCode(session.catalog(), index->method, key.operator_class));
      }
      return SqlError(sqlstate::kUndefinedObject, "operator class ", Quoted(key.operator_class),
                      " does not exist for access method ", Quoted(index->method));
    }
    open->columns_.push_back({key.type.oid, key.type.typmod, found});
  }
  if (open->has_key_bytes()) {
    ASSIGN_OR_RETURN(open->layout_, KeyLayout::Of(session, *index));
  }
  static_cast<tenon_index&>(*open) = {.size = sizeof(tenon_index),
                                      .column_count = static_cast<uint32_t>(index->keys.size()),
                                      .columns = open->columns_.data(),
                                      .options = open->options_.data(),
                                      .name = index->name.c_str(),
                                      .session = &session,
                                      .file = &open->file_};
  return open;
}

Status OpenIndex::CleanUp(tenon_status status) {
  const uint32_t leaked = file_.latches_held();
  file_.ReleaseLatches();
  sorters_.clear();
  if (status != TENON_OK || leaked == 0) return context().ToStatus(status);
  return SqlError(sqlstate::kInternalError, "access method ", Quoted(method_.name), " left ",
                  leaked, " pages of index ", Quoted(definition_->name), " latched");
}

tenon_sorter* OpenIndex::OpenSorter(size_t memory_bytes) {
  return sorters_.emplace_back(std::make_unique<tenon_sorter>(*this, context(), memory_bytes))
      .get();
}

void OpenIndex::CloseSorter(tenon_sorter* sorter) {
  std::erase_if(sorters_, [&](const auto& open) { return open.get() == sorter; });
}

Status OpenIndex::Damaged(std::string_view problem) const {
  return SqlError(sqlstate::kIndexCorrupted, "index ", Quoted(definition_->name),
                  " is damaged: ", problem)
      .Hint("Please REINDEX it.");
}

StatusOr<std::string> OpenIndex::DescribeKey(const Table& table, tenon_slice key,
                                             tenon_slice payload) const {
  std::vector<int> positions(definition_->keys.size());
  std::iota(positions.begin(), positions.end(), 0);
  ASSIGN_OR_RETURN(auto decoder, EntryDecoder::Open(context(), layout_, positions, 1));
  ASSIGN_OR_RETURN(const bool decoded, decoder->Decode(&key, &payload, Rows::First(1)));
  if (!decoded) return MalformedEntry();
  std::string names;
  std::string values;
  for (const int position : positions) {
    const IndexKey& part = definition_->keys[position];
    const Value value = Value::At(decoder->output(position), 0);
    std::string text = "null";
    if (!value.is_null()) {
      ASSIGN_OR_RETURN(text, FormatValue(context(), part.type, value));
    }
    const char* comma = position == 0 ? "" : ", ";
    Append(names, comma,
           part.column == kNoColumn ? part.expression.sql : table.columns[part.column].name);
    Append(values, comma, text);
  }
  return Cat("(", names, ")=(", values, ")");
}

}  // namespace tenon

#include "core/exec/index/table_indexes.h"

#include <algorithm>
#include <set>

#include "core/catalog/catalog_view.h"
#include "core/exec/index/index_projection.h"
#include "core/txn/transaction.h"

namespace tenon {

struct TableIndexes::Member {
  const Index& definition() const { return index->definition(); }

  bool IsArbiter(std::span<const Oid> arbiters) const {
    if (arbiters.empty()) return definition().unique;
    return std::find(arbiters.begin(), arbiters.end(), definition().oid) != arbiters.end();
  }

  Status Insert(const Batch& batch, const RowId* row_ids, OnDuplicate on_duplicate) const {
    ASSIGN_OR_RETURN(const Batch values, projection->FromTable(batch));
    return writer->Insert({values, row_ids}, on_duplicate);
  }

  std::unique_ptr<IndexProjection> projection;
  std::unique_ptr<OpenIndex> index;
  std::unique_ptr<IndexWriter> writer;
};

TableIndexes::TableIndexes(SessionContext& session) : session_(session) {}

TableIndexes::~TableIndexes() = default;

StatusOr<std::unique_ptr<TableIndexes>> TableIndexes::Open(SessionContext& session,
                                                           Ref<Table> table) {
  std::unique_ptr<TableIndexes> indexes(new TableIndexes(session));
  const std::vector<Ref<Index>> definitions = session.catalog().IndexesOf(table->oid);
  if (definitions.empty() || table->is_partitioned()) return indexes;
  ASSIGN_OR_RETURN(indexes->table_, OpenTable::Open(session, table));
  std::set<int> columns;
  for (const Ref<Index>& definition : definitions) {
    auto member = std::make_unique<Member>();
    ASSIGN_OR_RETURN(member->projection, IndexProjection::Open(session, *table, *definition));
    // An index that is still being built gets no entries, but relies on its columns staying the
    // same along each same-page chain.
    const std::span<const uint16_t> read = member->projection->columns_read();
    columns.insert(read.begin(), read.end());
    if (!definition->ready) continue;
    ASSIGN_OR_RETURN(member->index, OpenIndex::Open(session, definition));
    ASSIGN_OR_RETURN(member->writer,
                     IndexWriter::Open(*member->index, *table, *indexes->table_->heap));
    indexes->members_.push_back(std::move(member));
  }
  indexes->columns_read_.assign(columns.begin(), columns.end());
  return indexes;
}

Status TableIndexes::InsertInto(const Member& member, const Batch& batch, const RowId* row_ids) {
  if (!member.definition().deferrable) return member.Insert(batch, row_ids, OnDuplicate::kFail);
  RETURN_IF_ERROR(member.Insert(batch, row_ids, OnDuplicate::kNote));
  for (const RowId row : member.writer->noted())
    suspects_.push_back({member.definition().oid, row});
  return OkStatus();
}

Status TableIndexes::Insert(const Batch& batch, const uint64_t* row_ids) {
  if (batch.rows.empty()) return OkStatus();
  for (const auto& member : members_) RETURN_IF_ERROR(InsertInto(*member, batch, row_ids));
  return OkStatus();
}

Status TableIndexes::CheckSuspect(const Suspect& suspect) {
  const auto member = std::find_if(members_.begin(), members_.end(), [&](const auto& candidate) {
    return candidate->definition().oid == suspect.index;
  });
  if (member == members_.end()) return OkStatus();  // The index has been dropped since.
  const Transaction& transaction = session_.transaction();
  ASSIGN_OR_RETURN(const EntryStatus own, table_->heap->CheckEntry(transaction, suspect.row));
  if (own.kind != EntryStatus::kLive) return OkStatus();
  IndexedRowReader reader(*table_, *(*member)->projection, transaction.snapshot(), 1);
  ASSIGN_OR_RETURN(const Batch values, reader.Read(own.row));
  if (values.rows.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const std::span<const RowId> live, (*member)->writer->FindLive(values));
  return live.size() > 1 ? (*member)->writer->DuplicateFound() : OkStatus();
}

StatusOr<std::optional<uint64_t>> TableIndexes::FindConflict(Columns columns, uint32_t row,
                                                             std::span<const Oid> arbiters) {
  for (const auto& member : members_) {
    if (!member->IsArbiter(arbiters)) continue;
    if (member->definition().deferrable) {
      return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                      "ON CONFLICT does not support deferrable unique constraints/exclusion "
                      "constraints as arbiters");
    }
    ASSIGN_OR_RETURN(const Batch values, member->projection->FromTable({columns, Rows::Only(row)}));
    if (values.rows.empty()) continue;
    ASSIGN_OR_RETURN(const std::span<const RowId> live, member->writer->FindLive(values));
    if (!live.empty()) return live.front();
  }
  return std::nullopt;
}

StatusOr<bool> TableIndexes::TryInsert(Columns columns, uint32_t row, uint64_t row_id,
                                       std::span<const Oid> arbiters) {
  const Batch batch{columns, Rows::Only(row)};
  RowId row_ids[kBatchRows];
  row_ids[row] = row_id;
  for (const auto& member : members_) {
    if (!member->IsArbiter(arbiters)) continue;
    RETURN_IF_ERROR(member->Insert(batch, row_ids, OnDuplicate::kStop));
    if (!member->writer->noted().empty()) return false;
  }
  for (const auto& member : members_) {
    if (!member->IsArbiter(arbiters)) RETURN_IF_ERROR(InsertInto(*member, batch, row_ids));
  }
  return true;
}

}  // namespace tenon

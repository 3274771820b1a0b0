#include "core/exec/modify/modify_operator.h"

#include <algorithm>
#include <utility>

#include "core/exec/modify/modify_operators.h"
#include "core/runtime/function_call.h"

namespace tenon {
namespace {

// With one volatile assignment, such as a serial default, working by the batch shows only in the
// values that a failed statement has used up. So few rows go one by one all the same.
constexpr uint32_t kFewRows = 32;
constexpr uint32_t kReturnedRows = 128;

}  // namespace

ModifyOperator::ModifyOperator(OperatorBuilder& builder, const ModifyNode& node)
    : builder_(builder),
      session_(builder.session()),
      node_(node),
      family_(session_, node.target.table, LockMode::kRowExclusive),
      counts_rows_(!builder.in_cte()),
      returned_input_(node.input().output) {}

ExprList ModifyOperator::ValuesOf(const std::vector<Assignment>& assignments) {
  ExprList values;
  for (const Assignment& assignment : assignments) values.push_back(assignment.value);
  return values;
}

Status ModifyOperator::Build() {
  ASSIGN_OR_RETURN(input_, builder_.Build(node_.input()));
  const ExprList values = ValuesOf(node_.assignments);
  for (const ExprPtr& value : values)
    volatile_assignments_ += value->Has(Expr::kIsVolatile) ? 1 : 0;
  if (!values.empty()) {
    ASSIGN_OR_RETURN(assignments_, builder_.Compile(node_.input().output, {}, values));
  }
  if (!node_.returns_rows) return OkStatus();

  std::vector<ColumnRef> sources = node_.input().output;
  for (const RowImage* image : {&node_.old_row, &node_.new_row}) {
    for (const TableScanNode::Source& source : *image) sources.push_back(source.ref);
  }
  sources_.resize(sources.size());
  for (const ColumnRef& column : node_.output) {
    source_of_output_.push_back(FindColumnRef(sources, column.id));
    TENON_CHECK(source_of_output_.back() < sources.size());
  }
  output_row_.resize(node_.output.size());
  output_ = std::make_unique<RowChunk>(WidthsOf(node_.output), kReturnedRows);
  return OkStatus();
}

Status ModifyOperator::Open() {
  family_.BeginStatement();
  step_rows_ = kBatchRows;
  changes_.clear();
  emitted_ = 0;
  return input_->Open();
}

void ModifyOperator::Close() {
  input_->Close();
  if (output_ != nullptr) output_->Clear();
}

void ModifyOperator::Record(uint32_t input_row, Version old_version, Version new_version,
                            bool rechecked) {
  if (counts_rows_) ++builder_.run().rows_changed;
  if (node_.returns_rows) changes_.push_back({input_row, rechecked, old_version, new_version});
}

Status ModifyOperator::Process(Rows rows) {
  if (assignments_ == nullptr) return Apply({}, rows);
  for (uint32_t done = 0; done < rows.count;) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    const uint32_t count = std::min(step_rows_, rows.count - done);
    Batch values;
    const Status computed =
        assignments_->Run({input_batch_.columns, rows.Slice(done, count)}, values);
    if (!computed.ok() && count > 1 && IsOversizeBatch(computed)) {
      step_rows_ = std::max(count / 4, 1U);
      continue;
    }
    if (!values.rows.empty()) RETURN_IF_ERROR(Apply(values.columns, values.rows));
    RETURN_IF_ERROR(computed);
    done += count;
  }
  return OkStatus();
}

Status ModifyOperator::Next(uint32_t, Batch& out) {
  out = {};
  while (emitted_ == changes_.size()) {
    changes_.clear();
    emitted_ = 0;
    RETURN_IF_ERROR(input_->Next(kBatchRows, input_batch_));
    const Rows rows = input_batch_.rows;
    if (rows.empty()) return OkStatus();
    RETURN_IF_ERROR(session_.CheckInterrupt());
    family_.BeginBatch();
    const bool one_by_one =
        volatile_assignments_ > 1 || (volatile_assignments_ == 1 && rows.count <= kFewRows);
    const uint32_t step = one_by_one ? 1 : rows.count;
    for (uint32_t i = 0; i < rows.count; i += step) RETURN_IF_ERROR(Process(rows.Slice(i, step)));
  }
  output_->Clear();
  while (emitted_ < changes_.size() && output_->room() > 0) {
    RETURN_IF_ERROR(Emit(changes_[emitted_++]));
  }
  out = output_->batch();
  return OkStatus();
}

Status ModifyOperator::ReadImage(FamilyMember::Image image, const RowImage& columns,
                                 Version version, size_t start) {
  Columns values;
  if (version.table != nullptr && !columns.empty()) {
    ASSIGN_OR_RETURN(values, version.table->Read(image, columns, version.id));
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    sources_[start + i] = values.empty() ? NullVector(columns[i].ref.type.width) : values[i];
  }
  return OkStatus();
}

Status ModifyOperator::Emit(const Change& change) {
  returned_input_.Load(input_batch_.columns, change.input_row);
  if (change.rechecked) {
    RETURN_IF_ERROR(
        returned_input_.Substitute(node_.target, *change.old_version.table, change.old_version.id));
  }
  const Columns input = returned_input_.batch().columns;
  std::copy(input.begin(), input.end(), sources_.begin());
  RETURN_IF_ERROR(
      ReadImage(FamilyMember::Image::kOld, node_.old_row, change.old_version, input.size()));
  RETURN_IF_ERROR(ReadImage(FamilyMember::Image::kNew, node_.new_row, change.new_version,
                            input.size() + node_.old_row.size()));
  for (size_t i = 0; i < output_row_.size(); ++i) output_row_[i] = sources_[source_of_output_[i]];
  output_->Append(output_row_, Rows::First(1));
  return OkStatus();
}

bool IsBlindInsert(const Node& root) {
  if (root.kind != NodeKind::kModify || (TraitsOf(root) & Expr::kHasSubqueries) != 0) return false;
  const auto& modify = root.As<ModifyNode>();
  const Node* source = &root.input();
  while (source->kind == NodeKind::kProject) source = &source->input();
  return modify.operation == ModifyKind::kInsert && !modify.returns_rows && !modify.on_conflict &&
         source->kind == NodeKind::kValues;
}

StatusOr<OperatorPtr> BuildModify(OperatorBuilder& builder, const ModifyNode& node) {
  std::unique_ptr<ModifyOperator> modify = node.operation == ModifyKind::kInsert
                                               ? MakeInsertOperator(builder, node)
                                               : MakeUpdateOperator(builder, node);
  RETURN_IF_ERROR(modify->Build());
  return modify;
}

}  // namespace tenon

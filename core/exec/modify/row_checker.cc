#include "core/exec/modify/row_checker.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/exec/modify/table_rows.h"
#include "core/sql/bind/standalone.h"

namespace tenon {
namespace {

constexpr size_t kDescribedBytes = 64;

StatusOr<ExprPtr> ExpandVirtualColumns(SessionContext& session, const Table& table,
                                       const ExprPtr& expr) {
  Status status;
  ExprPtr expanded = Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != ExprKind::kColumn || node->index >= table.columns.size()) return nullptr;
    const Column& column = table.columns[node->index];
    if (column.generated != Generated::kVirtual) return nullptr;
    const StatusOr<ExprPtr> value =
        BindStoredExpression(session, column.default_value, {&table}, column.type);
    status.Update(value.status());
    return value.value_or(node);
  });
  RETURN_IF_ERROR(status);
  return expanded;
}

}  // namespace

RowChecker::RowChecker(SessionContext& session, Ref<Table> table)
    : session_(session),
      table_(std::move(table)),
      table_oid_(sizeof(Oid), Value::Of(table_->oid)),
      columns_(table_->columns.size() + 1, &table_oid_) {}

StatusOr<std::unique_ptr<RowChecker>> RowChecker::Open(SessionContext& session, Ref<Table> ref) {
  std::unique_ptr<RowChecker> checker(new RowChecker(session, std::move(ref)));
  const Table& table = *checker->table_;
  const std::vector<ColumnRef> input = StoredExprInput(table);
  ExprList generators;
  for (const int position : table.LiveColumns()) {
    const Column& column = table.columns[position];
    if (column.not_null) checker->not_null_columns_.push_back(position);
    if (column.generated == Generated::kStored ||
        (column.generated == Generated::kVirtual && column.not_null)) {
      ASSIGN_OR_RETURN(generators.emplace_back(),
                       BindStoredExpression(session, column.default_value, {&table}, column.type));
      checker->generated_columns_.push_back(position);
    }
  }
  if (!generators.empty()) {
    ASSIGN_OR_RETURN(checker->generator_,
                     Program::Compile(session, {.input = input, .outputs = generators}));
  }
  for (const Constraint& constraint : table.constraints) {
    if (constraint.kind == ConstraintKind::kCheck && constraint.enforced) {
      checker->checks_.push_back(&constraint);
    }
  }
  std::sort(checker->checks_.begin(), checker->checks_.end(),
            [](const Constraint* a, const Constraint* b) { return a->name < b->name; });
  for (const Constraint* check : checker->checks_) {
    ASSIGN_OR_RETURN(ExprPtr holds,
                     BindStoredExpression(session, check->check, {&table}, kBoolType));
    ASSIGN_OR_RETURN(holds, ExpandVirtualColumns(session, table, holds));
    // As an output, since a condition may skip the rest of an AND after a NULL.
    const ExprPtr outputs[] = {std::move(holds)};
    ASSIGN_OR_RETURN(checker->check_programs_.emplace_back(),
                     Program::Compile(session, {.input = input, .outputs = outputs}));
  }
  return checker;
}

Status RowChecker::Complete(Columns columns, Rows rows) {
  for (size_t i = 0; i < columns.size(); ++i) {
    columns_[i] = columns[i] != nullptr ? columns[i] : NullVector(table_->columns[i].type.width);
  }
  if (generator_ == nullptr) return OkStatus();
  RETURN_IF_ERROR(generator_->Run({columns_, rows}, generated_));
  for (size_t i = 0; i < generated_columns_.size(); ++i) {
    const int column = generated_columns_[i];
    if (table_->columns[column].generated == Generated::kStored) {
      columns_[column] = generated_.columns[i];
    }
  }
  return OkStatus();
}

Status RowChecker::Violation(SqlError error, uint32_t row) {
  const CatalogView& catalog = session_.catalog();
  if ((PrivilegesOn(catalog, catalog.role(), *table_) & kSelectPrivilege) != 0) {
    std::vector<TypeRef> types;
    std::vector<const Vector*> values;
    for (const int position : table_->LiveColumns()) {
      const Column& column = table_->columns[position];
      types.push_back(column.type);
      values.push_back(column.generated == Generated::kVirtual ? nullptr : columns_[position]);
    }
    ASSIGN_OR_RETURN(const std::string text,
                     DescribeValues(session_, types, values, row, kDescribedBytes));
    return std::move(error)
        .Detail("Failing row contains (", text, ").")
        .Table(catalog.SchemaName(table_->schema), table_->name);
  }
  return std::move(error).Table(catalog.SchemaName(table_->schema), table_->name);
}

Status RowChecker::CheckConstraints(Rows rows) {
  for (const int position : not_null_columns_) {
    const Column& column = table_->columns[position];
    const Vector* values = columns_[position];
    if (column.generated == Generated::kVirtual) {
      const auto found = std::find(generated_columns_.begin(), generated_columns_.end(), position);
      values = generated_.columns[found - generated_columns_.begin()];
    }
    if (values->has_nulls == 0) continue;
    for (const uint16_t row : rows) {
      if (!IsNull(*values, row)) continue;
      return Violation(
          SqlError(sqlstate::kNotNullViolation, "null value in column ", Quoted(column.name),
                   " of relation ", Quoted(table_->name), " violates not-null constraint")
              .Column(column.name),
          row);
    }
  }
  for (size_t i = 0; i < checks_.size(); ++i) {
    Batch result;
    RETURN_IF_ERROR(check_programs_[i]->Run({columns_, rows}, result));
    const Vector& holds = *result.columns[0];
    for (const uint16_t row : rows) {
      if (IsNull(holds, row) || ValueAt<uint8_t>(holds, row) != 0) continue;
      return Violation(
          SqlError(sqlstate::kCheckViolation, "new row for relation ", Quoted(table_->name),
                   " violates check constraint ", Quoted(checks_[i]->name))
              .Constraint(checks_[i]->name),
          row);
    }
  }
  return OkStatus();
}

// Not at Open: rows that were routed here need no such check.
Status RowChecker::OpenBounds() {
  if (bounds_open_) return OkStatus();
  bounds_.clear();
  for (Ref<Table> child = table_; child->is_partition();) {
    Ref<Table> parent = session_.catalog().Find<Table>(child->parents.front());
    TENON_CHECK(parent != nullptr);
    ASSIGN_OR_RETURN(auto finder, PartitionFinder::Open(session_, parent, *table_));
    bounds_.push_back({std::move(finder), child->oid});
    child = std::move(parent);
  }
  bounds_open_ = true;
  return OkStatus();
}

StatusOr<int> RowChecker::FindRowOutOfBounds(Rows rows) {
  RETURN_IF_ERROR(OpenBounds());
  for (const Bound& bound : bounds_) {
    RETURN_IF_ERROR(bound.finder->ComputeKeys(columns_, rows));
    for (const uint16_t row : rows) {
      if (bound.finder->PartitionOf(row) != bound.partition) return row;
    }
  }
  return -1;
}

Status RowChecker::OutOfBoundsError(uint32_t row) {
  return Violation(SqlError(sqlstate::kCheckViolation, "new row for relation ",
                            Quoted(table_->name), " violates partition constraint"),
                   row);
}

StatusOr<bool> RowChecker::NeedsWholeRow(int column) {
  RETURN_IF_ERROR(OpenBounds());
  // Every check counts, whichever columns it reads: the old row may predate one that is NOT VALID.
  const auto is_unproven = [](const Constraint& constraint) {
    return constraint.kind == ConstraintKind::kNotNull && !constraint.validated;
  };
  return generator_ != nullptr || !checks_.empty() ||
         std::any_of(table_->constraints.begin(), table_->constraints.end(), is_unproven) ||
         std::any_of(bounds_.begin(), bounds_.end(),
                     [column](const Bound& bound) { return bound.finder->Reads(column); });
}

}  // namespace tenon

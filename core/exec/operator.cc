#include "core/exec/operator.h"

namespace tenon {

StatusOr<OperatorPtr> Operator::Fork(OperatorBuilder&) {
  return SqlError(sqlstate::kInternalError, "this operator cannot run in parallel");
}

ExprList ColumnExprs(std::span<const ColumnRef> columns) {
  ExprList exprs;
  for (const ColumnRef& column : columns) exprs.push_back(MakeColumn(column));
  return exprs;
}

std::vector<uint8_t> WidthsOf(std::span<const ColumnRef> columns) {
  std::vector<uint8_t> widths;
  for (const ColumnRef& column : columns) widths.push_back(column.type.width);
  return widths;
}

std::vector<uint8_t> WidthsOf(std::span<const ExprPtr> exprs) {
  std::vector<uint8_t> widths;
  for (const ExprPtr& expr : exprs) widths.push_back(expr->type.width);
  return widths;
}

}  // namespace tenon

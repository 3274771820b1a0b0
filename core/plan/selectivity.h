// Estimates of how many rows conditions keep, and of how many values expressions take.
#ifndef TENON_CORE_PLAN_SELECTIVITY_H_
#define TENON_CORE_PLAN_SELECTIVITY_H_

#include "core/plan/columns.h"
#include "core/plan/context.h"

namespace tenon {

// The share of the rows of a relation with these columns that meet all of `conditions`.
double Selectivity(PlanContext& context, const ExprList& conditions, const ColumnSet& columns);

// Null unless `expr` is a column, casts aside, of which something is known.
const ColumnFacts* FactsOf(PlanContext& context, const ExprPtr& expr);
// The distinct values of `expr` where its columns are made, before any filter or join.
double DistinctValues(PlanContext& context, const ExprPtr& expr);
// The distinct values of `keys` among `rows` rows.
double CountGroups(PlanContext& context, const ExprList& keys, double rows);

// If the parameters' values decide how many of a table's `rows` meet `conditions`, notes that the
// plan assumes about as many as now.
void AssumeSelectivity(PlanContext& context, const ExprList& conditions, const ColumnSet& columns,
                       double rows);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_SELECTIVITY_H_

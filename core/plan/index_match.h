// Which conditions, and which order, one index can serve.
#ifndef TENON_CORE_PLAN_INDEX_MATCH_H_
#define TENON_CORE_PLAN_INDEX_MATCH_H_

#include <optional>
#include <vector>

#include "core/plan/physical.h"
#include "core/plan/table_info.h"

namespace tenon {

struct IndexMatch {
  const IndexInfo* index = nullptr;
  IndexSearch search;
  ExprList served;       // The conditions that the search stands for.
  ExprList implied;      // Those that the index's predicate makes true.
  ExprList relied_on;    // To guard, if the index is used.
  bool recheck = false;  // The method may give rows that do not meet `served`.

  // As the statistics have it.
  double selectivity = 1;  // Of the table's rows, the share that it gives.
  double entries = 1;      // That it passes over.
  double descents = 1;
  // As the method has it, for the whole search. Unset unless it IsSearchable.
  tenon_index_estimate scan{};
};

// Null if the index cannot be used at all: its predicate may not hold. The search may be empty.
std::optional<IndexMatch> MatchIndex(PlanContext& context, const TableInfo& table,
                                     const IndexInfo& index, const ExprList& conditions);

// The method's estimate of a scan of which `wanted` matches will be read.
tenon_index_estimate EstimateScan(PlanContext& context, const TableInfo& table,
                                  const IndexMatch& match,
                                  const std::optional<IndexCondition>& distance, double wanted);

// True if the search can be run for its own sake.
bool IsSearchable(const IndexMatch& match);

struct IndexOrder {
  bool backward = false;
  std::optional<IndexCondition> distance;
};

// How to scan for `order`, if the index has it for rows that meet `conditions`.
std::optional<IndexOrder> MatchOrder(PlanContext& context, const TableInfo& table,
                                     const ExprList& conditions, const std::vector<SortKey>& order,
                                     IndexMatch& match);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_INDEX_MATCH_H_

#ifndef TENON_TESTS_INDEX_FORCED_PLANS_H_
#define TENON_TESTS_INDEX_FORCED_PLANS_H_

#include <string>
#include <string_view>

#include "core/base/text.h"
#include "tests/support/pg_connection.h"

namespace tenon::test {

// The enable_ settings to leave on.
struct ForcedPlan {
  std::string_view enabled;
};

inline constexpr ForcedPlan kSequential{" seqscan hashjoin nestloop sort "};
inline constexpr ForcedPlan kIndex{" indexscan "};
inline constexpr ForcedPlan kIndexOnly{" indexscan indexonlyscan "};
inline constexpr ForcedPlan kBitmap{" bitmapscan "};
inline constexpr ForcedPlan kNestedLoop{" indexscan indexonlyscan nestloop sort "};

inline std::string AskWith(PgConnection& session, const ForcedPlan& plan, const std::string& sql) {
  std::string settings;
  for (const char* name : {"seqscan", "indexscan", "indexonlyscan", "bitmapscan", "hashjoin",
                           "mergejoin", "nestloop", "sort"}) {
    const bool on = plan.enabled.find(Cat(" ", name, " ")) != std::string_view::npos;
    Append(settings, "SET enable_", name, on ? " = on;" : " = off;");
  }
  return session.Ask(settings + sql);
}

// The rows that the planner expects of a query.
inline double EstimatedRows(PgConnection& session, const std::string& sql) {
  const std::string plan = session.Ask("EXPLAIN " + sql);
  return std::stod(plan.substr(plan.find("rows=") + 5));
}

}  // namespace tenon::test

#endif  // TENON_TESTS_INDEX_FORCED_PLANS_H_

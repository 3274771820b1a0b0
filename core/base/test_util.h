// GoogleTest assertions on Status and StatusOr.
#ifndef TENON_CORE_BASE_TEST_UTIL_H_
#define TENON_CORE_BASE_TEST_UTIL_H_

#include <string>

#include "core/base/status.h"
#include "gtest/gtest.h"

namespace tenon {

inline const Status& StatusOf(const Status& status) { return status; }
template <typename T>
const Status& StatusOf(const StatusOr<T>& result) {
  return result.status();
}

// The SQLSTATE of a Status or StatusOr, or "ok".
template <typename Result>
std::string SqlStateOf(const Result& result) {
  return result.ok() ? "ok" : ReportOf(StatusOf(result)).sqlstate;
}

}  // namespace tenon

#define EXPECT_OK(expression) EXPECT_EQ(::tenon::StatusOf(expression), ::absl::OkStatus())
#define ASSERT_OK(expression) ASSERT_EQ(::tenon::StatusOf(expression), ::absl::OkStatus())

#define ASSERT_OK_AND_ASSIGN(target, expression) \
  TENON_ASSERT_OK_AND_ASSIGN(TENON_JOIN(tenon_result_, __COUNTER__), target, expression)
#define TENON_ASSERT_OK_AND_ASSIGN(result, target, expression) \
  auto result = (expression);                                  \
  ASSERT_OK(result);                                           \
  target = *std::move(result)

#endif  // TENON_CORE_BASE_TEST_UTIL_H_

// How many rows the array operators keep, for where no index can tell. The planner's guess is taken
// to be the share of the rows that have one given element.
#include <cmath>

#include "plugins/gin/operations.h"
#include "tenon/array.h"

namespace tenon::gin {
namespace {

// Of the rows with some of the wanted elements, the share that has one more.
constexpr double kShareWithAnother = 0.25;

tenon_status HasAny(tenon_selectivity* question) {
  if (question->argument == nullptr) return TENON_OK;
  const ArrayView array(View(*question->argument));
  question->share = (1 - std::pow(1 - question->share, array.size())) * (1 - question->null_share);
  return TENON_OK;
}

// The operand at `kContainerIsRight` contains the other.
template <bool kContainerIsRight>
tenon_status Contains(tenon_selectivity* question) {
  if (question->argument == nullptr) return TENON_OK;
  const ArrayView array(View(*question->argument));
  if ((question->subject_is_right != 0) != kContainerIsRight) {
    return array.size() == 0 ? TENON_OK : HasAny(question);
  }
  const double share =
      array.size() == 0 ? 1 : question->share * std::pow(kShareWithAnother, array.size() - 1);
  question->share = array.has_nulls() ? 0 : share * (1 - question->null_share);
  return TENON_OK;
}

constexpr tenon_estimator For(const char* name, tenon_status (*estimate)(tenon_selectivity*)) {
  return {.size = sizeof(tenon_estimator),
          .name = name,
          .left_type = "anyarray",
          .right_type = "anyarray",
          .estimate = estimate};
}

constexpr tenon_estimator kEstimators[] = {For("&&", HasAny), For("@>", Contains<false>),
                                           For("<@", Contains<true>)};

}  // namespace

std::span<const tenon_estimator> ArrayEstimators() { return kEstimators; }

}  // namespace tenon::gin

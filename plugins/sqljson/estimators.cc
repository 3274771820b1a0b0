// How many rows the jsonb operators keep, for where no index can tell. The planner's guess is taken
// to be the share of the documents that have one given name or scalar.
#include <cmath>

#include "plugins/sqljson/gin_classes.h"
#include "plugins/sqljson/support.h"
#include "tenon/array.h"

namespace tenon::sqljson {
namespace {

// Of the documents with some of the wanted parts, the share that has one more.
constexpr double kShareWithAnother = 0.25;
// More parts than this no longer change an estimate.
constexpr uint32_t kMaxParts = 16;

double ShareWithAll(const tenon_selectivity& question, uint32_t parts) {
  const double share = parts == 0 ? 1 : question.share * std::pow(kShareWithAnother, parts - 1);
  return share * (1 - question.null_share);
}

// Counts scalars, and the empty containers below the top.
void CountLeaves(Json json, uint32_t depth, uint32_t& count) {
  if (!IsContainer(json.kind()) || depth == kMaxParts) {
    ++count;
    return;
  }
  const uint32_t before = count;
  for (Json::Cursor part(json); count < kMaxParts && part.Next();) {
    CountLeaves(part.value(), depth + 1, count);
  }
  if (count == before && depth > 0) ++count;
}

// The operand at `kContainerIsRight` contains the other.
template <bool kContainerIsRight>
tenon_status Contains(tenon_selectivity* question) {
  if (question->argument != nullptr && (question->subject_is_right != 0) == kContainerIsRight) {
    uint32_t leaves = 0;
    CountLeaves(Json(View(*question->argument)), 0, leaves);
    question->share = ShareWithAll(*question, leaves);
  }
  return TENON_OK;
}

template <bool kAll>
tenon_status HasNames(tenon_selectivity* question) {
  if (question->argument != nullptr && question->subject_is_right == 0) {
    const uint32_t names = ArrayView(View(*question->argument)).size();
    question->share = kAll
                          ? ShareWithAll(*question, names)
                          : (1 - std::pow(1 - question->share, names)) * (1 - question->null_share);
  }
  return TENON_OK;
}

constexpr tenon_estimator For(const char* name, const char* right_type,
                              tenon_status (*estimate)(tenon_selectivity*)) {
  return {.size = sizeof(tenon_estimator),
          .name = name,
          .left_type = "jsonb",
          .right_type = right_type,
          .estimate = estimate};
}

constexpr tenon_estimator kEstimators[] = {
    For("@>", "jsonb", Contains<false>), For("<@", "jsonb", Contains<true>),
    For("?&", "text[]", HasNames<true>), For("?|", "text[]", HasNames<false>)};

}  // namespace

void RegisterEstimators(Registrar& registrar) {
  for (const tenon_estimator& estimator : kEstimators) {
    registrar.Check(host->index->register_estimator(registrar.handle(), &estimator));
  }
}

}  // namespace tenon::sqljson

#include "core/plan/plugin_estimates.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "core/catalog/registry.h"
#include "core/index/open_index.h"
#include "core/plan/selectivity.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

// A plan is made again once a scan's rows or first work change by this factor, unless both amounts
// are below the floor.
constexpr double kReplanFactor = 5;
constexpr double kReplanFloor = 200;
constexpr double kMostWork = 1e30;

double Within(double answer, double most, double guess) {
  return std::isnan(answer) ? guess : std::clamp(answer, 0.0, most);
}

// True if the plugin has answered. Only an error that ends the statement is kept.
bool Answered(PlanContext& context, const Status& outcome) {
  if (outcome.ok()) return true;
  if (ReportOf(outcome).sqlstate.starts_with("57")) context.Fail(outcome);
  return false;
}

const OperatorEstimator* FindEstimator(const PlanContext& context, const Function& function) {
  if (function.parameters.size() != 2) return nullptr;
  for (const OperatorEstimator* found : context.session().indexes().EstimatorsOf(function.name)) {
    if (TypeNamed(context, found->left_type) == function.parameters[0].type &&
        TypeNamed(context, found->right_type) == function.parameters[1].type) {
      return found;
    }
  }
  return nullptr;
}

std::vector<tenon_slice> SlicesOf(const std::vector<std::string>& keys) {
  std::vector<tenon_slice> slices;
  slices.reserve(keys.size());
  for (const std::string& key : keys) slices.push_back(Slice(key));
  return slices;
}

// The conditions of a scan, with the arguments that they will probably have.
class LikelyKeys {
 public:
  // A NULL counts as unknown: the plan may well run with other values.
  void Add(PlanContext& context, const IndexCondition& condition) {
    const ExprPtr& argument = condition.arguments[0];
    const std::optional<Value>& value = values_.emplace_back(context.Peek(argument));
    const bool is_known = value && !value->is_null();
    keys_.push_back({.column = static_cast<uint32_t>(condition.key),
                     .strategy = condition.strategy,
                     .argument_type = argument->type.oid,
                     .is_unknown = is_known ? 0U : 1U,
                     .argument = Slice(is_known ? value->raw() : "")});
  }
  const std::vector<tenon_scan_key>& keys() const { return keys_; }

 private:
  std::deque<std::optional<Value>> values_;
  std::vector<tenon_scan_key> keys_;
};

Status CallMethod(PlanContext& context, const ScanQuestion& question,
                  tenon_index_estimate& answer) {
  LikelyKeys likely;
  if (!question.method->Has(TENON_INDEX_KEY_BYTES)) {
    for (const IndexCondition& condition : question.conditions) likely.Add(context, condition);
    if (question.distance) likely.Add(context, *question.distance);
    answer.key_count = question.conditions.size();
    answer.keys = likely.keys().data();
    answer.distance = question.distance ? &likely.keys().back() : nullptr;
  }
  answer.size = sizeof answer;
  ASSIGN_OR_RETURN(const auto index, OpenIndex::Open(context.session(), question.index));
  return index->Returned(question.method->estimate(index.get(), &answer));
}

bool IsAbout(double assumed, double now) {
  assumed = std::max(assumed, kReplanFloor);
  now = std::max(now, kReplanFloor);
  return now < assumed * kReplanFactor && assumed < now * kReplanFactor;
}

}  // namespace

Oid TypeNamed(const PlanContext& context, std::string_view name) {
  const bool is_array = name.ends_with("[]");
  if (is_array) name.remove_suffix(2);
  const Ref<Type> type = context.session().registry().FindType(name);
  if (type == nullptr) return kNoOid;
  return is_array ? type->array_type : type->oid;
}

double AskEstimator(PlanContext& context, const Expr& call, const ColumnSet& columns,
                    double guess) {
  const OperatorEstimator* estimator = FindEstimator(context, *call.function);
  if (estimator == nullptr || call.args.size() != 2) return guess;
  const bool subject_is_right = Reads(*call.args[1], columns);
  if (Reads(*call.args[0], columns) == subject_is_right) return guess;
  const ExprPtr& subject = call.args[subject_is_right ? 1 : 0];
  const ExprPtr& argument = call.args[subject_is_right ? 0 : 1];
  const std::optional<Value> value = context.Peek(argument);
  const bool is_known = value && !value->is_null();
  const tenon_slice stored = Slice(is_known ? value->raw() : "");
  tenon_selectivity question{.size = sizeof question,
                             .subject_is_right = subject_is_right ? 1U : 0U,
                             .session = &context.session(),
                             .data = estimator->data,
                             .subject_type = subject->type.oid,
                             .argument_type = argument->type.oid,
                             .argument = is_known ? &stored : nullptr,
                             .share = guess};
  std::vector<tenon_slice> common_keys;
  std::vector<tenon_slice> bounds;
  const ColumnFacts* facts = FactsOf(context, subject);
  if (facts != nullptr && facts->statistics != nullptr) {
    common_keys = SlicesOf(facts->statistics->common_keys);
    bounds = SlicesOf(facts->statistics->histogram);
    question.table_rows = facts->rows;
    question.null_share = facts->statistics->null_fraction;
    question.distinct_values = DistinctValues(context, subject);
    question.common_count = common_keys.size();
    question.bound_count = bounds.size();
    question.common_keys = common_keys.data();
    question.common_shares = facts->statistics->common_frequencies.data();
    question.bounds = bounds.data();
  }
  if (!Answered(context, context.session().ToStatus(estimator->estimate(&question)))) return guess;
  return Within(question.share, 1, guess);
}

tenon_index_estimate AskMethod(PlanContext& context, const ScanQuestion& question) {
  tenon_index_estimate result = question.guess;
  tenon_index_estimate answer = question.guess;
  if (question.method->estimate == nullptr ||
      !Answered(context, CallMethod(context, question, answer))) {
    return result;
  }
  result.selectivity = Within(answer.selectivity, 1, result.selectivity);
  result.pages_read = Within(answer.pages_read, kMostWork, result.pages_read);
  result.entries_visited = Within(answer.entries_visited, kMostWork, result.entries_visited);
  result.startup_share = Within(answer.startup_share, 1, result.startup_share);
  return result;
}

void AssumeAnswer(PlanContext& context, ScanQuestion question, const tenon_index_estimate& answer) {
  // A method with key bytes is told no arguments, and the statistics speak for it.
  if (question.method->estimate == nullptr || question.method->Has(TENON_INDEX_KEY_BYTES)) return;
  context.method_assumptions.push_back(std::make_shared<ValueAssumption>(
      ValueAssumption{[question = std::move(question), answer](PlanContext& later) {
        const tenon_index_estimate now = AskMethod(later, question);
        return IsAbout(answer.selectivity * answer.table_rows, now.selectivity * now.table_rows) &&
               IsAbout(answer.startup_share * answer.entries_visited,
                       now.startup_share * now.entries_visited);
      }}));
}

}  // namespace tenon

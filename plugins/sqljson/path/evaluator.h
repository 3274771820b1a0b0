// Runs paths over jsonb. Items point into the document, or into the evaluator until its next run.
#ifndef TENON_PLUGINS_SQLJSON_PATH_EVALUATOR_H_
#define TENON_PLUGINS_SQLJSON_PATH_EVALUATOR_H_

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/lib/calendar/pattern.h"
#include "plugins/lib/calendar/session.h"
#include "plugins/sqljson/document/builder.h"
#include "plugins/sqljson/path/like_regex.h"
#include "plugins/sqljson/path/path.h"

namespace tenon::sqljson {

// One for each call site. In the steady state it allocates only for unary signs and big numbers.
class Evaluator {
 public:
  // Compiles `text`, unless it is the path already loaded. False after failing `call`.
  bool Load(Call& call, std::string_view text);
  const Path& path() const { return path_; }

  // Lets the path convert between values with and without a time zone.
  void AllowTimeZone() { use_zone_ = true; }

  // These are false after an error. One that no mode hides has stopped `call`; otherwise it is
  // `fault()`, and `items()` holds what came before it.
  bool Collect(Call& call, Json document, Json variables);
  bool Exists(Call& call, Json document, Json variables, bool& found);

  const std::vector<Json>& items() const { return items_; }
  const Fault& fault() const { return fault_; }

  // Follows plain keys from `item` as far as they lead. Gives the first step not taken, or null.
  [[gnu::always_inline]] static const Step* FollowKeys(const Step* step, Json& item) {
    for (; step != nullptr && step->op == Op::kKey; step = step->next) {
      const std::optional<Json> value = item.Find(step->text);
      if (!value) break;
      item = *value;
    }
    return step;
  }

  // Strict mode's error where `item` lacks the key of `step`.
  static Fault MissingKey(const Step& step, Json item) {
    return {sqlstate::kSqlJsonMemberNotFound,
            item.is(Kind::kObject) ? "JSON object does not contain key \"%s\""
                                   : "jsonpath member accessor can only be applied to an object",
            step.text};
  }

 private:
  enum class Flow : uint8_t { kGoOn, kFound, kError };
  enum class Truth : uint8_t { kFalse, kTrue, kUnknown };

  // Walking, in evaluator.cc. Results are pushed on `items_`, or end the walk if `first_only_`.
  Flow Start(Call& call, Json document, Json variables, bool first_only);
  Flow Continue(const Step* step, Json item) {
    return step != nullptr ? Apply(*step, item, path_.lax) : Emit(item);
  }
  Flow Emit(Json item);
  Flow Apply(const Step& step, Json item, bool unwrap);
  Flow Dispatch(const Step& step, Json item);
  Flow EachPart(const Step* next, Json container);
  Flow Descend(const Step& step, Json item, uint32_t level);
  Flow Subscripts(const Step& step, Json item);
  Flow Variable(const Step& step);
  Flow Arithmetic(const Step& step, Json item);
  Flow Sign(const Step& step, Json item);
  Flow Nested(const Step& step, Json item, bool first_only);
  // Pushes an operand's items, with arrays replaced by their elements in lax mode if `unwrap`.
  bool Operand(const Step& step, Json item, bool unwrap);
  std::optional<int64_t> Index(const Step& step, Json item);
  bool Enter();

  // Predicates, in predicates.cc.
  Truth Test(const Step& step, Json item);
  Truth TestPairs(const Step& step, Json item);
  Truth TestPair(const Step& step, Json left, Json right);
  Truth TestExists(const Step& step, Json item);

  // Methods, in methods.cc and datetime_methods.cc. An empty result is an error.
  Flow Method(const Step& step, Json item);
  Flow KeyValue(const Step& step, Json object);
  std::optional<Json> Convert(const Step& step, Json item);
  std::optional<Json> ToDouble(Json item);
  std::optional<Json> ToDecimal(const Step& step, Json item);
  std::optional<Json> ToDateTime(const Step& step, Json item);
  bool ConvertDateTime(Kind& kind, DateTime& value, Kind target);
  std::optional<int> CompareDateTimes(Json left, Json right);
  bool CheckZoneUse(Kind from, Kind to);

  Flow Fail(const char* state, const char* message, std::string_view subject = {}) {
    fault_ = {state, message, subject};
    return Flow::kError;
  }
  // An error of the document's shape, which lax mode and `.**` pass over.
  Flow Mismatch(const char* state, const char* message, std::string_view subject = {}) {
    return forgiving_ ? Flow::kGoOn : Fail(state, message, subject);
  }

  // Items that are computed.
  Json Keep(std::string_view bytes);
  Json Keep(Kind kind, std::string_view payload) {
    return Keep(scratch_.assign(1, static_cast<char>(kind)).append(payload));
  }
  Json Keep(const decimal::Decimal& number);

  Path path_;
  std::optional<std::string> source_;
  RegexSet regexes_;
  bool use_zone_ = false;

  Call* call_ = nullptr;
  Json root_;
  Json current_;
  Json variables_;
  int64_t last_index_ = 0;
  int64_t objects_made_ = 0;
  int depth_ = 0;
  uint32_t steps_taken_ = 0;
  bool first_only_ = false;
  bool forgiving_ = false;
  Fault fault_;
  std::vector<Json> items_;

  std::deque<std::string> kept_;  // Blocks that never outgrow their capacity.
  size_t kept_bytes_ = 0;
  std::string scratch_;
  Builder builder_;
  calendar::Pattern pattern_;
  calendar::ContextCache context_;
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_PATH_EVALUATOR_H_

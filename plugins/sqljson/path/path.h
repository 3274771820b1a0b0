// A compiled SQL/JSON path. A stored jsonpath is its canonical text.
#ifndef TENON_PLUGINS_SQLJSON_PATH_PATH_H_
#define TENON_PLUGINS_SQLJSON_PATH_PATH_H_

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/sqljson/document/sink.h"

namespace tenon::sqljson {

inline constexpr int kMaxPathDepth = 1000;
inline constexpr size_t kMaxPathBytes = size_t{1} << 20;

enum class Op : uint8_t {
  // Predicates.
  kOr,
  kAnd,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kStartsWith,
  kLikeRegex,
  kNot,
  kIsUnknown,
  kExists,
  // Arithmetic.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kPlus,
  kMinus,
  // What else a chain starts with.
  kLiteral,
  kVariable,
  kRoot,
  kCurrent,
  kLast,
  // Accessors.
  kKey,
  kAnyKey,
  kAnyElement,
  kSubscripts,
  kDescendants,
  kFilter,
  // Methods.
  kType,
  kSize,
  kKeyValue,
  kAbs,
  kFloor,
  kCeiling,
  kDouble,
  kNumber,
  kDecimal,
  kInteger,
  kBigint,
  kBoolean,
  kString,
  kDatetime,
  kDate,
  kTime,
  kTimeTz,
  kTimestamp,
  kTimestampTz,
};

constexpr bool IsPredicate(Op op) { return op <= Op::kExists; }

// An operator's symbol or a method's name.
std::string_view Spelling(Op op);

inline constexpr uint32_t kLastLevel = UINT32_MAX;
inline constexpr std::string_view kRegexFlags = "ismxq";  // Bit i of `Step::flags` is letter i.

// Each item that a step gives goes on to `next`.
struct Step {
  struct Subscript {
    const Step* from;
    const Step* to;  // Null for a single index.
  };

  Op op = Op::kLiteral;
  Step* next = nullptr;
  const Step* left = nullptr;  // The first operand or argument, if any.
  const Step* right = nullptr;
  std::string text;  // A key, a variable's name, a pattern, or a literal's jsonb.
  std::vector<Subscript> subscripts;
  uint32_t first_level = 0;  // Of kDescendants.
  uint32_t last_level = kLastLevel;
  uint32_t flags = 0;
  int height = 1;

  Json literal() const { return Json(text); }
  bool has_flag(char letter) const { return (flags >> kRegexFlags.find(letter) & 1) != 0; }
};

struct Path {
  Path() = default;
  Path(const Path&) = delete;
  Path& operator=(const Path&) = delete;

  bool lax = true;
  const Step* first = nullptr;
  std::deque<Step> steps;
  size_t fault_offset = 0;  // If the text was bad: where the token at fault starts.
};

// A fault's subject points into `text`. Regular expressions are not looked into.
Fault ParsePath(std::string_view text, Path& path);

// Appends the canonical text.
void PrintPath(std::string& out, const Path& path);

// Whether the result can depend on the session's time zone. `variables` is an object that holds,
// under each name, an item of the variable's kind.
bool DependsOnTimeZone(const Path& path, Json variables);

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_PATH_PATH_H_

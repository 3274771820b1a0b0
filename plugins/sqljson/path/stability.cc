// Finds out whether a path may convert between values with and without a time zone.
#include <algorithm>
#include <cstdint>
#include <string_view>

#include "plugins/lib/calendar/pattern.h"
#include "plugins/sqljson/path/path.h"

namespace tenon::sqljson {
namespace {

enum class Zoning : uint8_t { kNoDateTime, kUnknown, kZoned, kLocal };

class Analysis {
 public:
  Analysis(bool lax, Json variables) : lax_(lax), variables_(variables) {}

  bool depends() const { return depends_; }

  // What the chain's items are, given what `@` is.
  Zoning Walk(const Step* step, Zoning current) {
    Zoning items = Zoning::kNoDateTime;
    for (; step != nullptr; step = step->next) items = After(*step, items, current);
    return items;
  }

 private:
  Zoning After(const Step& step, Zoning items, Zoning current) {
    for (const Step::Subscript& subscript : step.subscripts) {
      Walk(subscript.from, current);
      Walk(subscript.to, current);
    }
    const Zoning left = Walk(step.left, step.op == Op::kFilter ? items : current);
    const Zoning right = Walk(step.right, current);
    if (left != Zoning::kNoDateTime && right != Zoning::kNoDateTime &&
        (left != right || left == Zoning::kUnknown))
      depends_ = true;
    if (step.op > Op::kDatetime) depends_ = true;
    switch (step.op) {
      case Op::kCurrent:
        return current;
      case Op::kFilter:
        return items;
      case Op::kAnyElement:
      case Op::kSubscripts:
        return lax_ ? items : Zoning::kNoDateTime;
      case Op::kDescendants:
        return step.first_level == 0 ? items : Zoning::kNoDateTime;
      case Op::kVariable:
        return OfKind(variables_.Find(step.text).value_or(Json()).kind());
      case Op::kDatetime:
        return step.left == nullptr ? Zoning::kUnknown : OfTemplate(step.left->literal().string());
      default:
        return Zoning::kNoDateTime;
    }
  }

  static Zoning OfKind(Kind kind) {
    if (!IsDateTime(kind)) return Zoning::kNoDateTime;
    return kind == Kind::kTimeTz || kind == Kind::kTimestampTz ? Zoning::kZoned : Zoning::kLocal;
  }

  static Zoning OfTemplate(std::string_view text) {
    calendar::Pattern pattern;
    static_cast<void>(calendar::CompilePattern(text, false, pattern));
    const bool zoned =
        std::any_of(pattern.begin(), pattern.end(), [](const calendar::PatternItem& item) {
          return item.field >= calendar::Field::kOffset && item.field <= calendar::Field::kZoneName;
        });
    return zoned ? Zoning::kZoned : Zoning::kLocal;
  }

  const bool lax_;
  const Json variables_;
  bool depends_ = false;
};

}  // namespace

bool DependsOnTimeZone(const Path& path, Json variables) {
  Analysis analysis(path.lax, variables);
  analysis.Walk(path.first, Zoning::kNoDateTime);
  return analysis.depends();
}

}  // namespace tenon::sqljson

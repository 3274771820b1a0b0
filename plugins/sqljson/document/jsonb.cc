#include "plugins/sqljson/document/jsonb.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/sqljson/document/printer.h"

namespace tenon::sqljson {
namespace {

bool SameScalar(Json a, Json b) {
  return a.bytes() == b.bytes() ||
         (a.is(Kind::kNumber) && b.is(Kind::kNumber) && CompareNumbers(a, b) == 0);
}

class Containment {
 public:
  explicit Containment(const std::function<bool()>& keep_going) : keep_going_(keep_going) {}

  bool SomeElementCovers(Json array, Json wanted) {
    for (Json::Cursor element(array); !stopped_ && element.Next();) {
      if (Covers(element.value(), wanted)) return true;
      if (++misses_ % kMissesBetweenPolls == 0) stopped_ = !keep_going_();
    }
    return false;
  }

  bool Covers(Json outer, Json inner) {
    if (outer.kind() != inner.kind()) return false;
    if (!IsContainer(outer.kind())) return SameScalar(outer, inner);
    for (Json::Cursor part(inner); part.Next();) {
      if (inner.is(Kind::kArray)) {
        if (!SomeElementCovers(outer, part.value())) return false;
      } else if (const std::optional<Json> found = outer.Find(part.key());
                 !found || !Covers(*found, part.value())) {
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr uint32_t kMissesBetweenPolls = 1 << 14;

  const std::function<bool()>& keep_going_;
  uint32_t misses_ = 0;
  bool stopped_ = false;
};

void AppendNestedKey(std::string& out, Json json) {
  out += static_cast<char>(static_cast<int>(json.kind()) + 1);
  if (json.is(Kind::kString)) out.append(json.string()) += '\0';
  if (json.is(Kind::kNumber)) json.number().AppendKey(out);
  if (!IsContainer(json.kind())) return;
  const uint32_t count = json.size();
  if (count >= 0xff) out += '\xff';
  for (int shift = count >= 0xff ? 24 : 0; shift >= 0; shift -= 8)
    out += static_cast<char>(count >> shift);
  for (Json::Cursor part(json); part.Next();) {
    if (json.is(Kind::kObject)) out.append(part.key()) += '\0';
    AppendNestedKey(out, part.value());
  }
}

}  // namespace

std::string_view KindName(Kind kind) {
  constexpr std::string_view kNames[16] = {"null",
                                           "string",
                                           "number",
                                           "boolean",
                                           "boolean",
                                           "array",
                                           "object",
                                           "date",
                                           "time without time zone",
                                           "time with time zone",
                                           "timestamp without time zone",
                                           "timestamp with time zone"};
  return kNames[static_cast<int>(kind)];
}

decimal::Decimal Json::number() const {
  const Bytes stored = stored_number();
  return decimal::IsSmall(stored) || string().size() >= 3 ? decimal::Decimal::FromStored(stored)
                                                          : decimal::Decimal();
}

std::string_view Json::Text(std::string& scratch) const {
  scratch.clear();
  Print(scratch, *this);
  return scratch;
}

std::string_view Json::Unquoted(std::string& scratch) const {
  return is(Kind::kString) ? string() : Text(scratch);
}

bool Json::DeeperThan(int levels) const {
  // Each level takes at least two bytes.
  if (!IsContainer(kind()) || std::ssize(bytes_) / 2 <= levels) return false;
  if (levels <= 0) return true;
  for (Cursor part(*this); part.Next();) {
    if (part.value().DeeperThan(levels - 1)) return true;
  }
  return false;
}

uint32_t Json::LowerBound(std::string_view key) const {
  const Layout layout(*this);
  uint32_t low = 0;
  for (uint32_t high = layout.count; low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (KeyBefore(layout.Piece(middle), key)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bool Contains(Json outer, Json inner, const std::function<bool()>& keep_going) {
  Containment test(keep_going);
  // Only at the top does an array contain a bare scalar.
  return outer.is(Kind::kArray) && !IsContainer(inner.kind()) ? test.SomeElementCovers(outer, inner)
                                                              : test.Covers(outer, inner);
}

void AppendKey(std::string& out, Json json) {
  if (json.is(Kind::kArray) && json.size() == 0) {
    out += '\0';  // At the top, and only there, an empty array sorts before the scalars.
  } else {
    AppendNestedKey(out, json);
  }
}

}  // namespace tenon::sqljson

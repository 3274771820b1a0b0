#include "plugins/sqljson/document/path_edit.h"

#include <cstdint>
#include <optional>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/civil.h"

namespace tenon::sqljson {
namespace {

constexpr Fault kCannotReplace = {sqlstate::kInvalidParameterValue, "cannot replace existing key"};

class Editor {
 public:
  Editor(const Steps& steps, Change change, Json value, Builder& out)
      : steps_(steps), change_(change), value_(value), out_(out) {}

  void Edit(Json json, size_t level) {
    if (!steps_[level]) return out_.Fail({sqlstate::kNullValueNotAllowed, "path element is null"});
    if (!IsContainer(json.kind()))
      return change_ == Change::kAssign ? out_.Fail(kCannotReplace) : out_.Value(json);
    out_.Begin(json.kind());
    json.is(Kind::kArray) ? EditArray(json, level) : EditObject(json, level);
    out_.End();
  }

 private:
  bool IsLast(size_t level) const { return level + 1 == steps_.size(); }
  bool Creates(size_t level) const {
    return change_ == Change::kAssign || (change_ >= Change::kSet && IsLast(level));
  }
  bool Inserts() const {
    return change_ == Change::kInsertBefore || change_ == Change::kInsertAfter;
  }

  void Pad(int64_t count) {
    if (count * 5 > static_cast<int64_t>(kMaxValueBytes)) out_.Fail(kTooLarge);
    for (; count > 0 && !out_.fault(); --count) out_.Value(Json());
  }

  // Writes the new value inside a container for each step from `level` on.
  void Create(size_t level) {
    size_t end = level;
    for (; end < steps_.size() && !out_.fault(); ++end) {
      const std::string_view step = steps_[end].value_or("");
      const std::optional<int32_t> index = ParseIndex(step);
      out_.Begin(index ? Kind::kArray : Kind::kObject);
      index ? Pad(*index) : out_.Key(step);
    }
    out_.Value(value_);
    for (; end > level; --end) out_.End();
  }

  void EditObject(Json object, size_t level) {
    const std::string_view key = steps_[level].value_or("");
    for (Json::Cursor member(object); member.Next();) {
      if (member.key() != key) out_.Member(member.key(), member.value());
    }
    const std::optional<Json> old = object.Find(key);
    if (old ? IsLast(level) && change_ == Change::kDelete : !Creates(level)) return;
    if (old && IsLast(level) && Inserts()) return out_.Fail(kCannotReplace);
    out_.Key(key);
    old && !IsLast(level) ? Edit(*old, level + 1) : Create(level + 1);
  }

  void EditArray(Json array, size_t level) {
    const std::string_view step = steps_[level].value_or("");
    const std::optional<int32_t> given = ParseIndex(step);
    if (!given)
      return out_.Fail(
          {sqlstate::kInvalidTextRepresentation, "path element is not an integer: \"%s\"", step});
    const int64_t size = array.size();
    const int64_t index = *given < 0 ? *given + size : *given;
    if (index < 0 && change_ == Change::kAssign)
      return out_.Fail(
          {sqlstate::kInvalidParameterValue, "path element is out of range: %s", step});
    if (index < 0 && Creates(level)) out_.Value(value_);
    for (uint32_t i = 0; i < size; ++i) {
      if (i != index) {
        out_.Value(array[i]);
      } else if (!IsLast(level)) {
        Edit(array[i], level + 1);
      } else {
        if (change_ == Change::kInsertAfter) out_.Value(array[i]);
        if (change_ != Change::kDelete) out_.Value(value_);
        if (change_ == Change::kInsertBefore) out_.Value(array[i]);
      }
    }
    if (index < size || !Creates(level)) return;
    if (change_ == Change::kAssign) Pad(index - size);
    Create(level + 1);
  }

  const Steps& steps_;
  const Change change_;
  const Json value_;
  Builder& out_;
};

}  // namespace

std::optional<int32_t> ParseIndex(std::string_view step) {
  calendar::TakeWhile(step, calendar::IsSpace);
  if (step.empty()) return std::nullopt;
  const __int128 index = calendar::TakeInteger(step);
  return step.empty() && calendar::FitsInt32(index) ? std::optional(static_cast<int32_t>(index))
                                                    : std::nullopt;
}

void EditAtPath(Json source, const Steps& steps, Change change, Json value, Builder& out) {
  Editor(steps, change, value, out).Edit(source, 0);
}

}  // namespace tenon::sqljson

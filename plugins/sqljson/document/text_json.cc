#include "plugins/sqljson/document/text_json.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/sqljson/document/parser.h"

namespace tenon::sqljson {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

}  // namespace

TextJson::TextJson(std::string_view text)
    : text_(text.substr(0, text.find_last_not_of(kSpace) + 1)) {
  text_.remove_prefix(std::min(text_.find_first_not_of(kSpace), text_.size()));
}

Kind TextJson::kind() const {
  switch (text_.empty() ? 'n' : text_[0]) {
    case '{':
      return Kind::kObject;
    case '[':
      return Kind::kArray;
    case '"':
      return Kind::kString;
    case 't':
      return Kind::kTrue;
    case 'f':
      return Kind::kFalse;
    case 'n':
      return Kind::kNull;
    default:
      return Kind::kNumber;
  }
}

uint32_t TextJson::size() const {
  uint32_t count = 0;
  for (Cursor part(*this); part.Next();) ++count;
  return count;
}

TextJson TextJson::operator[](uint32_t i) const {
  Cursor part(*this);
  while (part.Next() && i > 0) --i;
  return part.value();
}

std::optional<TextJson> TextJson::Find(std::string_view key) const {
  std::optional<TextJson> found;
  for (Cursor member(*this); is(Kind::kObject) && member.Next();) {
    if (member.key() == key) found = member.value();
  }
  return found;
}

std::string_view TextJson::Unquoted(std::string& scratch) const {
  if (!is(Kind::kString)) return text_;
  const std::string_view inside = text_.substr(1, text_.size() - 2);
  if (inside.find('\\') == std::string_view::npos) return inside;
  scratch.clear();
  static_cast<void>(Unescape(inside, scratch));
  return scratch;
}

std::string_view TextJson::Cursor::TakeValue() {
  size_t end = 1;
  for (int depth = 0; end < rest_.size(); ++end) {
    const char c = rest_[end];
    if (c == '"') {
      while (++end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}' ? depth-- == 0 : depth == 0 && (c == ',' || c == ':')) {
      break;
    }
  }
  const std::string_view value = rest_.substr(1, end - 1);
  rest_.remove_prefix(std::min(end, rest_.size()));
  return value;
}

bool TextJson::Cursor::Next() {
  if (rest_.size() <= 1) return false;
  if (is_object_) key_ = TextJson(TakeValue());
  if (rest_.size() <= 1) return false;
  value_ = TextJson(TakeValue());
  return !value_.text_.empty();
}

}  // namespace tenon::sqljson

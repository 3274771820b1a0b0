#include "services/shell/splitter.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tenon::shell {
namespace {

bool IsNameCharacter(char character) {
  return absl::ascii_isalnum(character) || character == '_' || !absl::ascii_isascii(character);
}

size_t NameLength(std::string_view text, bool with_dollars) {
  return std::find_if(text.begin(), text.end(),
                      [&](char c) { return !IsNameCharacter(c) && !(with_dollars && c == '$'); }) -
         text.begin();
}

}  // namespace

void Splitter::AddLine(std::string_view line) {
  if (!start_) text_.erase(0, std::exchange(position_, 0));
  text_.append(line).push_back('\n');
}

std::optional<std::string> Splitter::Next() {
  while (position_ < text_.size()) {
    const std::string_view rest = std::string_view(text_).substr(position_);
    if (!closer_.empty()) {
      ScanQuoted(rest);
    } else if (comment_depth_ > 0 || rest.starts_with("/*")) {
      ScanComment(rest);
    } else if (rest.starts_with("--")) {
      position_ += rest.find('\n');
    } else if (absl::ascii_isspace(rest.front())) {
      ++position_;
    } else if (rest.front() == ';' && parenthesis_depth_ == 0) {
      ++position_;
      if (const std::optional<size_t> start = std::exchange(start_, std::nullopt))
        return text_.substr(*start, position_ - *start);
    } else {
      if (!start_) start_ = position_;
      ScanToken(rest);
    }
  }
  return std::nullopt;
}

void Splitter::ScanQuoted(std::string_view rest) {
  if (has_backslashes_ && (rest.starts_with('\\') || rest.starts_with("''"))) {
    position_ += 2;
  } else if (rest.starts_with(closer_)) {
    position_ += std::exchange(closer_, {}).size();
  } else {
    ++position_;
  }
}

void Splitter::ScanComment(std::string_view rest) {
  const int change =
      static_cast<int>(rest.starts_with("/*")) - static_cast<int>(rest.starts_with("*/"));
  comment_depth_ += change;
  position_ += change == 0 ? 1 : 2;
}

void Splitter::ScanToken(std::string_view rest) {
  const char first = rest.front();
  size_t length = 1;
  has_backslashes_ = rest.starts_with("E'") || rest.starts_with("e'");
  if (has_backslashes_) {
    closer_ = "'";
    length = 2;
  } else if (first == '\'' || first == '"') {
    closer_ = first;
  } else if (first == '$' && !absl::ascii_isdigit(rest[1]) &&
             rest[1 + NameLength(rest.substr(1), false)] == '$') {
    length = NameLength(rest.substr(1), false) + 2;
    closer_ = rest.substr(0, length);
  } else if (IsNameCharacter(first)) {
    length = NameLength(rest, true);
  } else if (first == '(' || (first == ')' && parenthesis_depth_ > 0)) {
    parenthesis_depth_ += first == '(' ? 1 : -1;
  }
  position_ += length;
}

std::string Splitter::TakeRest() {
  std::string rest = start_ ? text_.substr(*start_, text_.size() - *start_ - 1) : "";
  if (!start_ && comment_depth_ > 0) rest = "/*";  // So that the server reports it.
  *this = Splitter();
  return rest;
}

}  // namespace tenon::shell

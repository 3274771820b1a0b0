#include "plugins/sqljson/document/parser.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::sqljson {
namespace {

using calendar::IsDigit;
using calendar::Peek;
using calendar::Take;
using calendar::TakeWhile;

Fault Syntax(const char* message, std::string_view token = {}) {
  return {sqlstate::kInvalidTextRepresentation, message, token};
}

bool IsWordCharacter(char c) { return calendar::IsAlnum(c) || c == '_' || (c & 0x80) != 0; }

std::optional<char32_t> FourHexDigits(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() < 4 ||
      std::from_chars(text.data(), text.data() + 4, unit, 16).ptr != text.data() + 4)
    return std::nullopt;
  return unit;
}

class Parser {
 public:
  Parser(std::string_view text, Sink* sink)
      : size_(text.size()),
        rest_(text),
        sink_(sink != nullptr ? *sink : nothing_),
        decode_(sink != nullptr) {}

  ParseResult Run() {
    Fault fault = ReadValue(0);
    SkipSpace();
    if (!fault && !rest_.empty()) fault = Unexpected("Expected end of input, but found \"%s\".");
    return {fault, size_ - rest_.size()};
  }

 private:
  void SkipSpace() {
    TakeWhile(rest_, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  }
  bool Skip(char c) {
    SkipSpace();
    return Take(rest_, c);
  }

  Fault Unexpected(const char* message) const {
    if (rest_.empty()) return Syntax("The input string ended unexpectedly.");
    std::string_view after = rest_.substr(1);
    if (IsWordCharacter(rest_[0]) || rest_[0] == '-')
      TakeWhile(after, [](char c) { return IsWordCharacter(c) || c == '.'; });
    return Syntax(message, {rest_.data(), after.data()});
  }

  Fault ReadValue(int depth) {
    SkipSpace();
    const char first = Peek(rest_);
    if (first == '[' || first == '{')
      return depth == kMaxDepth ? kTooDeep : ReadContainer(first == '{', depth + 1);
    CALENDAR_TRY(first == '"' ? ReadString(false) : ReadWord());
    return sink_.fault();
  }

  Fault ReadContainer(bool is_object, int depth) {
    const char closer = is_object ? '}' : ']';
    rest_.remove_prefix(1);
    sink_.Begin(is_object ? Kind::kObject : Kind::kArray);
    if (!Skip(closer)) {
      do {
        if (is_object) CALENDAR_TRY(ReadKey());
        CALENDAR_TRY(ReadValue(depth));
      } while (Skip(','));
      if (!Take(rest_, closer))
        return Unexpected(is_object ? "Expected \",\" or \"}\", but found \"%s\"."
                                    : "Expected \",\" or \"]\", but found \"%s\".");
    }
    sink_.End();
    return sink_.fault();
  }

  Fault ReadKey() {
    SkipSpace();
    if (Peek(rest_) != '"') return Unexpected("Expected string, but found \"%s\".");
    CALENDAR_TRY(ReadString(true));
    return Skip(':') ? Fault{} : Unexpected("Expected \":\", but found \"%s\".");
  }

  // A number, true, false or null.
  Fault ReadWord() {
    std::string_view after = rest_.substr(NumberLength(rest_));
    const bool is_number = after.size() < rest_.size();
    const std::string_view word = TakeWhile(after, IsWordCharacter);
    if (is_number && word.empty()) {
      sink_.Number({rest_.data(), after.data()});
    } else if (!is_number && (word == "true" || word == "false" || word == "null")) {
      sink_.Value(word == "null" ? Json() : Json::Of(word == "true"));
    } else {
      return Unexpected("Expected JSON value, but found \"%s\".");
    }
    rest_ = after;
    return {};
  }

  Fault ReadString(bool is_key) {
    rest_.remove_prefix(1);
    const char* start = rest_.data();
    bool escaped = false;
    while (true) {
      TakeWhile(rest_, [](char c) {
        return c != '"' && c != '\\' && static_cast<unsigned char>(c) >= ' ';
      });
      if (Take(rest_, '"')) break;
      if (!Take(rest_, '\\')) return Unexpected("A control character in a string must be escaped.");
      if (std::string_view("\"\\/bfnrtu").find(Peek(rest_)) == std::string_view::npos)
        return Unexpected("Escape sequence \"\\%s\" is invalid.");
      if (rest_[0] == 'u' && !FourHexDigits(rest_.substr(1)))
        return Syntax("\"\\u\" must be followed by four hexadecimal digits.");
      rest_.remove_prefix(1);
      escaped = true;
    }
    std::string_view text(start, rest_.data() - 1);
    if (escaped && decode_) {
      unescaped_.clear();
      CALENDAR_TRY(Unescape(text, unescaped_));
      text = unescaped_;
    }
    is_key ? sink_.Key(text) : sink_.String(text);
    return {};
  }

  const size_t size_;
  std::string_view rest_;
  NullSink nothing_;
  Sink& sink_;
  const bool decode_;
  std::string unescaped_;
};

}  // namespace

ParseResult Parse(std::string_view text, Sink* sink) { return Parser(text, sink).Run(); }

void Sink::Embed(std::string_view text) {
  const Fault fault = Parse(text, this).fault;
  if (fault) Fail({fault.sqlstate, fault.message});
}

size_t NumberLength(std::string_view text) {
  std::string_view rest = text;
  Take(rest, '-');
  if (!Take(rest, '0') && TakeWhile(rest, IsDigit).empty()) return 0;
  if (Take(rest, '.') && TakeWhile(rest, IsDigit).empty()) return 0;
  if (Take(rest, 'e') || Take(rest, 'E')) {
    if (!Take(rest, '+')) Take(rest, '-');
    if (TakeWhile(rest, IsDigit).empty()) return 0;
  }
  return text.size() - rest.size();
}

Fault Unescape(std::string_view quoted, std::string& out) {
  UnicodeEscapes units;
  while (!quoted.empty()) {
    if (quoted.starts_with("\\u")) {
      CALENDAR_TRY(units.Add(FourHexDigits(quoted.substr(2)).value_or(0), out));
      quoted.remove_prefix(std::min<size_t>(6, quoted.size()));
      continue;
    }
    CALENDAR_TRY(units.Finish());
    if (quoted.size() > 1 && Take(quoted, '\\')) {
      const size_t control = std::string_view("bfnrt").find(quoted[0]);
      out += control == std::string_view::npos ? quoted[0] : "\b\f\n\r\t"[control];
    } else {
      out += quoted[0];
    }
    quoted.remove_prefix(1);
    out += TakeWhile(quoted, [](char c) { return c != '\\'; });
  }
  return units.Finish();
}

Fault UnicodeEscapes::Add(char32_t unit, std::string& out) {
  const bool is_low = unit >= 0xdc00 && unit <= 0xdfff;
  if (is_low != (high_ != 0)) return Syntax("Unicode low surrogate must follow a high surrogate.");
  if (unit >= 0xd800 && unit < 0xdc00) {
    high_ = unit;
    return {};
  }
  if (is_low) unit = 0x10000 + ((std::exchange(high_, 0) & 0x3ff) << 10 | (unit & 0x3ff));
  if (unit == 0)
    return {sqlstate::kUntranslatableCharacter,
            "unsupported Unicode escape sequence: \\u0000 cannot be converted to text"};
  const int tail = unit < 0x80 ? 0 : unit < 0x800 ? 1 : unit < 0x10000 ? 2 : 3;
  out += static_cast<char>(tail == 0 ? unit : 0xff80 >> tail | unit >> 6 * tail);
  for (int i = tail - 1; i >= 0; --i) out += static_cast<char>(0x80 | (unit >> 6 * i & 0x3f));
  return {};
}

Fault UnicodeEscapes::Finish() const {
  return high_ == 0 ? Fault{} : Syntax("Unicode low surrogate must follow a high surrogate.");
}

}  // namespace tenon::sqljson

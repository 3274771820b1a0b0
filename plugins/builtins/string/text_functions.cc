// Functions that cut, search, pad and map text.
#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <unordered_map>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"
#include "tenon/array.h"

namespace tenon::builtins {
namespace {

using Text = Sequence<Unit::kCharacter>;
using OptionalText = std::optional<std::string_view>;

constexpr size_t kNotFound = std::string_view::npos;
constexpr int32_t kMaxCodePoint = 0x10FFFF;

bool IsSurrogate(int64_t code_point) { return code_point >= 0xD800 && code_point <= 0xDFFF; }

int32_t PaddedLength(std::string_view text) { return CharacterCount(WithoutPadding(text)); }

bool StartsWith(std::string_view text, std::string_view prefix) { return text.starts_with(prefix); }

Bytes Left(std::string_view text, int32_t count) {
  return MakeBytes(Text::Take(text, count < 0 ? int64_t{CharacterCount(text)} + count : count));
}

Bytes Right(std::string_view text, int32_t count) {
  return MakeBytes(Text::Drop(text, count < 0 ? -int64_t{count} : CharacterCount(text) - count));
}

template <bool kLeft, bool kRight>
Bytes TrimBlanks(Call& call, std::string_view text) {
  return Text::Trim<kLeft, kRight>(call, text, " ");
}

char* WriteRepeated(std::string_view text, size_t count, char* out) {
  if (text.size() == 1) return std::fill_n(out, count, text.front());
  for (size_t i = 0; i < count && !text.empty(); ++i) out += text.copy(out, text.size());
  return out;
}

Bytes Repeat(Call& call, std::string_view text, int32_t count) {
  const size_t times = std::max(count, 0);
  return BuildBytes(call, text.size() * times, [&](char* out) { WriteRepeated(text, times, out); });
}

template <bool kLeft>
Bytes PadWith(Call& call, std::string_view text, int32_t length, std::string_view fill) {
  text = Text::Take(text, length);
  const int64_t missing = int64_t{length} - CharacterCount(text);
  const int32_t fill_length = CharacterCount(fill);
  if (missing <= 0 || fill_length == 0) return MakeBytes(text);
  const size_t times = missing / fill_length;
  const std::string_view rest = Text::Take(fill, missing % fill_length);
  return BuildBytes(call, text.size() + times * fill.size() + rest.size(), [&](char* out) {
    if (!kLeft) out += text.copy(out, text.size());
    out = WriteRepeated(fill, times, out);
    out += rest.copy(out, rest.size());
    if (kLeft) text.copy(out, text.size());
  });
}

template <bool kLeft>
Bytes Pad(Call& call, std::string_view text, int32_t length) {
  return PadWith<kLeft>(call, text, length, " ");
}

std::string Replace(Call& call, std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (size_t found = 0; !from.empty() && (found = Find(text, from)) != kNotFound;) {
    Append(out, text.substr(0, found), to);
    if (!CheckSize(call, out.size())) return {};
    text.remove_prefix(found + from.size());
  }
  return out.append(text);
}

class Translator {
 public:
  std::string Translate(std::string_view text, std::string_view from, std::string_view to) {
    if (from != from_ || to != to_) Prepare(from, to);
    std::string out;
    while (!text.empty()) {
      const std::string_view character = FirstCharacter(text);
      const auto found = images_.find(character);
      out += found == images_.end() ? character : found->second;
      text.remove_prefix(character.size());
    }
    return out;
  }

 private:
  void Prepare(std::string_view from, std::string_view to) {
    images_.clear();
    from = from_ = from;
    to = to_ = to;
    for (; !from.empty(); from = Text::Drop(from, 1), to = Text::Drop(to, 1)) {
      images_.try_emplace(FirstCharacter(from), FirstCharacter(to));
    }
  }

  std::string from_;
  std::string to_;
  std::unordered_map<std::string_view, std::string_view> images_;  // Points into the two above.
};

// Yields the fields between delimiters; without a delimiter, each character.
class Splitter {
 public:
  Splitter() = default;
  Splitter(std::string_view text, OptionalText delimiter)
      : rest_(text), delimiter_(delimiter), done_(text.empty()) {}

  OptionalText Next() {
    if (done_) return std::nullopt;
    size_t end = CharacterSize(rest_.empty() ? ' ' : rest_.front());
    if (delimiter_) end = delimiter_->empty() ? kNotFound : Find(rest_, *delimiter_);
    const std::string_view field = rest_.substr(0, end);
    done_ = field.size() == rest_.size();
    if (!done_) rest_.remove_prefix(end + delimiter_.value_or("").size());
    return field;
  }

 private:
  std::string_view rest_;
  OptionalText delimiter_;
  bool done_ = true;
};

Bytes SplitPart(Call& call, std::string_view text, std::string_view delimiter, int32_t position) {
  if (position == 0) return BadParameter(call, "field position must not be zero");
  if (position < 0) {
    for (Splitter counter(text, delimiter); counter.Next();) ++position;
    ++position;
  }
  Splitter splitter(text, delimiter);
  while (const OptionalText field = splitter.Next()) {
    if (position-- == 1) return MakeBytes(*field);
    if (position < 0) break;
  }
  return {};
}

// The optional third argument of string_to_array and string_to_table.
OptionalText NullMarker(Call& call) {
  if (call.site().arg_count < 3 || call.IsNullArg(2)) return std::nullopt;
  return call.RawArg(2);
}

std::string SplitToArray(Call& call, OptionalText text, OptionalText delimiter) {
  if (!text) return call.Null();
  const OptionalText null_marker = NullMarker(call);
  ArrayBuilder array(TENON_OID_TEXT, kVariableWidth);
  Splitter splitter(*text, delimiter);
  while (const OptionalText field = splitter.Next()) {
    field == null_marker ? array.AddNull() : array.Add(*field);
    if (array.TooLarge()) return TooLarge(call);
  }
  return array.Finish();
}

class SplitToTable {
 public:
  void Start(Call& call, OptionalText text, OptionalText delimiter) {
    splitter_ = Splitter(text.value_or(""), delimiter);
    null_marker_ = NullMarker(call);
  }
  bool Next(OutputRow& row) {
    const OptionalText field = splitter_.Next();
    if (field) row.Set(0, field == null_marker_ ? std::nullopt : field);
    return field.has_value();
  }

 private:
  Splitter splitter_;
  OptionalText null_marker_;
};

int32_t Ascii(std::string_view text) { return text.empty() ? 0 : ConsumeCodePoint(text); }

std::string Chr(Call& call, int32_t code_point) {
  if (code_point < 0) return BadParameter(call, "character number must be positive");
  if (code_point == 0)
    return call.Fail(sqlstate::kProgramLimitExceeded, "null character not permitted");
  if (code_point > kMaxCodePoint || IsSurrogate(code_point)) {
    return call.Fail(sqlstate::kProgramLimitExceeded,
                     "requested character not valid for encoding: ", code_point);
  }
  std::string out;
  AppendCodePoint(out, code_point);
  return out;
}

// Reads what follows a backslash: XXXX, uXXXX, +XXXXXX or UXXXXXXXX.
std::optional<int64_t> ConsumeUnicodeEscape(std::string_view& text) {
  size_t digits = 4;
  if (!Consume(text, 'u')) digits = Consume(text, '+') ? 6 : (Consume(text, 'U') ? 8 : 4);
  int64_t code_point = 0;
  for (; digits > 0; --digits, text.remove_prefix(1)) {
    if (text.empty() || DigitValue(text.front()) == 16) return std::nullopt;
    code_point = code_point * 16 + DigitValue(text.front());
  }
  return code_point;
}

std::string Unistr(Call& call, std::string_view text) {
  std::string out;
  int64_t high = 0;  // The first half of a surrogate pair.
  while (!text.empty()) {
    if (!Consume(text, '\\') || text.starts_with('\\')) {
      if (high != 0) break;
      out += text.front();
      text.remove_prefix(1);
      continue;
    }
    const std::optional<int64_t> code = ConsumeUnicodeEscape(text);
    if (!code) return call.Fail(sqlstate::kSyntaxError, "invalid Unicode escape");
    if (*code == 0 || *code > kMaxCodePoint)
      return BadParameter(call, "invalid Unicode code point");
    const bool low = IsSurrogate(*code) && *code >= 0xDC00;
    if (low != (high != 0))
      return call.Fail(sqlstate::kSyntaxError, "invalid Unicode surrogate pair");
    if (IsSurrogate(*code) && !low) {
      high = *code;
    } else {
      const int64_t whole = low ? 0x10000 + ((high & 0x3FF) << 10 | (*code & 0x3FF)) : *code;
      AppendCodePoint(out, static_cast<int32_t>(whole));
      high = 0;
    }
  }
  if (high != 0) return call.Fail(sqlstate::kSyntaxError, "invalid Unicode surrogate pair");
  return out;
}

std::string Normalize(Call& call, std::string_view text, std::string_view form) {
  const std::string name = Uppercase(form);
  if (name != "NFC" && name != "NFD" && name != "NFKC" && name != "NFKD") {
    return BadParameter(call, Cat("invalid normalization form: ", form));
  }
  if (IsAscii(text)) return std::string(text);
  const int options = UTF8PROC_STABLE | (name.size() == 4 ? UTF8PROC_COMPAT : 0) |
                      (name.back() == 'C' ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE);
  uint8_t* mapped = nullptr;
  const ptrdiff_t size =
      utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(mapped, std::free);
  if (size < 0) return call.Abort(sqlstate::kOutOfMemory, utf8proc_errmsg(size));
  return {mapped, mapped + size};
}

bool IsNormalized(Call& call, std::string_view text, std::string_view form) {
  return Normalize(call, text, form) == text;
}

constexpr char kMap[] = "(text) -> text";
constexpr char kCombine[] = "(text, text) -> text";

constexpr ScalarRow kFunctions[] = {
    {"||", kCombine, kImmutable, Kernel<Concatenate>},
    {"textcat", kCombine, kImmutable, Kernel<Concatenate>},
    {"length", "(text) -> int4", kNeverFails, Kernel<CharacterCount>},
    {"char_length", "(text) -> int4", kNeverFails, Kernel<CharacterCount>},
    {"character_length", "(text) -> int4", kNeverFails, Kernel<CharacterCount>},
    {"length", "(bpchar) -> int4", kNeverFails, Kernel<PaddedLength>},
    {"char_length", "(bpchar) -> int4", kNeverFails, Kernel<PaddedLength>},
    {"character_length", "(bpchar) -> int4", kNeverFails, Kernel<PaddedLength>},
    {"octet_length", "(text) -> int4", kNeverFails, Kernel<OctetLength>},
    {"octet_length", "(bpchar) -> int4", kNeverFails, Kernel<OctetLength>},
    {"bit_length", "(text) -> int4", kImmutable, Kernel<BitLength>},
    {"lower", kMap, kNeverFails, Kernel<Lowercase>},
    {"casefold", kMap, kNeverFails, Kernel<CaseFolded>},
    {"unicode_assigned", "(text) -> bool", kNeverFails, Kernel<IsAssigned>},
    {"upper", kMap, kNeverFails, Kernel<Uppercase>},
    {"initcap", kMap, kNeverFails, Kernel<Capitalized>},
    {"substr", "(text, int4) -> text", kNeverFails, Kernel<Text::Suffix>},
    {"substr", "(text, int4, int4) -> text", kImmutable, Kernel<Text::Substring>},
    {"substring", "(text, int4) -> text", kNeverFails, Kernel<Text::Suffix>},
    {"substring", "(text, int4, int4) -> text", kImmutable, Kernel<Text::Substring>},
    {"left", "(text, int4) -> text", kNeverFails, Kernel<Left>},
    {"right", "(text, int4) -> text", kNeverFails, Kernel<Right>},
    {"position", "(text, text) -> int4", kNeverFails, Kernel<Text::Position>},
    {"strpos", "(text, text) -> int4", kNeverFails, Kernel<Text::Position>},
    {"starts_with", "(text, text) -> bool", kNeverFails, Kernel<StartsWith>},
    {"^@", "(text, text) -> bool", kNeverFails, Kernel<StartsWith>},
    {"overlay", "(text, text, int4) -> text", kImmutable, Kernel<Text::Overlay>},
    {"overlay", "(text, text, int4, int4) -> text", kImmutable, Kernel<Text::OverlayFor>},
    {"reverse", kMap, kNeverFails, Kernel<Text::Reverse>},
    {"btrim", kMap, kNeverFails, Kernel<TrimBlanks<true, true>>},
    {"ltrim", kMap, kNeverFails, Kernel<TrimBlanks<true, false>>},
    {"rtrim", kMap, kNeverFails, Kernel<TrimBlanks<false, true>>},
    {"btrim", kCombine, kNeverFails, Kernel<Text::Trim<true, true>>},
    {"ltrim", kCombine, kNeverFails, Kernel<Text::Trim<true, false>>},
    {"rtrim", kCombine, kNeverFails, Kernel<Text::Trim<false, true>>},
    {"lpad", "(text, int4) -> text", kImmutable, Kernel<Pad<true>>},
    {"rpad", "(text, int4) -> text", kImmutable, Kernel<Pad<false>>},
    {"lpad", "(text, int4, text) -> text", kImmutable, Kernel<PadWith<true>>},
    {"rpad", "(text, int4, text) -> text", kImmutable, Kernel<PadWith<false>>},
    {"repeat", "(text, int4) -> text", kImmutable, Kernel<Repeat>},
    {"replace", "(text, text, text) -> text", kImmutable, Kernel<Replace>},
    {"translate", "(text, text, text) -> text", kImmutable, Kernel<&Translator::Translate>},
    {"split_part", "(text, text, int4) -> text", kImmutable, Kernel<SplitPart>},
    {"string_to_array", "(text, text) -> text[]", kTakesNulls, Kernel<SplitToArray>},
    {"string_to_array", "(text, text, text) -> text[]", kTakesNulls, Kernel<SplitToArray>},
    {"ascii", "(text) -> int4", kNeverFails, Kernel<Ascii>},
    {"chr", "(int4) -> text", kImmutable, Kernel<Chr>},
    {"unistr", kMap, kImmutable, Kernel<Unistr>},
    {"normalize", "(text, form text = 'NFC') -> text", kImmutable, Kernel<Normalize>},
    {"is_normalized", "(text, form text = 'NFC') -> bool", kImmutable, Kernel<IsNormalized>},
};

constexpr TableRow kSplitters[] = {
    {"string_to_table", "(text, text) -> setof text", kTakesNulls, TableFunction<SplitToTable>},
    {"string_to_table", "(text, text, text) -> setof text", kTakesNulls,
     TableFunction<SplitToTable>},
};

}  // namespace

void RegisterTextFunctions(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(kSplitters);
  registrar.Add(
      AggregateRow{"string_agg", kCombine, kTakesNulls, Aggregate<&JoinedStrings::Finish>});
}

}  // namespace tenon::builtins

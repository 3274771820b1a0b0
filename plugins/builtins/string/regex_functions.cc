// The operators and functions of regular expressions, and SIMILAR TO.
#include <algorithm>
#include <list>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/regex/regex.h"

namespace tenon::builtins {
namespace {

using regex::Regex;
using regex::Span;

bool Matched(Call& call, regex::Outcome outcome) {
  if (outcome != regex::Outcome::kTooComplex) return outcome == regex::Outcome::kMatch;
  return call.Fail(sqlstate::kInvalidRegularExpression,
                   "regular expression failed: regular expression is too complex");
}

// The patterns that a call site used last. Its methods return null after they have failed the call.
class Patterns {
 public:
  Regex* Get(Call& call, std::string_view pattern, regex::Options options = {}) {
    const auto found = std::find_if(recent_.begin(), recent_.end(), [&](const Entry& entry) {
      return entry.pattern == pattern && entry.options == options;
    });
    if (found != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, found);
      return &found->regex;
    }
    Regex regex;
    if (const auto error = regex.Compile(pattern, options))
      return call.Fail(error->sqlstate, error->message);
    if (recent_.size() == kCapacity) recent_.pop_back();
    recent_.push_front({std::string(pattern), options, std::move(regex)});
    return &recent_.front().regex;
  }

  // Argument 1, under the flags in argument `position` if there is one. They may include "g" only
  // if `global` is given.
  Regex* FromArguments(Call& call, uint32_t position, bool* global = nullptr) {
    regex::Options options;
    std::string_view flags = position < call.site().arg_count ? call.RawArg(position) : "";
    for (; !flags.empty(); flags.remove_prefix(1)) {
      if (flags.front() == 'g') {
        if (global == nullptr)
          return BadParameter(call, "this function does not support the \"global\" option");
        *global = true;
      } else if (!options.Set(flags.front())) {
        return BadParameter(
            call, Cat("invalid regular expression option: ", Quoted(FirstCharacter(flags))));
      }
    }
    return Get(call, call.RawArg(1), options);
  }

 private:
  static constexpr size_t kCapacity = 16;

  struct Entry {
    std::string pattern;
    regex::Options options;
    Regex regex;
  };

  std::list<Entry> recent_;
};

// Steps through the matches in a text. Without an expression there are none.
class Matches {
 public:
  Matches() = default;
  // `start` counts characters from 1.
  Matches(Regex* regex, std::string_view text, int32_t start = 1)
      : regex_(start == 1 || start - 1 <= CharacterCount(text) ? regex : nullptr),
        text_(text),
        offset_(CharacterOffset(text, start - 1)) {}

  std::string_view text() const { return text_; }
  uint32_t group_count() const { return regex_->group_count(); }
  Span whole() const { return regex_->group(0).value_or(Span{}); }
  std::optional<Span> group(uint32_t number) const {
    return number <= group_count() ? regex_->group(number) : std::nullopt;
  }

  // False at the end, and if the call has failed.
  bool Next(Call& call) {
    if (regex_ == nullptr || offset_ > text_.size() ||
        !Matched(call, regex_->Search(text_, offset_, [&] { return call.CheckInterrupt(); }))) {
      regex_ = nullptr;
      return false;
    }
    offset_ = whole().end;
    if (whole().begin == offset_)
      offset_ += offset_ < text_.size() ? CharacterSize(text_[offset_]) : 1;
    return true;
  }

  // The groups as a text[], or the whole match if there are none.
  Bytes GroupArray(Call& call) const {
    ArrayBuilder array(TENON_OID_TEXT, kVariableWidth);
    for (uint32_t i = std::min(group_count(), 1U); i <= group_count() && !array.TooLarge(); ++i) {
      const std::optional<Span> span = group(i);
      span ? array.Add(span->Of(text_)) : array.AddNull();
    }
    return ArrayResult(call, array);
  }

 private:
  Regex* regex_ = nullptr;
  std::string_view text_;
  size_t offset_ = 0;
};

// Yields the text between matches. An empty match at either end, or right after another, is
// ignored.
class Pieces {
 public:
  Pieces() = default;
  explicit Pieces(const Matches& matches) : matches_(matches), done_(false) {}

  std::optional<std::string_view> Next(Call& call) {
    if (done_) return std::nullopt;
    const std::string_view text = matches_.text();
    while (matches_.Next(call)) {
      const Span match = matches_.whole();
      if (match.begin < text.size() && match.end > start_) {
        return Span{std::exchange(start_, match.end), match.begin}.Of(text);
      }
    }
    done_ = true;
    return text.substr(start_);
  }

 private:
  Matches matches_;
  size_t start_ = 0;
  bool done_ = true;
};

// An optional int4 argument, whose default is also the least that it may be.
int32_t Parameter(Call& call, uint32_t position, std::string_view name, int32_t least,
                  int32_t most = INT32_MAX) {
  if (position >= call.site().arg_count || call.failed()) return least;
  const int32_t value = ValueAt<int32_t>(call.arg(position), call.row());
  if (value >= least && value <= most) return value;
  BadParameter(call, Cat("invalid value for parameter ", Quoted(name), ": ", value));
  return least;
}

void AppendReplacement(Call& call, std::string& out, std::string_view replacement,
                       const Matches& match) {
  for (; !replacement.empty(); replacement.remove_prefix(1)) {
    const char next = replacement.size() > 1 && replacement[0] == '\\' ? replacement[1] : '\0';
    if (next == '&' || (next >= '1' && next <= '9')) {
      out += match.group(next == '&' ? 0 : next - '0').value_or(Span{}).Of(match.text());
      if (!CheckSize(call, out.size())) return;
    } else {
      out += replacement.front();
      if (next != '\\') continue;
    }
    replacement.remove_prefix(1);
  }
}

// Makes a regular expression of a SIMILAR TO pattern. Two escaped quotes mark its one group.
std::string SimilarToRegex(Call& call, std::string_view pattern, std::string_view escape) {
  if (CharacterCount(escape) > 1)
    return call.Fail(sqlstate::kInvalidEscapeSequence, "invalid escape string");
  std::string out = "^(?:";
  int quotes = 0;
  int brackets = 0;
  size_t members_start = 0;  // Where in `out` a closing bracket would still be a member.
  for (bool escaped = false; !pattern.empty();) {
    const std::string_view c = FirstCharacter(pattern);
    pattern.remove_prefix(c.size());
    if (std::exchange(escaped, false)) {
      if (c != "\"" || brackets > 0) {
        Append(out, '\\', c);
      } else if (++quotes <= 2) {
        out += quotes == 1 ? "){1,1}?(" : "){1,1}(?:";
      } else {
        return call.Fail(
            sqlstate::kInvalidUseOfEscapeCharacter,
            "SQL regular expression may not contain more than two escape-double-quote separators");
      }
    } else if (c == escape) {
      escaped = true;
    } else if (brackets > 0 || c == "[") {
      if (c == "]" && out.size() > members_start) --brackets;
      Append(out, c == "\\" ? "\\" : "", c);
      if ((c == "[" && brackets++ == 0) || (c == "^" && out.ends_with("[^")))
        members_start = out.size();
    } else if (c == "%" || c == "_" || c == "(") {
      out += c == "%" ? ".*" : (c == "_" ? "." : "(?:");
    } else {
      Append(out, c.find_first_of("\\.^$") == 0 ? "\\" : "", c);
    }
  }
  return out + ")$";
}

std::string SimilarWithBackslash(Call& call, std::string_view pattern) {
  return SimilarToRegex(call, pattern, "\\");
}

class Functions {
 public:
  template <bool kIgnoresCase, bool kNegated>
  bool Operator(Call& call, std::string_view text, std::string_view pattern) {
    return Test(call, patterns_.Get(call, pattern, {.ignore_case = kIgnoresCase}), text) !=
           kNegated;
  }

  bool Like(Call& call, std::string_view text) {
    return Test(call, patterns_.FromArguments(call, 2), text);
  }

  Bytes Match(Call& call, std::string_view text) {
    Matches matches(patterns_.FromArguments(call, 2), text);
    if (!matches.Next(call)) return call.Null();
    return matches.GroupArray(call);
  }

  Bytes Substring(Call& call, std::string_view text, std::string_view pattern) {
    Matches matches(patterns_.Get(call, pattern), text);
    if (!matches.Next(call)) return call.Null();
    return Extract(call, text, matches.group(std::min(matches.group_count(), 1U)));
  }

  Bytes SimilarSubstring(Call& call, std::string_view text, std::string_view pattern,
                         std::string_view escape) {
    const std::string translated = SimilarToRegex(call, pattern, escape);
    return call.failed() ? Bytes{} : Substring(call, text, translated);
  }

  int32_t Count(Call& call, std::string_view text) {
    const int32_t start = Parameter(call, 2, "start", 1);
    int32_t count = 0;
    if (call.failed()) return count;
    for (Matches matches(patterns_.FromArguments(call, 3), text, start); matches.Next(call);)
      ++count;
    return count;
  }

  int32_t Instr(Call& call, std::string_view text) {
    const bool wants_end = Parameter(call, 4, "endoption", 0, 1) == 1;
    const std::optional<Span> span = Nth(call, text, 5);
    return span ? CharacterCount(text.substr(0, wants_end ? span->end : span->begin)) + 1 : 0;
  }

  Bytes Substr(Call& call, std::string_view text) {
    return Extract(call, text, Nth(call, text, 4));
  }

  // (string, pattern, replacement [, flags]), or with `kPositioned` (... start [, n [, flags]]).
  template <bool kPositioned>
  std::string Replace(Call& call, std::string_view text) {
    const int32_t start = kPositioned ? Parameter(call, 3, "start", 1) : 1;
    int32_t nth = kPositioned ? Parameter(call, 4, "n", 0) : 0;
    if (call.failed()) return {};
    bool global = false;
    Matches matches(patterns_.FromArguments(call, kPositioned ? 5 : 3, &global), text, start);
    if (!global && call.site().arg_count <= 4) nth = 1;
    std::string out;
    size_t copied = 0;
    for (int64_t number = 1; (nth == 0 || number <= nth) && matches.Next(call); ++number) {
      if (number < nth) continue;
      out += Span{std::exchange(copied, matches.whole().end), matches.whole().begin}.Of(text);
      AppendReplacement(call, out, call.RawArg(2), matches);
      if (call.failed() || !CheckSize(call, out.size())) return {};
    }
    return out.append(text.substr(copied));
  }

  Bytes SplitToArray(Call& call, std::string_view text) {
    Pieces pieces(Matches(patterns_.FromArguments(call, 2), text));
    ArrayBuilder array(TENON_OID_TEXT, kVariableWidth);
    while (const auto piece = pieces.Next(call)) {
      array.Add(*piece);
      if (call.failed() || !KeepBuilding(call, array)) return {};
    }
    return ArrayResult(call, array);
  }

 private:
  static bool Test(Call& call, Regex* regex, std::string_view text) {
    return regex != nullptr &&
           Matched(call, regex->Test(text, [&] { return call.CheckInterrupt(); }));
  }

  static Bytes Extract(Call& call, std::string_view text, std::optional<Span> span) {
    if (!span) return call.Null();
    return MakeBytes(span->Of(text));
  }

  // For (string, pattern, start, n, ..., flags, subexpr).
  std::optional<Span> Nth(Call& call, std::string_view text, uint32_t flags_position) {
    const int32_t start = Parameter(call, 2, "start", 1);
    const int32_t nth = Parameter(call, 3, "n", 1);
    const int32_t group = Parameter(call, flags_position + 1, "subexpr", 0);
    if (call.failed()) return std::nullopt;
    Matches matches(patterns_.FromArguments(call, flags_position), text, start);
    for (int32_t i = 0; i < nth; ++i) {
      if (!matches.Next(call)) return std::nullopt;
    }
    return matches.group(group == 1 && matches.group_count() == 0 ? 0 : group);
  }

  Patterns patterns_;
};

class AllMatches {
 public:
  static constexpr double kEstimatedRows = 10;

  void Start(Call& call, std::string_view text) {
    global_ = false;
    matches_ = Matches(patterns_.FromArguments(call, 2, &global_), text);
  }
  bool Next(Call& call, OutputRow& row) {
    if (!matches_.Next(call)) return false;
    row.Set(0, matches_.GroupArray(call));
    if (!global_) matches_ = {};
    return true;
  }

 private:
  Patterns patterns_;
  Matches matches_;
  bool global_ = false;
};

class SplitToTable {
 public:
  void Start(Call& call, std::string_view text) {
    pieces_ = Pieces(Matches(patterns_.FromArguments(call, 2), text));
  }
  bool Next(Call& call, OutputRow& row) {
    const std::optional<std::string_view> piece = pieces_.Next(call);
    if (piece) row.Set(0, *piece);
    return piece.has_value();
  }

 private:
  Patterns patterns_;
  Pieces pieces_;
};

// Adds a function of a string and a pattern once for each count of its optional parameters. The
// row's signature holds only the result.
template <typename Code>
void AddOverloads(Registrar& registrar, FunctionRow<Code> row, std::string_view required,
                  std::initializer_list<std::string_view> optional) {
  const std::string_view result = row.signature;
  std::string parameters = Cat("string text, pattern text", required);
  for (const auto* next = optional.begin();; Append(parameters, ", ", *next++)) {
    const std::string signature = Cat('(', parameters, ") -> ", result);
    row.signature = signature.c_str();
    registrar.Add(row);
    if (next == optional.end()) return;
  }
}

constexpr ScalarRow kOperators[] = {
    {"~", "($, text) -> bool", kImmutable, Kernel<&Functions::Operator<false, false>>},
    {"!~", "($, text) -> bool", kImmutable, Kernel<&Functions::Operator<false, true>>},
    {"~*", "($, text) -> bool", kImmutable, Kernel<&Functions::Operator<true, false>>},
    {"!~*", "($, text) -> bool", kImmutable, Kernel<&Functions::Operator<true, true>>},
};

constexpr ScalarRow kFunctions[] = {
    {"substring", "(text, text) -> text", kImmutable, Kernel<&Functions::Substring>},
    {"substring", "(text, text, text) -> text", kImmutable, Kernel<&Functions::SimilarSubstring>},
    {"similar_to_escape", "(text) -> text", kImmutable, Kernel<SimilarWithBackslash>},
    {"similar_to_escape", "(text, text) -> text", kImmutable, Kernel<SimilarToRegex>},
};

}  // namespace

void RegisterRegexFunctions(Registrar& registrar) {
  for (const char* type : {"text", "bpchar", "name"}) AddFor(registrar, type, kOperators);
  registrar.Add(kFunctions);

  constexpr std::string_view kFlags = "flags text";
  constexpr std::string_view kStart = "start int4";
  constexpr std::string_view kNth = "N int4";
  constexpr std::string_view kGroup = "subexpr int4";
  const auto add = [&](const char* name, const char* result, const auto& code,
                       std::string_view required,
                       std::initializer_list<std::string_view> optional) {
    AddOverloads<std::decay_t<decltype(code)>>(registrar, {name, result, kImmutable, code},
                                               required, optional);
  };
  add("regexp_like", "bool", Kernel<&Functions::Like>, "", {kFlags});
  add("regexp_match", "text[]", Kernel<&Functions::Match>, "", {kFlags});
  add("regexp_matches", "setof text[]", TableFunction<AllMatches>, "", {kFlags});
  add("regexp_count", "int4", Kernel<&Functions::Count>, "", {kStart, kFlags});
  add("regexp_instr", "int4", Kernel<&Functions::Instr>, "",
      {kStart, kNth, "endoption int4", kFlags, kGroup});
  add("regexp_substr", "text", Kernel<&Functions::Substr>, "", {kStart, kNth, kFlags, kGroup});
  add("regexp_replace", "text", Kernel<&Functions::Replace<false>>, ", replacement text", {kFlags});
  add("regexp_replace", "text", Kernel<&Functions::Replace<true>>, ", replacement text, start int4",
      {kNth, kFlags});
  add("regexp_split_to_array", "text[]", Kernel<&Functions::SplitToArray>, "", {kFlags});
  add("regexp_split_to_table", "setof text", TableFunction<SplitToTable>, "", {kFlags});
}

}  // namespace tenon::builtins

#include "plugins/lib/regex/translate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>
#include <vector>

#include "tenon/text.h"

namespace tenon::regex {
namespace {

constexpr int kMaxDepth = 100;
constexpr uint32_t kMaxRepeat = 255;
constexpr uint32_t kMaxCodePoint = 0x10FFFF;

constexpr char kBadEscape[] = "invalid escape \\ sequence";
constexpr char kBadQuantifier[] = "quantifier operand invalid";
constexpr char kBadRange[] = "invalid character range";
constexpr char kBadBrackets[] = "brackets [] not balanced";
constexpr char kBadParentheses[] = "parentheses () not balanced";

// The classes of the C.UTF-8 locale, as the inside of a bracket expression.
constexpr std::string_view kAlpha = "\\p{Alphabetic}";
constexpr std::string_view kWord = "\\p{Alphabetic}0-9_";
constexpr std::string_view kSpace = "\\p{White_Space}";
constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
    {"alnum", "\\p{Alphabetic}0-9"},
    {"alpha", kAlpha},
    {"ascii", "\\x00-\\x7f"},
    {"blank", " \\t"},
    {"cntrl", "\\p{Cc}"},
    {"digit", "0-9"},
    {"graph", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}"},
    {"lower", "\\p{Lowercase}"},
    {"print", "\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}\\p{Zs}"},
    {"punct", "\\p{P}\\p{S}"},
    {"space", kSpace},
    {"upper", "\\p{Uppercase}"},
    {"word", kWord},
    {"xdigit", "0-9A-Fa-f"},
};

constexpr std::pair<std::string_view, char> kCharacterNames[] = {{"NUL", '\0'},
                                                                 {"tab", '\t'},
                                                                 {"newline", '\n'},
                                                                 {"carriage-return", '\r'},
                                                                 {"space", ' '},
                                                                 {"hyphen", '-'},
                                                                 {"period", '.'},
                                                                 {"slash", '/'},
                                                                 {"zero", '0'},
                                                                 {"nine", '9'},
                                                                 {"colon", ':'},
                                                                 {"backslash", '\\'},
                                                                 {"comma", ','},
                                                                 {"underscore", '_'},
                                                                 {"circumflex", '^'},
                                                                 {"left-square-bracket", '['},
                                                                 {"right-square-bracket", ']'}};

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

std::string Literal(uint32_t code_point) {
  if (code_point < 0x80 && IsLetter(static_cast<char>(code_point)))
    return {static_cast<char>(code_point)};
  // No text holds these, just as none holds NUL.
  if (code_point > kMaxCodePoint || (code_point >= 0xD800 && code_point <= 0xDFFF)) code_point = 0;
  std::array<char, 8> hex;
  const char* end = std::to_chars(hex.begin(), hex.end(), code_point, 16).ptr;
  return Cat("\\x{", std::string_view(hex.data(), end), '}');
}

std::string WordEdge(bool word_before, bool word_after) {
  return Cat(word_before ? "(?<=[" : "(?<![", kWord, "])", word_after ? "(?=[" : "(?![", kWord,
             "])");
}

// The class of \d, \s or \w in either case; empty for another letter.
std::string_view ClassOfEscape(char letter) {
  switch (letter) {
    case 'd':
    case 'D':
      return "0-9";
    case 's':
    case 'S':
      return kSpace;
    case 'w':
    case 'W':
      return kWord;
    default:
      return {};
  }
}

Part Constraint(std::string pattern) {
  return {.pattern = std::move(pattern), .is_constraint = true};
}

// A recursive-descent parser. After an error it sees the end of the pattern, and so unwinds.
class Translator {
 public:
  Translator(std::string_view pattern, Options options) : rest_(pattern), options_(options) {}

  Translation Run() && {
    ParsePrefixes();
    if (options_.syntax == Syntax::kLiteral) {
      while (!rest_.empty()) result_.whole.pattern += Literal(TakeCodePoint());
    } else {
      result_.whole = ParseAlternatives();
      if (!rest_.empty()) Fail(kBadParentheses);
    }
    result_.ignore_case = options_.ignore_case;
    return std::move(result_);
  }

 private:
  bool advanced() const { return options_.syntax == Syntax::kAdvanced; }
  bool basic() const { return options_.syntax == Syntax::kBasic; }
  std::string_view closer() const { return basic() ? "\\)" : ")"; }
  char Peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  Part Fail(const char* error) {
    if (result_.error == nullptr) result_.error = error;
    rest_ = {};
    return {};
  }

  bool Take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  uint32_t TakeCodePoint() {
    if (rest_.empty()) return 0;
    const auto lead = static_cast<uint8_t>(rest_.front());
    const int ones = std::countl_one(lead);
    const std::string_view character = rest_.substr(0, std::max(ones, 1));
    rest_.remove_prefix(character.size());
    uint32_t code_point = lead & 0x7F >> ones;
    for (const char byte : character.substr(1)) code_point = code_point << 6 | (byte & 0x3F);
    return code_point;
  }

  // Empty unless there are at least `fewest` digits.
  std::optional<uint32_t> TakeNumber(int base, size_t fewest, size_t most) {
    const std::string_view digits = rest_.substr(0, most);
    uint32_t number = UINT32_MAX;
    const size_t count =
        std::from_chars(digits.data(), digits.data() + digits.size(), number, base).ptr -
        digits.data();
    rest_.remove_prefix(count);
    return count >= fewest ? std::optional(number) : std::nullopt;
  }

  void SkipThrough(char last) {
    rest_.remove_prefix(std::min(rest_.find(last), rest_.size() - 1) + 1);
  }

  void SkipIgnored() {
    while (!rest_.empty()) {
      if (advanced() && rest_.starts_with("(?#")) {
        SkipThrough(')');
      } else if (options_.ignore_spaces && Peek() == '#') {
        SkipThrough('\n');
      } else if (options_.ignore_spaces && (Peek() == ' ' || (Peek() >= '\t' && Peek() <= '\r'))) {
        rest_.remove_prefix(1);
      } else {
        return;
      }
    }
  }

  void ParsePrefixes() {
    if (options_.syntax == Syntax::kLiteral) return;
    if (Take("***="))
      options_.syntax = Syntax::kLiteral;
    else if (Take("***:"))
      options_.syntax = Syntax::kAdvanced;
    if (!advanced() || !IsLetter(Peek(2)) || !Take("(?")) return;
    while (options_.Set(Peek())) rest_.remove_prefix(1);
    if (!Take(")")) Fail("invalid embedded option");
  }

  Part ParseAlternatives() {
    Part first = ParseBranch();
    if (basic() || Peek() != '|') return first;
    result_.is_ambiguous = true;
    Part all;
    AppendAlternative(all, std::move(first));
    while (Take("|")) AppendAlternative(all, ParseBranch());
    return all;
  }

  bool AtBranchEnd() const {
    if (rest_.empty() || (!basic() && Peek() == '|')) return true;
    return rest_.starts_with(closer()) && (depth_ > 0 || options_.syntax != Syntax::kExtended);
  }

  Part ParseBranch() {
    Part branch;
    for (SkipIgnored(); !AtBranchEnd(); SkipIgnored()) {
      Part atom = basic() ? ParseBasicAtom(branch.pattern.empty()) : ParseAtom();
      if (!atom.is_constraint) ParseQuantifier(atom);
      AppendToSequence(branch, std::move(atom));
    }
    return branch;
  }

  bool AtQuantifier() const {
    if (basic()) return Peek() == '*' || rest_.starts_with("\\{");
    return Peek() == '*' || Peek() == '+' || Peek() == '?' || (Peek() == '{' && IsDigit(Peek(1)));
  }

  Quantifier ParseBounds() {
    const uint32_t low = TakeNumber(10, 1, rest_.size()).value_or(0);
    SkipIgnored();
    const bool ranged = Take(",");
    SkipIgnored();
    const std::optional<uint32_t> high = ranged ? TakeNumber(10, 1, rest_.size()) : low;
    SkipIgnored();
    if (rest_.empty()) Fail("braces {} not balanced");
    if (!Take(basic() ? "\\}" : "}") || low > high.value_or(kMaxRepeat) || high > kMaxRepeat) {
      Fail("invalid repetition count(s)");
    }
    return {low, high.value_or(kUnbounded), ranged ? Preference::kLongest : Preference::kNone};
  }

  void ParseQuantifier(Part& atom) {
    SkipIgnored();
    if (!AtQuantifier()) return;
    Quantifier quantifier{Peek() == '+' ? 1U : 0U, Peek() == '?' ? 1 : kUnbounded,
                          Preference::kLongest};
    if (Take("{") || Take("\\{")) {
      quantifier = ParseBounds();
    } else {
      rest_.remove_prefix(1);
    }
    const bool lazy = advanced() && Take("?");
    if (lazy && quantifier.preference != Preference::kNone)
      quantifier.preference = Preference::kShortest;
    result_.is_ambiguous |= lazy || atom.pattern.starts_with('(');
    atom = Repeated(std::move(atom), quantifier);
    SkipIgnored();
    if (AtQuantifier()) Fail(kBadQuantifier);
  }

  Part LineStart() const {
    return Constraint(options_.anchors_at_newlines ? "(?<![^\\n])" : "\\A");
  }
  Part LineEnd() const { return Constraint(options_.anchors_at_newlines ? "(?![^\\n])" : "\\z"); }

  Part ParseAtom() {
    if (AtQuantifier()) return Fail(kBadQuantifier);
    if (Take("^")) return LineStart();
    if (Take("$")) return LineEnd();
    if (advanced()) {
      for (const std::string_view opener : {"(?=", "(?!", "(?<=", "(?<!"}) {
        if (!Take(opener)) continue;
        ++lookarounds_;
        const Part inside = ParseGroup(false);
        --lookarounds_;
        return Constraint(Cat(opener, inside.pattern.substr(std::string_view("(?:").size())));
      }
      if (Take("(?:")) return ParseGroup(false);
      if (Take("\\")) return ParseEscape();
    }
    return Take("(") ? ParseGroup(lookarounds_ == 0) : ParseCommonAtom();
  }

  Part ParseBasicAtom(bool first) {
    if (first && Take("^")) return LineStart();
    if ((rest_ == "$" || rest_.starts_with("$\\)")) && Take("$")) return LineEnd();
    if (rest_.starts_with("\\{")) return Fail(kBadQuantifier);
    if (Take("\\(")) return ParseGroup(true);
    if (Take("\\<")) return Constraint(WordEdge(false, true));
    if (Take("\\>")) return Constraint(WordEdge(true, false));
    if (IsDigit(Peek(1)) && Peek(1) != '0' && Take("\\"))
      return BackReference(TakeCodePoint() - '0');
    return ParseCommonAtom();
  }

  Part ParseCommonAtom() {
    if (Take(".")) return {options_.dot_excludes_newline ? "[^\\n]" : "."};
    if (Take("[[:<:]]")) return Constraint(WordEdge(false, true));
    if (Take("[[:>:]]")) return Constraint(WordEdge(true, false));
    if (Take("[")) return ParseBrackets();
    if (Take("\\") && rest_.empty()) return Fail(kBadEscape);
    return {Literal(TakeCodePoint())};
  }

  Part ParseGroup(bool captures) {
    if (++depth_ > kMaxDepth) Fail("regular expression is too complex");
    const size_t index = group_is_closed_.size();
    if (captures) group_is_closed_.push_back(false);
    Part inside = ParseAlternatives();
    if (!Take(closer())) Fail(kBadParentheses);
    if (captures) group_is_closed_[index] = true;
    --depth_;
    return Parenthesized(std::move(inside), captures ? static_cast<uint32_t>(index) + 1 : 0);
  }

  Part BackReference(uint32_t number) {
    if (lookarounds_ > 0 || number > group_is_closed_.size() || !group_is_closed_[number - 1]) {
      return Fail("invalid backreference number");
    }
    result_.has_back_references = true;
    result_.is_ambiguous = true;
    return {Cat("\\g{", number, '}')};
  }

  // These two follow a backslash.
  Part ParseEscape() {
    if (Take("A")) return Constraint("\\A");
    if (Take("Z")) return Constraint("\\z");
    if (Take("m")) return Constraint(WordEdge(false, true));
    if (Take("M")) return Constraint(WordEdge(true, false));
    if (Take("y"))
      return Constraint(Cat("(?:", WordEdge(false, true), '|', WordEdge(true, false), ')'));
    if (Take("Y"))
      return Constraint(Cat("(?:", WordEdge(true, true), '|', WordEdge(false, false), ')'));
    if (const std::string_view members = ClassOfEscape(Peek()); !members.empty()) {
      return {Cat(TakeCodePoint() < 'a' ? "[^" : "[", members, ']')};
    }
    if (IsDigit(Peek()) && Peek() != '0') {
      const std::string_view digits = rest_;
      const uint32_t number = TakeNumber(10, 1, rest_.size()).value_or(0);
      if (number < 10 || number <= group_is_closed_.size()) return BackReference(number);
      rest_ = digits;
    }
    return {Literal(ParseCharacterEscape())};
  }

  uint32_t ParseCharacterEscape() {
    constexpr std::string_view kLetters = "abBefnrtv";
    constexpr std::string_view kMeanings = "\a\b\\\033\f\n\r\t\v";
    std::optional<uint32_t> code_point;
    if (const size_t place = kLetters.find(Peek()); place != std::string_view::npos) {
      rest_.remove_prefix(1);
      code_point = kMeanings[place];
    } else if (Take("c")) {
      if (!rest_.empty()) code_point = TakeCodePoint() & 0x1F;
    } else if (Take("u")) {
      code_point = TakeNumber(16, 4, 4);
    } else if (Take("U")) {
      code_point = TakeNumber(16, 8, 8);
    } else if (Take("x")) {
      code_point = TakeNumber(16, 1, rest_.size());
    } else if (IsDigit(Peek())) {
      code_point = TakeNumber(8, 1, Peek() <= '3' ? 3 : 2);
    } else if (!rest_.empty() && !IsLetter(Peek())) {
      code_point = TakeCodePoint();
    }
    if (!code_point || *code_point >= INT32_MAX) Fail(kBadEscape);
    return code_point.value_or(0);
  }

  // The name in [:name:], [.name.] or [=name=], after its opening.
  std::string_view TakeName(std::string_view closing) {
    const std::string_view name = rest_.substr(0, rest_.find(closing));
    rest_.remove_prefix(name.size());
    if (!Take(closing)) Fail(kBadBrackets);
    return name;
  }

  std::string_view ParseNamedClass() {
    const std::string_view name = TakeName(":]");
    if (options_.ignore_case && (name == "lower" || name == "upper")) return kAlpha;
    for (const auto& [known, members] : kClasses) {
      if (name == known) return members;
    }
    Fail("invalid character class");
    return {};
  }

  uint32_t ParseBracketCharacter() {
    if (advanced() && Take("\\")) return ParseCharacterEscape();
    const bool collating = Take("[.");
    if (!collating && !Take("[=")) return TakeCodePoint();
    const std::string_view name = TakeName(collating ? ".]" : "=]");
    for (const auto& [known, character] : kCharacterNames) {
      if (name == known) return character;
    }
    Translator single(name, options_);
    const uint32_t code_point = single.TakeCodePoint();
    if (name.empty() || !single.rest_.empty()) Fail("invalid collating element");
    return code_point;
  }

  bool AtClassEscape() const {
    return advanced() && Peek() == '\\' && !ClassOfEscape(Peek(1)).empty();
  }
  bool AtRangeDash() const { return Peek() == '-' && Peek(1) != ']'; }

  std::string ParseRange() {
    const uint32_t low = ParseBracketCharacter();
    if (!AtRangeDash()) return Literal(low);
    rest_.remove_prefix(1);
    if (AtClassEscape() || rest_.starts_with("[:")) Fail(kBadRange);
    const uint32_t high = ParseBracketCharacter();
    if (high < low) Fail(kBadRange);
    return Cat(Literal(low), '-', Literal(std::min(high, kMaxCodePoint)));
  }

  Part ParseBrackets() {
    const bool negated = Take("^");
    std::string members = negated && options_.dot_excludes_newline ? "\\n" : "";
    std::string complements;  // \D, \S and \W, each as an alternative.
    do {
      if (rest_.empty()) return Fail(kBadBrackets);
      if (Take("[:")) {
        members += ParseNamedClass();
      } else if (AtClassEscape()) {
        const std::string_view escaped = ClassOfEscape(Peek(1));
        Peek(1) < 'a' ? Append(complements, "|[^", escaped, ']') : Append(members, escaped);
        rest_.remove_prefix(2);
      } else {
        members += ParseRange();
      }
      if (AtRangeDash()) return Fail(kBadRange);
    } while (!Take("]"));
    if (complements.empty()) return {Cat(negated ? "[^" : "[", members, ']')};
    return {Cat(negated ? "(?:(?![" : "(?:(?=[", members, "\\x00]", complements, ").)")};
  }

  std::string_view rest_;
  Options options_;
  Translation result_;
  std::vector<bool> group_is_closed_;
  int depth_ = 0;
  int lookarounds_ = 0;
};

}  // namespace

bool Options::Set(char letter) {
  switch (letter) {
    case 'b':
      syntax = Syntax::kBasic;
      return true;
    case 'e':
      syntax = Syntax::kExtended;
      return true;
    case 'q':
      syntax = Syntax::kLiteral;
      return true;
    case 'c':
    case 'i':
      ignore_case = letter == 'i';
      return true;
    case 't':
    case 'x':
      ignore_spaces = letter == 'x';
      return true;
    case 'm':
    case 'n':
    case 'p':
    case 's':
    case 'w':
      dot_excludes_newline = letter != 's' && letter != 'w';
      anchors_at_newlines = letter != 's' && letter != 'p';
      return true;
    default:
      return false;
  }
}

Translation Translate(std::string_view pattern, Options options) {
  return Translator(pattern, options).Run();
}

}  // namespace tenon::regex

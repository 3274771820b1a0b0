#include "core/sql/parse/keywords.h"

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

namespace tenon {
namespace {

constexpr std::string_view kReservedWords =
    "all analyse analyze and any array as asc asymmetric both case cast check collate column "
    "constraint create current_catalog current_date current_role current_time current_timestamp "
    "current_user default deferrable desc distinct do else end except false fetch for foreign "
    "from grant group having in initially intersect into lateral leading limit localtime "
    "localtimestamp not null offset on only or order placing primary references returning select "
    "session_user some symmetric system_user table then to trailing true union unique user using "
    "variadic when where window with ";

constexpr std::string_view kTypeOrFunctionWords =
    "authorization binary collation concurrently cross current_schema freeze full ilike inner is "
    "isnull join left like natural notnull outer overlaps right similar tablesample verbose ";

constexpr std::string_view kColumnNameWords =
    "between bigint bit boolean char character coalesce dec decimal exists extract float greatest "
    "grouping inout int integer interval json json_array json_arrayagg json_exists json_object "
    "json_objectagg json_query json_scalar json_serialize json_table json_value least "
    "merge_action national nchar none normalize nullif numeric out overlay position precision "
    "real row setof smallint substring time timestamp treat trim values varchar xmlattributes "
    "xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize "
    "xmltable ";

constexpr std::string_view kLabelsAfterAs =
    "array as char character create day except fetch filter for from grant group having hour "
    "intersect into isnull limit minute month notnull offset on order over overlaps precision "
    "returning second to union varying where window with within without year ";

struct Keyword {
  WordClass word_class = WordClass::kFree;
  bool label_needs_as = false;
};
using KeywordTable = std::unordered_map<std::string_view, Keyword>;

template <typename Visit>
void ForEachWord(std::string_view words, Visit visit) {
  while (!words.empty()) {
    const size_t end = words.find(' ');
    visit(words.substr(0, end));
    words.remove_prefix(end + 1);
  }
}

Keyword Find(std::string_view word) {
  static const KeywordTable* const table = [] {
    auto* keywords = new KeywordTable;
    const auto classify = [&](std::string_view words, WordClass word_class) {
      ForEachWord(words, [&](std::string_view each) { (*keywords)[each].word_class = word_class; });
    };
    classify(kReservedWords, WordClass::kReserved);
    classify(kTypeOrFunctionWords, WordClass::kTypeOrFunction);
    classify(kColumnNameWords, WordClass::kColumnName);
    ForEachWord(kLabelsAfterAs,
                [&](std::string_view each) { (*keywords)[each].label_needs_as = true; });
    return keywords;
  }();
  const auto found = table->find(word);
  return found == table->end() ? Keyword{} : found->second;
}

std::string Enclose(std::string_view text, char quote) {
  std::string out(1, quote);
  for (const char character : text) out.append(character == quote ? 2 : 1, character);
  out.push_back(quote);
  return out;
}

bool IsDigit(char character) { return character >= '0' && character <= '9'; }

}  // namespace

WordClass ClassifyWord(std::string_view word) { return Find(word).word_class; }

bool LabelNeedsAs(std::string_view word) { return Find(word).label_needs_as; }

std::vector<std::string_view> RestrictedWords() {
  std::set<std::string_view> words;
  for (const std::string_view list :
       {kReservedWords, kTypeOrFunctionWords, kColumnNameWords, kLabelsAfterAs}) {
    ForEachWord(list, [&](std::string_view word) { words.insert(word); });
  }
  return {words.begin(), words.end()};
}

std::string QuoteName(std::string_view name) {
  const bool is_plain =
      !name.empty() && !IsDigit(name[0]) &&
      std::all_of(name.begin(), name.end(), [](char character) {
        return (character >= 'a' && character <= 'z') || IsDigit(character) || character == '_';
      });
  return is_plain && ClassifyWord(name) == WordClass::kFree ? std::string(name)
                                                            : Enclose(name, '"');
}

std::string QuoteString(std::string_view text) { return Enclose(text, '\''); }

}  // namespace tenon

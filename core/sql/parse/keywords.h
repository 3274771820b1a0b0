// PostgreSQL's keywords, and the quoting that SQL text needs because of them.
#ifndef TENON_CORE_SQL_PARSE_KEYWORDS_H_
#define TENON_CORE_SQL_PARSE_KEYWORDS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenon {

// What a bare word may name.
enum class WordClass : uint8_t {
  kFree,            // Anything.
  kColumnName,      // Anything but a function or a type.
  kTypeOrFunction,  // Only a function or a type.
  kReserved,        // Nothing, except after AS or a dot.
};

// `word` is in lower case.
WordClass ClassifyWord(std::string_view word);

// True if `word` labels an output column only after AS.
bool LabelNeedsAs(std::string_view word);

// In alphabetical order, the words that those two functions single out.
std::vector<std::string_view> RestrictedWords();

// `name` as SQL text: in double quotes if it needs them.
std::string QuoteName(std::string_view name);

// `text` as a string constant.
std::string QuoteString(std::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_SQL_PARSE_KEYWORDS_H_

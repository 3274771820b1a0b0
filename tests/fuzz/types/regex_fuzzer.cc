// The input is a pattern, a NUL and a text. A pattern must compile or fail cleanly; testing and
// searching must agree; and every group must lie inside the match, which lies inside the text.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "core/base/utf8.h"
#include "plugins/lib/regex/regex.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using tenon::regex::Outcome;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view pattern = input.substr(0, input.find('\0'));
  const std::string_view text = input.substr(std::min(pattern.size() + 1, size));
  tenon::regex::Regex regex;
  if (!tenon::IsValidText(pattern) || !tenon::IsValidText(text) || regex.Compile(pattern, {}))
    return 0;

  const auto always = [] { return true; };
  const Outcome tested = regex.Test(text, always);
  const Outcome found = regex.Search(text, 0, always);
  if (tested == Outcome::kTooComplex || found == Outcome::kTooComplex) return 0;
  if (tested != found) std::abort();
  if (found != Outcome::kMatch) return 0;
  const tenon::regex::Span whole = regex.group(0).value();
  for (uint32_t number = 0; number <= regex.group_count(); ++number) {
    const tenon::regex::Span span = regex.group(number).value_or(whole);
    if (span.begin < whole.begin || span.begin > span.end || span.end > whole.end ||
        whole.end > text.size()) {
      std::abort();
    }
  }
  return 0;
}

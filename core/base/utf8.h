#ifndef TENON_CORE_BASE_UTF8_H_
#define TENON_CORE_BASE_UTF8_H_

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

// Whether `text` is valid UTF-8 without NUL, as all text inside the server is.
bool IsValidText(std::string_view text);

// The same, as 22021 that shows the first bad bytes.
Status CheckText(std::string_view text);

size_t CountCharacters(std::string_view text);

// Valid text from any bytes: whole characters of the first `max_bytes`, with ? for each bad byte.
std::string Excerpt(std::string_view bytes, size_t max_bytes);

}  // namespace tenon

#endif  // TENON_CORE_BASE_UTF8_H_

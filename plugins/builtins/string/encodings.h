// Bytes as text: hexadecimal, and with backslash escapes.
#ifndef PLUGINS_BUILTINS_STRING_ENCODINGS_H_
#define PLUGINS_BUILTINS_STRING_ENCODINGS_H_

#include <string>
#include <string_view>

#include "tenon/call.h"

namespace tenon::builtins {

// Writes two digits for each byte, and returns their end.
char* WriteHex(std::string_view bytes, char* out);
std::string DecodeHex(Call& call, std::string_view text);

// Writes NUL and bytes above ASCII in octal, and control characters too if `escape_controls`.
std::string EncodeEscaped(std::string_view bytes, bool escape_controls);
std::string DecodeEscaped(Call& call, std::string_view text);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_STRING_ENCODINGS_H_

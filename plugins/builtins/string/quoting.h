// Names and strings as SQL writes them.
#ifndef PLUGINS_BUILTINS_STRING_QUOTING_H_
#define PLUGINS_BUILTINS_STRING_QUOTING_H_

#include <optional>
#include <string>
#include <string_view>

#include "tenon/call.h"

namespace tenon::builtins {

// Quotes a name only if it would otherwise mean something else.
std::string QuoteIdentifier(std::string_view name);

// A string literal, or NULL.
std::string QuoteNullable(std::optional<std::string_view> text);

// The parts of `a."B".c` as a stored text[]. Unless `strict`, anything may follow them.
std::string ParseQualifiedName(Call& call, std::string_view text, bool strict);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_STRING_QUOTING_H_

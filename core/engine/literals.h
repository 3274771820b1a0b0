// Tells which statements differ only in their literals, without parsing them.
#ifndef TENON_CORE_ENGINE_LITERALS_H_
#define TENON_CORE_ENGINE_LITERALS_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/sql/parse/lexer.h"

namespace tenon {

// If `sql` is one SELECT, INSERT, UPDATE or DELETE of moderate size, sets `key` to its text with
// each number or string replaced by a mark of its type, lists those tokens and returns true.
bool SeparateLiterals(std::string_view sql, std::string& key, std::vector<Token>& literals);

// The text from which the value of such a token is read. It may lie in `scratch`.
StatusOr<std::string_view> LiteralText(const Token& literal, bool negated, std::string& scratch);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_LITERALS_H_

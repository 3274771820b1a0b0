#ifndef PLUGINS_BUILTINS_STRING_FIND_H_
#define PLUGINS_BUILTINS_STRING_FIND_H_

#include <cstddef>
#include <string_view>

namespace tenon::builtins {

// As `find`, but in linear time. `from` is at most the size of `text`.
size_t Find(std::string_view text, std::string_view part, size_t from = 0);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_STRING_FIND_H_

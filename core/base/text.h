// Cat, Append and Quoted, which the core shares with plugins: this Abseil's StrCat does not take
// std::string_view.
#ifndef TENON_CORE_BASE_TEXT_H_
#define TENON_CORE_BASE_TEXT_H_

#include "tenon/text.h"  // IWYU pragma: export

#endif  // TENON_CORE_BASE_TEXT_H_

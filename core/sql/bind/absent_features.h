// Names from PostgreSQL that Tenon knows only in order to refuse them. Ask after the look-up has
// failed: a plugin may bring any of them.
#ifndef TENON_CORE_SQL_BIND_ABSENT_FEATURES_H_
#define TENON_CORE_SQL_BIND_ABSENT_FEATURES_H_

#include <string_view>

#include "core/base/status.h"

namespace tenon::binding {

// Each gives 0A000 for such a name, and passes any other.
Status RefuseAbsentType(std::string_view name);
Status RefuseAbsentFunction(std::string_view name);
Status RefuseAbsentCollation(std::string_view name);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_ABSENT_FEATURES_H_

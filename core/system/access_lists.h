#ifndef TENON_CORE_SYSTEM_ACCESS_LISTS_H_
#define TENON_CORE_SYSTEM_ACCESS_LISTS_H_

#include "core/system/system_table.h"

namespace tenon {

// An aclitem[], or NULL while the defaults apply.
Cell AccessList(const CatalogView& catalog, const CatalogObject& object);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_ACCESS_LISTS_H_

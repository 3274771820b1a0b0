// The stored form of an object. README.md describes it.
#ifndef TENON_CORE_CATALOG_ENCODING_H_
#define TENON_CORE_CATALOG_ENCODING_H_

#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/catalog/object.h"

namespace tenon {

std::string EncodeObject(const CatalogObject& object);

// Fails with XX001 if `bytes` are malformed, or have a kind or a field that this build lacks.
StatusOr<Ref<CatalogObject>> DecodeObject(std::string_view bytes);

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_ENCODING_H_

#ifndef TENON_CORE_CATALOG_SIGNATURE_H_
#define TENON_CORE_CATALOG_SIGNATURE_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/catalog/function.h"

namespace tenon {

// Reads a signature, as tenon/abi/functions.h describes it, into the parameters and the result of
// `function`, whose kind is set. `find_type` gives null for an unknown name. Fails with 42P13.
Status ParseSignature(std::string_view text,
                      absl::FunctionRef<const Type*(std::string_view)> find_type,
                      Function& function);

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_SIGNATURE_H_

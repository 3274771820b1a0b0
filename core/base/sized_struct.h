// Reading the ABI's structs that start with their size, from a plugin of any age.
#ifndef TENON_CORE_BASE_SIZED_STRUCT_H_
#define TENON_CORE_BASE_SIZED_STRUCT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

// A larger `size` is taken for garbage.
inline constexpr uint32_t kMaxSizedStructBytes = 4096;

// For a field, a flag or a value that only a later ABI version gives a meaning.
inline SqlError UsesLaterAbi(std::string_view what, std::string_view feature) {
  return SqlError(sqlstate::kFeatureNotSupported, what, " uses ", feature,
                  " that this server does not know");
}

// `given` at the host's size. What an older plugin lacks is zero; what a newer one adds must be.
// `what` names it in errors.
template <typename Sized>
StatusOr<Sized> CopySized(const Sized* given, std::string_view what) {
  const uint32_t size = given == nullptr ? 0 : given->size;
  if (size == 0 || size % alignof(Sized) != 0 || size > kMaxSizedStructBytes) {
    return SqlError(sqlstate::kInvalidObjectDefinition, what, " does not start with its size");
  }
  const auto* bytes = reinterpret_cast<const char*>(given);
  const size_t known = std::min<size_t>(size, sizeof(Sized));
  if (std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; })) {
    return UsesLaterAbi(what, "a field");
  }
  Sized copy{};
  std::memcpy(&copy, given, known);
  copy.size = sizeof(Sized);
  return copy;
}

// 0A000 if `flags` has a bit that is not in `known`. With 0 it checks a reserved field.
inline Status CheckKnownFlags(uint64_t flags, uint64_t known, std::string_view what) {
  if ((flags & ~known) == 0) return OkStatus();
  return UsesLaterAbi(what, known == 0 ? "a field" : "a flag");
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_SIZED_STRUCT_H_

// Errors that many functions raise.
#ifndef PLUGINS_BUILTINS_COMMON_ERRORS_H_
#define PLUGINS_BUILTINS_COMMON_ERRORS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tenon/call.h"

namespace tenon::builtins {

// A type's names in signatures and in messages.
template <typename T>
inline constexpr const char* kTypeName = nullptr;
template <>
inline constexpr const char* kTypeName<int16_t> = "int2";
template <>
inline constexpr const char* kTypeName<int32_t> = "int4";
template <>
inline constexpr const char* kTypeName<int64_t> = "int8";
template <>
inline constexpr const char* kTypeName<float> = "float4";
template <>
inline constexpr const char* kTypeName<double> = "float8";

template <typename T>
inline constexpr const char* kSqlName = nullptr;
template <>
inline constexpr const char* kSqlName<int16_t> = "smallint";
template <>
inline constexpr const char* kSqlName<int32_t> = "integer";
template <>
inline constexpr const char* kSqlName<int64_t> = "bigint";
template <>
inline constexpr const char* kSqlName<float> = "real";
template <>
inline constexpr const char* kSqlName<double> = "double precision";

[[gnu::cold]] Failure BadSyntax(Call& call, std::string_view type, std::string_view text);
[[gnu::cold]] Failure BadBinary(Call& call);
[[gnu::cold]] Failure BadParameter(Call& call, std::string_view message);
[[gnu::cold]] Failure OutOfRange(Call& call, std::string_view type);
[[gnu::cold]] Failure DivisionByZero(Call& call);
[[gnu::cold]] Failure TooLarge(Call& call);

// Fails the call if a result has grown to more than a value may hold.
inline bool CheckSize(Call& call, size_t size) {
  if (size > kMaxValueBytes) TooLarge(call);
  return size <= kMaxValueBytes;
}

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_ERRORS_H_

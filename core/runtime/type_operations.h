// Input, output and key bytes of any type, through the kernels that plugins supply.
#ifndef TENON_CORE_RUNTIME_TYPE_OPERATIONS_H_
#define TENON_CORE_RUNTIME_TYPE_OPERATIONS_H_

#include <memory>
#include <string>
#include <string_view>

#include "core/catalog/type.h"
#include "core/runtime/function_call.h"

namespace tenon {

enum class TypeOperation : uint8_t {
  kInput = TENON_OP_INPUT,  // This and kReceive apply the typmod and a domain's checks, NULL too.
  kOutput = TENON_OP_OUTPUT,
  kReceive = TENON_OP_RECEIVE,
  kSend = TENON_OP_SEND,
  kKey = TENON_OP_KEY,
  kFromKey = TENON_OP_FROM_KEY,
  kHash = TENON_OP_HASH,  // (T, seed int8) -> int8.
};

// 42704 if there is none, as when its plugin is not loaded.
StatusOr<Ref<Type>> RequireType(SessionContext& session, Oid oid);

// The code for a type's values: its own, or that of its base type or of its kind. Null if none.
const TypeBehavior* BehaviorOf(SessionContext& session, const Type& type);

// 42883 if the type lacks the operation. Text for kInput must be valid UTF-8 already.
StatusOr<std::unique_ptr<FunctionCall>> OpenTypeCall(SessionContext& session,
                                                     TypeOperation operation, TypeRef type);
StatusOr<VectorCall> OpenTypeOperation(SessionContext& session, TypeOperation operation,
                                       TypeRef type, uint32_t capacity = kBatchRows);

// The type's kernel alone, without a typmod's or a domain's checks.
StatusOr<std::unique_ptr<FunctionCall>> OpenBareTypeCall(SessionContext& session,
                                                         TypeOperation operation, TypeRef type);

// A call from one array type to another that applies `element` to each element.
std::unique_ptr<FunctionCall> ForEachElement(std::unique_ptr<FunctionCall> element, TypeRef from,
                                             TypeRef to);

// Fits values of a base type or an array type to `type.typmod`.
StatusOr<std::unique_ptr<FunctionCall>> OpenTypmodCall(SessionContext& session, TypeRef type,
                                                       uint32_t site_flags = 0);

// One value at a time, for when speed does not matter. A NULL has no text and no key.
StatusOr<Value> ParseValue(SessionContext& session, TypeRef type, std::string_view text);
StatusOr<std::string> FormatValue(SessionContext& session, TypeRef type, const Value& value);
StatusOr<std::string> KeyOf(SessionContext& session, TypeRef type, const Value& value);

struct KeyTraits {
  bool has_key = false;        // It can be sorted, grouped and indexed: its elements or fields too.
  bool bitwise_equal = false;  // Equal values have the same stored form.
  bool bitwise_equal_in_typmod = false;  // Those of one typmod have.
  bool lossless = false;                 // kFromKey works, and so does `key_length`.
  size_t (*key_length)(const char* bytes, size_t available) = nullptr;
  std::string family;  // Keys of one family compare with each other.
};
KeyTraits KeyTraitsOf(SessionContext& session, Oid type);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_TYPE_OPERATIONS_H_

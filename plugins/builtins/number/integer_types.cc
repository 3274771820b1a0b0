// int2, int4 and int8: their I/O, order and casts among themselves.
#include <array>
#include <charconv>
#include <limits>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/number/integer_codec.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

template <typename T>
T Input(Call& call, std::string_view text) {
  int64_t value = 0;
  const ParseOutcome outcome =
      ParseInteger(text, std::numeric_limits<T>::min(), std::numeric_limits<T>::max(), value);
  if (outcome == ParseOutcome::kOk) return static_cast<T>(value);
  if (outcome == ParseOutcome::kBadSyntax) return BadSyntax(call, kSqlName<T>, text);
  return call.Fail(sqlstate::kNumericValueOutOfRange, "value \"", text,
                   "\" is out of range for type ", kSqlName<T>);
}

template <typename T>
Bytes Output(Call& call, T value) {
  std::array<char, 20> buffer;
  return call.Copy({buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr});
}

template <typename T>
Bytes Key(T value) {
  return IntegerKey(value);
}

template <typename T>
T FromKey(BytesRef key) {
  return static_cast<T>(IntegerFromKey(key));
}

template <typename From, typename To>
To Widen(From value) {
  return value;
}

template <typename From, typename To>
To Narrow(Call& call, From value) {
  if (value != static_cast<To>(value)) return OutOfRange(call, kSqlName<To>);
  return static_cast<To>(value);
}

template <typename T>
T FromBytea(Call& call, std::string_view bytes) {
  if (bytes.size() > sizeof(T)) return OutOfRange(call, kSqlName<T>);
  uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<T>(value);
}

template <typename T>
void AddType(Registrar& registrar, Oid oid, Oid array_oid) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = kTypeName<T>,
                           .sql_name = kSqlName<T>,
                           .oid = oid,
                           .array_oid = array_oid,
                           .width = sizeof(T),
                           .category = 'N',
                           .input = Kernel<Input<T>>,
                           .output = Kernel<Output<T>>,
                           .receive = Kernel<ReceiveFixed<T>>,
                           .send = Kernel<SendFixed<T>>,
                           .key = Kernel<Key<T>>,
                           .from_key = Kernel<FromKey<T>>,
                           .key_length = IntegerKeyLength,
                           .key_family = "integer",
                           .hash = Kernel<hash::Integer<T>>});
  AddComparisons<NaturalOrdering<T>>(registrar, kTypeName<T>, kTypeName<T>);
  AddMinMax<NaturalOrdering<T>, true>(registrar, kTypeName<T>);
  AddCast(registrar, kTypeName<T>, "bytea", kExplicitCast | kNeverFails, Kernel<SendFixed<T>>);
  AddCast(registrar, "bytea", kTypeName<T>, kExplicitCast, Kernel<FromBytea<T>>);
  registrar.Add(ScalarRow{Cat(kTypeName<T>, "send").c_str(),
                          Cat('(', kTypeName<T>, ") -> bytea").c_str(), kNeverFails,
                          Kernel<SendFixed<T>>});
}

template <typename Small, typename Large>
void AddPair(Registrar& registrar) {
  const char* small = kTypeName<Small>;
  const char* large = kTypeName<Large>;
  AddComparisons<NaturalOrdering<Small, Large>>(registrar, small, large);
  AddComparisons<NaturalOrdering<Large, Small>>(registrar, large, small);
  AddCast(registrar, small, large, kImplicitCast | kNeverFails, Kernel<Widen<Small, Large>>);
  AddCast(registrar, large, small, kAssignmentCast, Kernel<Narrow<Large, Small>>);
}

}  // namespace

void RegisterIntegerTypes(Registrar& registrar) {
  AddType<int16_t>(registrar, TENON_OID_INT2, 1005);
  AddType<int32_t>(registrar, TENON_OID_INT4, 1007);
  AddType<int64_t>(registrar, TENON_OID_INT8, 1016);
  AddPair<int16_t, int32_t>(registrar);
  AddPair<int16_t, int64_t>(registrar);
  AddPair<int32_t, int64_t>(registrar);
}

}  // namespace tenon::builtins

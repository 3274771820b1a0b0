#include "core/system/catalog_types.h"

#include <charconv>

#include "absl/strings/str_split.h"
#include "core/system/system_table.h"
#include "tenon/array.h"

namespace tenon {
namespace {

Bytes SendOid(Oid oid) {
  const uint32_t big_endian = __builtin_bswap32(oid);
  return MakeBytes({reinterpret_cast<const char*>(&big_endian), sizeof big_endian});
}

Oid ReceiveOid(Call& call, std::string_view bytes) {
  if (bytes.size() == sizeof(Oid)) return __builtin_bswap32(Load<uint32_t>(bytes.data()));
  return call.Fail(sqlstate::kInvalidBinaryRepresentation, "incorrect binary data format");
}

size_t OidKeyLength(const char*, size_t available) {
  return available >= sizeof(Oid) ? sizeof(Oid) : 0;
}

template <typename T>
T ParseNumber(Call& call, std::string_view text) {
  T number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && stop == text.data() + text.size()) return number;
  return call.Fail(sqlstate::kInvalidTextRepresentation, "invalid number: \"", text, "\"");
}

std::string FormatNumber(uint32_t number) { return std::to_string(number); }

Bytes Same(BytesRef value) { return value; }
std::string TextKey(std::string_view text) { return Cat(text, '\0'); }

// The numbers of int2vector and oidvector stand between spaces. They are stored as an array.
template <typename T>
std::string VectorInput(Call& call, std::string_view text) {
  ArrayBuilder array(sizeof(T) == sizeof(Oid) ? TENON_OID_OID : TENON_OID_INT2, sizeof(T));
  for (const absl::string_view item :
       absl::StrSplit(absl::string_view(text.data(), text.size()), ' ', absl::SkipEmpty())) {
    array.AddFixed(ParseNumber<T>(call, {item.data(), item.size()}));
    if (call.failed()) return {};
  }
  return array.Finish(ArrayShape::List(array.size(), 0));
}

template <typename T>
std::string VectorOutput(std::string_view stored) {
  const ArrayView array(stored);
  std::string text;
  for (uint32_t i = 0; i < array.size(); ++i) Append(text, i > 0 ? " " : "", array.At<T>(i));
  return text;
}

template <typename T>
std::string VectorKey(std::string_view stored) {
  const ArrayView array(stored);
  std::string key;
  for (uint32_t i = 0; i < array.size(); ++i) {
    const Bytes element = SendOid(static_cast<Oid>(array.At<T>(i) - std::numeric_limits<T>::min()));
    Append(key, '\1', View(element));
  }
  return key + '\0';
}

template <typename T>
tenon_type VectorType(const char* name, Oid oid, Oid array_oid) {
  return {.name = name,
          .oid = oid,
          .array_oid = array_oid,
          .category = 'A',
          .input = Kernel<VectorInput<T>>,
          .output = Kernel<VectorOutput<T>>,
          .key = Kernel<VectorKey<T>>};
}

tenon_type TextualType(const char* name, Oid oid, Oid array_oid, char category) {
  return {.flags = TENON_TYPE_BITWISE_EQUAL,
          .name = name,
          .oid = oid,
          .array_oid = array_oid,
          .category = category,
          .input = Kernel<Same>,
          .output = Kernel<Same>,
          .key = Kernel<TextKey>};
}

constexpr ScalarRow kCasts[] = {
    {"", "(int2vector) -> int2[]", kImplicitCast | kNeverFails, {}},
    {"", "(oidvector) -> oid[]", kImplicitCast | kNeverFails, {}},
    {"", "(pg_node_tree) -> text", kImplicitCast | kNeverFails, {}},
};

}  // namespace

tenon_type LikeOid(const char* name, Oid oid, Oid array_oid) {
  return {.flags = TENON_TYPE_BITWISE_EQUAL,
          .name = name,
          .oid = oid,
          .array_oid = array_oid,
          .width = sizeof(Oid),
          .category = 'N',
          .input = Kernel<ParseNumber<uint32_t>>,
          .output = Kernel<FormatNumber>,
          .receive = Kernel<ReceiveOid>,
          .send = Kernel<SendOid>,
          .key = Kernel<SendOid>,
          .from_key = Kernel<ReceiveOid>,
          .key_length = OidKeyLength,
          .key_family = "oid"};
}

void RegisterCatalogTypes(Registrar& registrar) {
  registrar.Add(LikeOid("xid", 28, 1011));
  registrar.Add(VectorType<int16_t>("int2vector", 22, 1006));
  registrar.Add(VectorType<Oid>("oidvector", 30, 1013));
  registrar.Add(TextualType("aclitem", kAclItemOid, 1034, 'U'));
  // It holds an expression's stored text.
  registrar.Add(TextualType("pg_node_tree", 194, kNoOid, 'Z'));
  registrar.Add(kCasts);
}

}  // namespace tenon

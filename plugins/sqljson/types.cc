// The types json and jsonb, their order and their casts.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "plugins/lib/hash/value_hash.h"
#include "plugins/sqljson/document/simd_parser.h"
#include "plugins/sqljson/support.h"

namespace tenon::sqljson {
namespace {

constexpr std::string_view kBinaryVersion = "\1";

class Codec {
 public:
  Bytes ReadJson(Call& call, BytesRef text) {
    CheckParsed(call, parser_.Check(View(text)), View(text));
    return text;
  }
  Bytes ReadJsonb(Call& call, std::string_view text) {
    return CheckParsed(call, parser_.Build(text, builder_), text) ? Finish(call, builder_)
                                                                  : Bytes{};
  }
  Bytes WriteJsonb(Call& call, std::string_view stored) {
    return call.Copy(Json(stored).Text(buffer_));
  }
  Bytes Pretty(Call& call, std::string_view stored) {
    buffer_.clear();
    PrintIndented(buffer_, Json(stored));
    return call.Copy(buffer_);
  }

  Bytes ReceiveJson(Call& call, BytesRef bytes) {
    return IsText(call, View(bytes)) ? ReadJson(call, bytes) : Bytes{};
  }
  Bytes ReceiveJsonb(Call& call, std::string_view bytes) {
    if (!bytes.starts_with(kBinaryVersion))
      return call.Fail(sqlstate::kInvalidBinaryRepresentation, "unsupported jsonb version number");
    return IsText(call, bytes.substr(1)) ? ReadJsonb(call, bytes.substr(1)) : Bytes{};
  }
  Bytes SendJsonb(Call& call, std::string_view stored) {
    Print(buffer_ = kBinaryVersion, Json(stored));
    return call.Copy(buffer_);
  }

 private:
  bool IsText(Call& call, std::string_view bytes) {
    return (text_.is_open() || text_.OpenOperation(call, TENON_OP_RECEIVE, TENON_OID_TEXT)) &&
           text_.Apply(call, bytes);
  }

  SimdParser parser_;
  Builder builder_;
  std::string buffer_;
  Callee text_;
};

Bytes Same(BytesRef value) { return value; }

class Order {
 public:
  Bytes Key(Call& call, std::string_view stored) { return call.Copy(KeyOf(left_, stored)); }
  int32_t Compare(std::string_view a, std::string_view b) {
    return a == b ? 0 : std::clamp(KeyOf(left_, a).compare(KeyOf(right_, b)), -1, 1);
  }
  template <typename Test>
  bool Holds(std::string_view a, std::string_view b) {
    return Test()(Compare(a, b), 0);
  }

 private:
  static const std::string& KeyOf(std::string& key, std::string_view stored) {
    key.clear();
    AppendKey(key, Json(stored));
    return key;
  }

  std::string left_;
  std::string right_;
};

// PostgreSQL's hash of a document, which takes in its parts in the order of their text.
class DocumentHash {
 public:
  explicit DocumentHash(uint64_t seed) : seed_(seed) {}

  uint64_t Of(Json root) {
    if (IsContainer(root.kind()) && root.size() == 0) return seed_;
    if (!IsContainer(root.kind())) hash_ = kArrayMark;
    Add(root);
    return hash_;
  }

 private:
  static constexpr uint64_t kArrayMark = 0x4000000040000000;
  static constexpr uint64_t kObjectMark = 0x2000000020000000;

  void Add(Json json) {
    if (!IsContainer(json.kind())) return AddScalar(OfScalar(json));
    hash_ ^= json.is(Kind::kArray) ? kArrayMark : kObjectMark;
    for (Json::Cursor member(json); member.Next();) {
      if (json.is(Kind::kObject)) AddScalar(hash::OfBytes(member.key(), seed_));
      Add(member.value());
    }
  }

  uint64_t OfScalar(Json json) const {
    if (json.is(Kind::kString)) return hash::OfBytes(json.string(), seed_);
    if (json.is(Kind::kNumber)) return hash::OfDecimal(json.number(), seed_);
    if (json.is(Kind::kNull)) return seed_ + 1;
    if (seed_ == 0) return json.is(Kind::kTrue) ? 2 : 4;
    return hash::OfWord(json.is(Kind::kTrue) ? 1 : 0, seed_);
  }

  // Each half is rotated by itself.
  void AddScalar(uint64_t scalar) {
    const uint64_t high = std::rotl(static_cast<uint32_t>(hash_ >> 32), 1);
    hash_ = (high << 32 | std::rotl(static_cast<uint32_t>(hash_), 1)) ^ scalar;
  }

  const uint64_t seed_;
  uint64_t hash_ = 0;
};

uint64_t Hash(std::string_view stored, uint64_t seed) {
  return DocumentHash(seed).Of(Json(stored));
}

// False if the cast's result is NULL or an error.
bool Castable(Call& call, Json json, bool fits, std::string_view target) {
  if (json.is(Kind::kNull)) {
    call.Null();
  } else if (!fits) {
    call.Fail(sqlstate::kInvalidParameterValue, "cannot cast jsonb ", KindName(json.kind()),
              " to type ", target);
  }
  return fits;
}

bool ToBool(Call& call, std::string_view stored) {
  const Json json(stored);
  return Castable(call, json, IsBoolean(json.kind()), "boolean") && json.is(Kind::kTrue);
}

Bytes ToNumeric(Call& call, std::string_view stored) {
  const Json json(stored);
  return Castable(call, json, json.is(Kind::kNumber), "numeric") ? json.stored_number() : Bytes{};
}

template <typename T>
T ToNumber(Call& call, std::string_view stored) {
  constexpr std::string_view kName = std::is_integral_v<T> ? (sizeof(T) == 2   ? "smallint"
                                                              : sizeof(T) == 4 ? "integer"
                                                                               : "bigint")
                                     : sizeof(T) == 4      ? "real"
                                                           : "double precision";
  const Json json(stored);
  if (!Castable(call, json, json.is(Kind::kNumber), kName)) return 0;
  if constexpr (std::is_integral_v<T>) {
    if (const auto value = json.number().ToInt64(); value && std::in_range<T>(*value))
      return static_cast<T>(*value);
  } else if constexpr (std::is_same_v<T, float>) {
    if (const auto value = json.number().ToFloat()) return *value;
  } else {
    if (const auto value = json.number().ToDouble()) return *value;
  }
  return call.Fail(sqlstate::kNumericValueOutOfRange, kName, " out of range");
}

constexpr char kComparison[] = "(jsonb, jsonb) -> bool";

constexpr ScalarRow kFunctions[] = {
    {"=", kComparison, kKeyOrder, Kernel<&Order::Holds<std::equal_to<>>>},
    {"<>", kComparison, kKeyOrder, Kernel<&Order::Holds<std::not_equal_to<>>>},
    {"<", kComparison, kKeyOrder, Kernel<&Order::Holds<std::less<>>>},
    {"<=", kComparison, kKeyOrder, Kernel<&Order::Holds<std::less_equal<>>>},
    {">", kComparison, kKeyOrder, Kernel<&Order::Holds<std::greater<>>>},
    {">=", kComparison, kKeyOrder, Kernel<&Order::Holds<std::greater_equal<>>>},
    {"jsonb_cmp", "(jsonb, jsonb) -> int4", kNeverFails, Kernel<&Order::Compare>},
    {"jsonb_pretty", "(jsonb) -> text", kImmutable, Kernel<&Codec::Pretty>},
    {"jsonb", "(json) -> jsonb", kAssignmentCast, Kernel<&Codec::ReadJsonb>},
    {"json", "(jsonb) -> json", kAssignmentCast, Kernel<&Codec::WriteJsonb>},
    {"bool", "(jsonb) -> bool", kExplicitCast, Kernel<ToBool>},
    {"numeric", "(jsonb) -> numeric", kExplicitCast, Kernel<ToNumeric>},
    {"int2", "(jsonb) -> int2", kExplicitCast, Kernel<ToNumber<int16_t>>},
    {"int4", "(jsonb) -> int4", kExplicitCast, Kernel<ToNumber<int32_t>>},
    {"int8", "(jsonb) -> int8", kExplicitCast, Kernel<ToNumber<int64_t>>},
    {"float4", "(jsonb) -> float4", kExplicitCast, Kernel<ToNumber<float>>},
    {"float8", "(jsonb) -> float8", kExplicitCast, Kernel<ToNumber<double>>},
};

}  // namespace

void RegisterTypes(Registrar& registrar) {
  registrar.Add(tenon_type{.name = "json",
                           .oid = kJsonOid,
                           .array_oid = 199,
                           .width = kVariableWidth,
                           .input = Kernel<&Codec::ReadJson>,
                           .output = Kernel<Same>,
                           .receive = Kernel<&Codec::ReceiveJson>,
                           .send = Kernel<Same>});
  registrar.Add(tenon_type{.name = "jsonb",
                           .oid = kJsonbOid,
                           .array_oid = 3807,
                           .width = kVariableWidth,
                           .input = Kernel<&Codec::ReadJsonb>,
                           .output = Kernel<&Codec::WriteJsonb>,
                           .receive = Kernel<&Codec::ReceiveJsonb>,
                           .send = Kernel<&Codec::SendJsonb>,
                           .key = Kernel<&Order::Key>,
                           .hash = Kernel<Hash>});
  registrar.Add(kFunctions);
}

}  // namespace tenon::sqljson

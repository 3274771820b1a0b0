// text, varchar, char(n), name, "char" and unknown: I/O, typmods, order and casts.
#include <cstdio>
#include <cstring>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

constexpr size_t kMaxNameBytes = 63;
constexpr int32_t kMaxDeclaredLength = 10 * 1024 * 1024;
constexpr int32_t kTypmodBias = 4;  // Clients expect it.

Bytes ReceiveText(Call& call, BytesRef bytes) {
  CheckText(call, View(bytes));
  return bytes;
}

Bytes ToName(std::string_view text) { return MakeBytes(ClipToBytes(text, kMaxNameBytes)); }

Bytes ReceiveName(Call& call, BytesRef bytes) {
  if (bytes.small.size > kMaxNameBytes)
    return call.Fail(sqlstate::kNameTooLong, "identifier too long");
  return ReceiveText(call, bytes);
}

// The text and a NUL, which a short value's padding already holds.
Bytes TextKey(Call& call, BytesRef text) {
  if (text.small.size >= kInlineBytes) return Joined(call, {View(text), {"\0", 1}});
  Bytes key = text;
  ++key.small.size;
  return key;
}

Bytes TextFromKey(std::string_view key) { return MakeBytes(key.substr(0, key.size() - 1)); }

size_t TextKeyLength(const char* bytes, size_t available) {
  return std::string_view(bytes, available).find('\0') + 1;
}

Bytes Unpadded(BytesRef value) {
  const std::string_view text = View(value);
  return text.ends_with(' ') ? MakeBytes(WithoutPadding(text)) : value;
}

Bytes PaddedKey(Call& call, BytesRef value) { return TextKey(call, Unpadded(value)); }

uint64_t PaddedHash(std::string_view text, uint64_t seed) {
  return hash::OfBytes(WithoutPadding(text), seed);
}

Bytes PaddedToName(std::string_view text) {
  return MakeBytes(WithoutPadding(ClipToBytes(text, kMaxNameBytes)));
}

struct PaddedOrdering {
  using Left = BytesRef;
  using Right = BytesRef;
  static std::weak_ordering Order(BytesRef a, BytesRef b) {
    return WithoutPadding(View(a)).compare(WithoutPadding(View(b))) <=> 0;
  }
  static bool Equal(BytesRef a, BytesRef b) {
    // Without the bit that tells a space from a short value's zeros, the first bytes must agree.
    if (((Load<uint32_t>(a.small.data) ^ Load<uint32_t>(b.small.data)) & 0xDFDFDFDF) != 0)
      return false;
    if (a.small.size == b.small.size) return SameBytes(a, b);
    const bool a_is_longer = a.small.size > b.small.size;
    const std::string_view longer = View(a_is_longer ? a : b);
    const std::string_view shorter = View(a_is_longer ? b : a);
    return longer.starts_with(shorter) &&
           longer.find_first_not_of(' ', shorter.size()) == std::string_view::npos;
  }
};

// char(n) if `kPadded`, else varchar(n).
template <bool kPadded>
class LengthLimit {
 public:
  static constexpr const char* kSqlName = kPadded ? "character" : "character varying";

  explicit LengthLimit(Call& call)
      : length_(call.site().result_typmod - kTypmodBias),
        truncates_((call.site().flags & TENON_SITE_EXPLICIT_CAST) != 0) {}

  static tenon_status Parse(tenon_session* session, const int32_t* numbers, uint32_t count,
                            int32_t* typmod) {
    if (count != 1)
      return Raise(session, sqlstate::kInvalidParameterValue, "invalid type modifier");
    if (numbers[0] < 1 || numbers[0] > kMaxDeclaredLength) {
      return Raise(session, sqlstate::kInvalidParameterValue,
                   Cat("length for type ", kPadded ? "char" : "varchar",
                       numbers[0] < 1 ? " must be at least 1" : " cannot exceed 10485760"));
    }
    *typmod = numbers[0] + kTypmodBias;
    return TENON_OK;
  }

  static void Format(int32_t typmod, char* out, size_t capacity) {
    std::snprintf(out, capacity, "%s(%d)", kSqlName, typmod - kTypmodBias);
  }

  Bytes Apply(Call& call, std::string_view text) const {
    const size_t end = CharacterOffset(text, length_);
    if (!truncates_ && text.find_first_not_of(' ', end) != std::string_view::npos) {
      return call.Fail(sqlstate::kStringDataRightTruncation, "value too long for type ", kSqlName,
                       '(', length_, ')');
    }
    text = text.substr(0, end);
    const size_t padding = kPadded ? length_ - CharacterCount(text) : 0;
    if (padding == 0) return MakeBytes(text);
    return BuildBytes(call, end + padding,
                      [&](char* out) { std::memset(out + text.copy(out, end), ' ', padding); });
  }

 private:
  int32_t length_;
  bool truncates_;
};

// "char" is one byte, shown in octal if it is not ASCII.
uint8_t ByteInput(std::string_view text) {
  if (text.size() == 4 && text[0] == '\\' &&
      text.find_first_not_of("01234567", 1) == std::string_view::npos) {
    return static_cast<uint8_t>((text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0'));
  }
  return text.empty() ? 0 : text[0];
}

std::string ByteOutput(uint8_t byte) {
  if (byte >= 0x80) return Cat('\\', byte >> 6, byte >> 3 & 7, byte & 7);
  return byte == 0 ? std::string() : std::string(1, static_cast<char>(byte));
}

int32_t ByteToInt4(int8_t byte) {
  return byte;
}  // NOLINT(bugprone-signed-char-misuse): SQL's is signed.

int8_t ByteFromInt4(Call& call, int32_t value) {
  if (value < INT8_MIN || value > INT8_MAX) return OutOfRange(call, "\"char\"");
  return static_cast<int8_t>(value);
}

constexpr tenon_type TextType(const char* name, Oid oid, Oid array_oid) {
  return {.flags = TENON_TYPE_BITWISE_EQUAL | TENON_TYPE_COLLATABLE,
          .name = name,
          .oid = oid,
          .array_oid = array_oid,
          .width = kVariableWidth,
          .category = 'S',
          .input = Kernel<Unchanged>,
          .output = Kernel<Unchanged>,
          .receive = Kernel<ReceiveText>,
          .send = Kernel<Unchanged>,
          .key = Kernel<TextKey>,
          .from_key = Kernel<TextFromKey>,
          .key_length = TextKeyLength,
          .key_family = "text",
          .hash = Kernel<hash::OfBytes>};
}

template <bool kPadded>
tenon_type WithLengthLimit(tenon_type type) {
  using Limit = LengthLimit<kPadded>;
  type.sql_name = Limit::kSqlName;
  type.parse_typmod = Limit::Parse;
  type.format_typmod = Limit::Format;
  type.apply_typmod = Kernel<&Limit::Apply>;
  return type;
}

void AddTypes(Registrar& registrar) {
  tenon_type text = TextType("text", TENON_OID_TEXT, 1009);
  text.flags |= TENON_TYPE_PREFERRED;
  registrar.Add(text);

  registrar.Add(WithLengthLimit<false>(TextType("varchar", 1043, 1015)));

  tenon_type padded = WithLengthLimit<true>(TextType("bpchar", 1042, 1014));
  padded.flags = TENON_TYPE_COLLATABLE | TENON_TYPE_BITWISE_EQUAL_IN_TYPMOD;
  padded.key = Kernel<PaddedKey>;
  padded.hash = Kernel<PaddedHash>;
  padded.from_key = {};
  padded.key_length = nullptr;
  padded.key_family = nullptr;
  registrar.Add(padded);

  tenon_type name = TextType("name", TENON_OID_NAME, 1003);
  name.client_length = kMaxNameBytes + 1;
  name.input = Kernel<ToName>;
  name.receive = Kernel<ReceiveName>;
  registrar.Add(name);

  tenon_type unknown = TextType("unknown", TENON_OID_UNKNOWN, 0);
  unknown.flags = TENON_TYPE_BITWISE_EQUAL;
  unknown.category = 'X';
  unknown.client_length = -2;
  registrar.Add(unknown);

  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "char",
                           .sql_name = "\"char\"",
                           .oid = TENON_OID_CHAR,
                           .array_oid = 1002,
                           .width = 1,
                           .category = 'Z',
                           .input = Kernel<ByteInput>,
                           .output = Kernel<ByteOutput>,
                           .receive = Kernel<ReceiveFixed<uint8_t>>,
                           .send = Kernel<SendFixed<uint8_t>>,
                           .key = Kernel<SendFixed<uint8_t>>,
                           .from_key = Kernel<ReceiveFixed<uint8_t>>,
                           .key_length = FixedKeyLength<1>,
                           .hash = Kernel<hash::Integer<int8_t>>});
}

void AddCasts(Registrar& registrar) {
  constexpr uint32_t kImplicit = kImplicitCast | kNeverFails;
  constexpr uint32_t kAssignment = kAssignmentCast | kNeverFails;
  AddCast(registrar, "text", "varchar", kImplicit);
  AddCast(registrar, "varchar", "text", kImplicit);
  AddCast(registrar, "text", "bpchar", kImplicit);
  AddCast(registrar, "varchar", "bpchar", kImplicit);
  AddCast(registrar, "bpchar", "text", kImplicit, Kernel<Unpadded>);
  AddCast(registrar, "bpchar", "varchar", kImplicit, Kernel<Unpadded>);
  AddCast(registrar, "text", "name", kImplicit, Kernel<ToName>);
  AddCast(registrar, "varchar", "name", kImplicit, Kernel<ToName>);
  AddCast(registrar, "bpchar", "name", kImplicit, Kernel<PaddedToName>);
  for (const char* type : {"text", "varchar", "bpchar"}) {
    const uint32_t context = std::string_view(type) == "text" ? kImplicit : kAssignment;
    AddCast(registrar, "name", type, context);
    AddCast(registrar, "char", type, context, Kernel<ByteOutput>);
    AddCast(registrar, type, "char", kAssignment, Kernel<ByteInput>);
  }
  AddCast(registrar, "char", "int4", kExplicitCast | kNeverFails, Kernel<ByteToInt4>);
  AddCast(registrar, "int4", "char", kExplicitCast, Kernel<ByteFromInt4>);
}

}  // namespace

void RegisterTextTypes(Registrar& registrar) {
  AddTypes(registrar);
  AddCasts(registrar);
  for (const char* left : {"text", "name"}) {
    for (const char* right : {"text", "name"})
      AddComparisons<BytewiseOrdering>(registrar, left, right);
  }
  AddComparisons<PaddedOrdering>(registrar, "bpchar", "bpchar");
  AddComparisons<NaturalOrdering<uint8_t>>(registrar, "char", "char");
  AddMinMax<BytewiseOrdering, true>(registrar, "text");
  AddMinMax<PaddedOrdering, true>(registrar, "bpchar");

  using Bytewise = Comparisons<BytewiseOrdering>;
  using Padded = Comparisons<PaddedOrdering>;
  static constexpr ScalarRow kPatternOrder[] = {
      {"~<~", "(text, text) -> bool", kNeverFails, Kernel<Bytewise::Less>},
      {"~<=~", "(text, text) -> bool", kNeverFails, Kernel<Bytewise::AtMost>},
      {"~>~", "(text, text) -> bool", kNeverFails, Kernel<Bytewise::Greater>},
      {"~>=~", "(text, text) -> bool", kNeverFails, Kernel<Bytewise::AtLeast>},
      {"~<~", "(bpchar, bpchar) -> bool", kNeverFails, Kernel<Padded::Less>},
      {"~<=~", "(bpchar, bpchar) -> bool", kNeverFails, Kernel<Padded::AtMost>},
      {"~>~", "(bpchar, bpchar) -> bool", kNeverFails, Kernel<Padded::Greater>},
      {"~>=~", "(bpchar, bpchar) -> bool", kNeverFails, Kernel<Padded::AtLeast>},
  };
  registrar.Add(kPatternOrder);
}

}  // namespace tenon::builtins

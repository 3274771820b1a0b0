// bytea and its functions.
#include <bit>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/setting.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/string/encodings.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

using Octets = Sequence<Unit::kByte>;

std::string Input(Call& call, std::string_view text) {
  return text.starts_with("\\x") ? DecodeHex(call, text.substr(2)) : DecodeEscaped(call, text);
}

class Printer {
 public:
  Bytes Output(Call& call, std::string_view bytes) {
    if (escaped_.Get(call)) return call.Copy(EncodeEscaped(bytes, true));
    return BuildBytes(call, 2 + 2 * bytes.size(), [&](char* out) {
      out[0] = '\\';
      out[1] = 'x';
      WriteHex(bytes, out + 2);
    });
  }

 private:
  CachedSetting<bool> escaped_{"bytea_output",
                               [](std::string_view text) { return text == "escape"; }};
};

// In a key a zero byte is followed by 1, and two zeros end it.
constexpr std::string_view kKeyEnd{"\0\0", 2};

Bytes Key(Call& call, std::string_view bytes) {
  const size_t zeros = std::count(bytes.begin(), bytes.end(), '\0');
  return BuildBytes(call, bytes.size() + zeros + kKeyEnd.size(), [&](char* out) {
    for (const char byte : bytes) {
      *out++ = byte;
      if (byte == 0) *out++ = 1;
    }
    kKeyEnd.copy(out, kKeyEnd.size());
  });
}

std::string FromKey(std::string_view key) {
  std::string bytes;
  for (size_t i = 0; i + kKeyEnd.size() < key.size(); i += key[i] == 0 ? 2 : 1) bytes += key[i];
  return bytes;
}

size_t KeyLength(const char* bytes, size_t available) {
  const size_t end = std::string_view(bytes, available).find(kKeyEnd);
  return end == std::string_view::npos ? 0 : end + kKeyEnd.size();
}

bool CheckIndex(Call& call, int64_t index, int64_t count) {
  if (index >= 0 && index < count) return true;
  return call.Fail(sqlstate::kArraySubscriptError, "index ", index, " out of valid range, 0..",
                   count - 1);
}

int32_t GetByte(Call& call, std::string_view bytes, int32_t index) {
  return CheckIndex(call, index, std::ssize(bytes)) ? static_cast<uint8_t>(bytes[index]) : 0;
}

int32_t GetBit(Call& call, std::string_view bytes, int64_t index) {
  return CheckIndex(call, index, 8 * std::ssize(bytes)) ? bytes[index / 8] >> (index % 8) & 1 : 0;
}

std::string SetByte(Call& call, std::string_view bytes, int32_t index, int32_t value) {
  std::string out(bytes);
  if (CheckIndex(call, index, std::ssize(bytes))) out[index] = static_cast<char>(value);
  return out;
}

std::string SetBit(Call& call, std::string_view bytes, int64_t index, int32_t bit) {
  if (!CheckIndex(call, index, 8 * std::ssize(bytes))) return {};
  if (bit != 0 && bit != 1) return BadParameter(call, "new bit must be 0 or 1");
  const int64_t shift = index % 8;
  return SetByte(call, bytes, static_cast<int32_t>(index / 8),
                 (bytes[index / 8] & ~(1 << shift)) | bit << shift);
}

int64_t BitCount(std::string_view bytes) {
  int64_t count = 0;
  for (const char byte : bytes) count += std::popcount(static_cast<uint8_t>(byte));
  return count;
}

constexpr char kCombine[] = "(bytea, bytea) -> bytea";

constexpr ScalarRow kFunctions[] = {
    {"||", kCombine, kImmutable, Kernel<Concatenate>},
    {"length", "(bytea) -> int4", kNeverFails, Kernel<OctetLength>},
    {"octet_length", "(bytea) -> int4", kNeverFails, Kernel<OctetLength>},
    {"bit_length", "(bytea) -> int4", kImmutable, Kernel<BitLength>},
    {"bit_count", "(bytea) -> int8", kNeverFails, Kernel<BitCount>},
    {"substr", "(bytea, int4) -> bytea", kNeverFails, Kernel<Octets::Suffix>},
    {"substr", "(bytea, int4, int4) -> bytea", kImmutable, Kernel<Octets::Substring>},
    {"substring", "(bytea, int4) -> bytea", kNeverFails, Kernel<Octets::Suffix>},
    {"substring", "(bytea, int4, int4) -> bytea", kImmutable, Kernel<Octets::Substring>},
    {"position", "(bytea, bytea) -> int4", kNeverFails, Kernel<Octets::Position>},
    {"overlay", "(bytea, bytea, int4) -> bytea", kImmutable, Kernel<Octets::Overlay>},
    {"overlay", "(bytea, bytea, int4, int4) -> bytea", kImmutable, Kernel<Octets::OverlayFor>},
    {"reverse", "(bytea) -> bytea", kNeverFails, Kernel<Octets::Reverse>},
    {"btrim", kCombine, kNeverFails, Kernel<Octets::Trim<true, true>>},
    {"ltrim", kCombine, kNeverFails, Kernel<Octets::Trim<true, false>>},
    {"rtrim", kCombine, kNeverFails, Kernel<Octets::Trim<false, true>>},
    {"get_byte", "(bytea, int4) -> int4", kImmutable, Kernel<GetByte>},
    {"get_bit", "(bytea, int8) -> int4", kImmutable, Kernel<GetBit>},
    {"set_byte", "(bytea, int4, int4) -> bytea", kImmutable, Kernel<SetByte>},
    {"set_bit", "(bytea, int8, int4) -> bytea", kImmutable, Kernel<SetBit>},
};

}  // namespace

void RegisterBytea(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "bytea",
                           .oid = TENON_OID_BYTEA,
                           .array_oid = 1001,
                           .width = kVariableWidth,
                           .input = Kernel<Input>,
                           .output = Kernel<&Printer::Output>,
                           .receive = Kernel<Unchanged>,
                           .send = Kernel<Unchanged>,
                           .key = Kernel<Key>,
                           .from_key = Kernel<FromKey>,
                           .key_length = KeyLength,
                           .hash = Kernel<hash::OfBytes>});
  AddComparisons<BytewiseOrdering>(registrar, "bytea", "bytea");
  AddMinMax<BytewiseOrdering, true>(registrar, "bytea");
  registrar.Add(kFunctions);
  registrar.Add(
      AggregateRow{"string_agg", kCombine, kTakesNulls, Aggregate<&JoinedStrings::Finish>});
}

}  // namespace tenon::builtins

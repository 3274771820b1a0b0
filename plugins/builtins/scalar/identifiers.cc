// oid and tid, which name objects and rows.
#include <cstdlib>
#include <string>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/number/integer_codec.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

// Read as C does, so a leading 0 means octal. A negative number gives the OID with the same bits.
Oid OidInput(Call& call, std::string_view text) {
  const std::string digits(TrimSpaces(text));
  char* end = nullptr;
  const int64_t value = std::strtoll(digits.c_str(), &end, 0);
  if (digits.empty() || *end != '\0') return BadSyntax(call, "oid", text);
  if (value >= INT32_MIN && value <= UINT32_MAX) return static_cast<Oid>(value);
  return call.Fail(sqlstate::kNumericValueOutOfRange, "value \"", text,
                   "\" is out of range for type oid");
}

std::string OidOutput(Oid oid) { return Cat(oid); }
Oid OidFromInt2(int16_t value) { return static_cast<Oid>(value); }
int64_t OidToInt8(Oid oid) { return oid; }

Oid OidFromInt8(Call& call, int64_t value) {
  if (value < 0 || value > UINT32_MAX) return OutOfRange(call, "OID");
  return static_cast<Oid>(value);
}

constexpr size_t kTidWireBytes = 6;

uint64_t TidInput(Call& call, std::string_view text) {
  std::string_view inside = TrimSpaces(text);
  const bool enclosed = Consume(inside, '(') && inside.ends_with(')');
  const size_t comma = inside.find(',');
  int64_t page = 0;
  int64_t slot = 0;
  if (!enclosed || comma == std::string_view::npos ||
      ParseInteger(inside.substr(0, comma), 0, UINT32_MAX, page) != ParseOutcome::kOk ||
      ParseInteger(inside.substr(comma + 1, inside.size() - comma - 2), 0, UINT16_MAX, slot) !=
          ParseOutcome::kOk) {
    return BadSyntax(call, "tid", text);
  }
  return page << 16 | slot;
}

std::string TidOutput(uint64_t tid) { return Cat('(', tid >> 16, ',', tid & UINT16_MAX, ')'); }

Bytes TidSend(uint64_t tid) {
  const Bytes wide = SendFixed(tid);
  return MakeBytes(View(wide).substr(sizeof tid - kTidWireBytes));
}

uint64_t TidHash(uint64_t tid, uint64_t seed) {
  const uint16_t parts[] = {static_cast<uint16_t>(tid >> 32), static_cast<uint16_t>(tid >> 16),
                            static_cast<uint16_t>(tid)};
  return hash::OfBytes({reinterpret_cast<const char*>(parts), sizeof parts}, seed);
}

uint64_t TidReceive(Call& call, std::string_view bytes) {
  return ReceiveFixed<uint64_t>(call,
                                std::string(sizeof(uint64_t) - kTidWireBytes, '\0').append(bytes));
}

}  // namespace

void RegisterIdentifiers(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_PREFERRED | TENON_TYPE_BITWISE_EQUAL,
                           .name = "oid",
                           .oid = TENON_OID_OID,
                           .array_oid = 1028,
                           .width = sizeof(Oid),
                           .category = 'N',
                           .input = Kernel<OidInput>,
                           .output = Kernel<OidOutput>,
                           .receive = Kernel<ReceiveFixed<Oid>>,
                           .send = Kernel<SendFixed<Oid>>,
                           .key = Kernel<SendFixed<Oid>>,
                           .from_key = Kernel<ReceiveFixed<Oid>>,
                           .key_length = FixedKeyLength<sizeof(Oid)>,
                           .hash = Kernel<hash::OfWord>});
  AddComparisons<NaturalOrdering<Oid>>(registrar, "oid", "oid");
  AddMinMax<NaturalOrdering<Oid>, true>(registrar, "oid");
  AddCast(registrar, "int2", "oid", kImplicitCast | kNeverFails, Kernel<OidFromInt2>);
  AddCast(registrar, "int4", "oid", kImplicitCast | kNeverFails);
  AddCast(registrar, "int8", "oid", kImplicitCast, Kernel<OidFromInt8>);
  AddCast(registrar, "oid", "int4", kAssignmentCast | kNeverFails);
  AddCast(registrar, "oid", "int8", kAssignmentCast | kNeverFails, Kernel<OidToInt8>);

  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "tid",
                           .oid = TENON_OID_TID,
                           .array_oid = 1010,
                           .width = sizeof(uint64_t),
                           .client_length = kTidWireBytes,
                           .input = Kernel<TidInput>,
                           .output = Kernel<TidOutput>,
                           .receive = Kernel<TidReceive>,
                           .send = Kernel<TidSend>,
                           .key = Kernel<SendFixed<uint64_t>>,
                           .from_key = Kernel<ReceiveFixed<uint64_t>>,
                           .key_length = FixedKeyLength<sizeof(uint64_t)>,
                           .hash = Kernel<TidHash>});
  AddComparisons<NaturalOrdering<uint64_t>>(registrar, "tid", "tid");
  AddMinMax<NaturalOrdering<uint64_t>, true>(registrar, "tid");
}

}  // namespace tenon::builtins

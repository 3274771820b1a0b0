// uuid: sixteen bytes in the order in which they are written.
#include <openssl/rand.h>

#include <array>
#include <atomic>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/string/encodings.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"

namespace tenon::builtins {
namespace {

using Uuid = std::array<uint8_t, 16>;

constexpr int64_t kUnixEpochMicros = -946'684'800'000'000;          // As a timestamptz.
constexpr int64_t kGregorianEpochMicros = -13'165'977'600'000'000;  // 1582-10-15.
constexpr int kFractionBits = 12;  // Of a millisecond, in version 7.

std::string_view BytesOf(const Uuid& uuid) {
  return {reinterpret_cast<const char*>(uuid.data()), uuid.size()};
}

Uuid Input(Call& call, std::string_view text) {
  std::string_view rest = text;
  const bool braced = Consume(rest, '{');
  Uuid uuid{};
  for (size_t i = 0; i < uuid.size(); ++i) {
    if (i > 0 && i % 2 == 0) Consume(rest, '-');
    if (rest.size() < 2 || DigitValue(rest[0]) == 16 || DigitValue(rest[1]) == 16) {
      return BadSyntax(call, "uuid", text);
    }
    uuid[i] = static_cast<uint8_t>(DigitValue(rest[0]) * 16 + DigitValue(rest[1]));
    rest.remove_prefix(2);
  }
  if (rest != (braced ? "}" : "")) return BadSyntax(call, "uuid", text);
  return uuid;
}

Bytes Output(Call& call, const Uuid& uuid) {
  return BuildBytes(call, 36, [&](char* out) {
    size_t start = 0;
    for (const size_t end : {4, 6, 8, 10, 16}) {
      if (start > 0) *out++ = '-';
      out = WriteHex(BytesOf(uuid).substr(start, end - start), out);
      start = end;
    }
  });
}

Uuid Receive(Call& call, std::string_view bytes) {
  if (bytes.size() != sizeof(Uuid)) return BadBinary(call);
  return Load<Uuid>(bytes.data());
}

Bytes Send(Call& call, const Uuid& uuid) { return call.Copy(BytesOf(uuid)); }

uint64_t Hash(const Uuid& uuid, uint64_t seed) { return hash::OfBytes(BytesOf(uuid), seed); }

struct UuidOrdering {
  using Left = const Uuid&;
  using Right = const Uuid&;
  static std::weak_ordering Order(Left a, Right b) { return BytesOf(a).compare(BytesOf(b)) <=> 0; }
  static bool Equal(Left a, Right b) { return a == b; }
};

Uuid RandomUuid(Call& call) {
  Uuid uuid{};
  if (RAND_bytes(uuid.data(), uuid.size()) != 1) {
    return call.Abort(sqlstate::kInternalError, "could not generate random values");
  }
  uuid[6] = (uuid[6] & 0x0F) | 0x40;
  uuid[8] = (uuid[8] & 0x3F) | 0x80;
  return uuid;
}

// Milliseconds since 1970 with a binary fraction.
int64_t Ticks(int64_t timestamp) {
  return static_cast<int64_t>(static_cast<__int128>(timestamp - kUnixEpochMicros) *
                              (1 << kFractionBits) / 1000);
}

// The clock, made to advance at each call so that every UUID is above those before it.
int64_t NextTicks(Call& call) {
  static std::atomic<int64_t> last_ticks;
  const int64_t now = Ticks(host->session->time(call.session(), TENON_TIME_CLOCK));
  int64_t last = last_ticks.load();
  while (!last_ticks.compare_exchange_weak(last, std::max(now, last + 1))) continue;
  return std::max(now, last + 1);
}

Uuid UuidAt(Call& call, uint64_t ticks) {
  Uuid uuid = RandomUuid(call);
  Store(uuid.data(), ByteSwapped(ticks >> kFractionBits << 16 | 0x7000 | (ticks & 0xFFF)));
  return uuid;
}

Uuid TimeOrderedUuid(Call& call) { return UuidAt(call, NextTicks(call)); }

class ShiftedClock {
 public:
  explicit ShiftedClock(Call& call) {
    const Oid operands[] = {TENON_OID_TIMESTAMPTZ, call.site().arg_types[0]};
    add_.OpenFunction(call, "+", operands);
  }

  Uuid Next(Call& call) {
    constexpr int64_t kLatestMicros = (int64_t{1} << 48) * 1000 + kUnixEpochMicros - 1;
    int64_t now = host->session->time(call.session(), TENON_TIME_CLOCK);
    uint8_t not_null = 0;
    const Vector start{&now, &not_null, 0, sizeof now, 0, 0};
    const Vector shift = ConstantOf(call.arg(0), call.row());
    const Vector* args[] = {&start, &shift};
    if (!add_.Invoke(call, args)) return {};
    const auto shifted = Load<int64_t>(add_.result().data());
    if (shifted < kUnixEpochMicros || shifted > kLatestMicros) {
      return call.Fail(sqlstate::kDatetimeFieldOverflow, "timestamp out of range for a UUID");
    }
    return UuidAt(call, NextTicks(call) + Ticks(shifted - now + kUnixEpochMicros));
  }

 private:
  Callee add_;
};

int16_t Version(Call& call, const Uuid& uuid) {
  if ((uuid[8] & 0xC0) != 0x80) return call.Null();
  return static_cast<int16_t>(uuid[6] >> 4);
}

int64_t Timestamp(Call& call, const Uuid& uuid) {
  const uint64_t bits = ByteSwapped(Load<uint64_t>(uuid.data()));
  const int version = Version(call, uuid);
  if (version == 7) return static_cast<int64_t>(bits >> 16) * 1000 + kUnixEpochMicros;
  if (version != 1) return call.Null();
  const uint64_t tenths = (bits & 0xFFF) << 48 | (bits >> 16 & 0xFFFF) << 32 | bits >> 32;
  return static_cast<int64_t>(tenths / 10) + kGregorianEpochMicros;
}

constexpr ScalarRow kFunctions[] = {
    {"gen_random_uuid", "() -> uuid", kVolatile, Kernel<RandomUuid>},
    {"uuidv4", "() -> uuid", kVolatile, Kernel<RandomUuid>},
    {"uuidv7", "() -> uuid", kVolatile, Kernel<TimeOrderedUuid>},
    {"uuidv7", "(shift interval) -> uuid", kVolatile, Kernel<&ShiftedClock::Next>},
    {"uuid_extract_version", "(uuid) -> int2", kNeverFails, Kernel<Version>},
    {"uuid_extract_timestamp", "(uuid) -> timestamptz", kNeverFails, Kernel<Timestamp>},
};

}  // namespace

void RegisterUuid(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "uuid",
                           .oid = 2950,
                           .array_oid = 2951,
                           .width = sizeof(Uuid),
                           .input = Kernel<Input>,
                           .output = Kernel<Output>,
                           .receive = Kernel<Receive>,
                           .send = Kernel<Send>,
                           .key = Kernel<Send>,
                           .from_key = Kernel<Receive>,
                           .key_length = FixedKeyLength<sizeof(Uuid)>,
                           .hash = Kernel<Hash>});
  AddComparisons<UuidOrdering>(registrar, "uuid", "uuid");
  registrar.Add(kFunctions);
}

}  // namespace tenon::builtins

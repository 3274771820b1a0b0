// Cryptographic digests, checksums and hashes.
#include <openssl/evp.h>

#include <array>
#include <memory>

#include "plugins/builtins/common/type_calls.h"
#include "plugins/builtins/string/encodings.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

// The site's data is OpenSSL's name for the algorithm.
class Digester {
 public:
  explicit Digester(Call& call)
      : algorithm_(EVP_MD_fetch(nullptr, static_cast<const char*>(call.site().data), nullptr),
                   EVP_MD_free),
        context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {}

  Bytes Binary(Call& call, std::string_view bytes) { return call.Copy(Digest(call, bytes)); }

  Bytes Hex(Call& call, std::string_view bytes) {
    const std::string_view digest = Digest(call, bytes);
    return BuildBytes(call, 2 * digest.size(), [&](char* out) { WriteHex(digest, out); });
  }

 private:
  std::string_view Digest(Call& call, std::string_view bytes) {
    unsigned size = 0;
    if (algorithm_ == nullptr || context_ == nullptr ||
        EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) != 1 ||
        EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) != 1 ||
        EVP_DigestFinal_ex(context_.get(), digest_.data(), &size) != 1) {
      return call.Abort(
          sqlstate::kInternalError,
          Cat("could not compute ", static_cast<const char*>(call.site().data), " hash"));
    }
    return {reinterpret_cast<const char*>(digest_.data()), size};
  }

  std::unique_ptr<EVP_MD, void (*)(EVP_MD*)> algorithm_;
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest_{};
};

template <uint32_t kReflectedPolynomial>
int64_t Crc(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
      uint32_t crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * kReflectedPolynomial;
      table[byte] = crc;
    }
    return table;
  }();
  uint32_t crc = UINT32_MAX;
  for (const char byte : bytes) crc = crc >> 8 ^ kTable[(crc ^ static_cast<uint8_t>(byte)) & 0xFF];
  return ~crc;
}

// A type's own hash, which applications use for advisory locks and for sharding.
class Hasher {
 public:
  uint64_t Seeded(Call& call, Raw value, uint64_t seed) {
    return hashes_.Hash(call, call.site().arg_types[0], value.bytes, seed);
  }
  uint32_t Plain(Call& call, Raw value) { return static_cast<uint32_t>(Seeded(call, value, 0)); }

 private:
  TypeCalls hashes_{TENON_OP_HASH};
};

struct HashName {
  const char* name;
  const char* type;
};

constexpr HashName kHashes[] = {
    {"hashbool", "bool"},
    {"hashint2", "int2"},
    {"hashint4", "int4"},
    {"hashint8", "int8"},
    {"hashoid", "oid"},
    {"hashfloat4", "float4"},
    {"hashfloat8", "float8"},
    {"hash_numeric", "numeric"},
    {"hashtext", "text"},
    {"hashbpchar", "bpchar"},
    {"hashname", "name"},
    {"hashbytea", "bytea"},
    {"uuid_hash", "uuid"},
    {"hashdate", "date"},
    {"timestamp_hash", "timestamp"},
    {"timestamptz_hash", "timestamptz"},
    {"time_hash", "time"},
    {"timetz_hash", "timetz"},
    {"interval_hash", "interval"},
    {"hashchar", "char"},
    {"hash_array", "anyarray"},
    {"hash_record", "record"},
};

constexpr ScalarRow kFunctions[] = {
    {"md5", "(text) -> text", kNeverFails, Kernel<&Digester::Hex>, "MD5"},
    {"md5", "(bytea) -> text", kNeverFails, Kernel<&Digester::Hex>, "MD5"},
    {"sha224", "(bytea) -> bytea", kNeverFails, Kernel<&Digester::Binary>, "SHA224"},
    {"sha256", "(bytea) -> bytea", kNeverFails, Kernel<&Digester::Binary>, "SHA256"},
    {"sha384", "(bytea) -> bytea", kNeverFails, Kernel<&Digester::Binary>, "SHA384"},
    {"sha512", "(bytea) -> bytea", kNeverFails, Kernel<&Digester::Binary>, "SHA512"},
    {"crc32", "(bytea) -> int8", kNeverFails, Kernel<Crc<0xEDB88320>>},
    {"crc32c", "(bytea) -> int8", kNeverFails, Kernel<Crc<0x82F63B78>>},
};

}  // namespace

void RegisterDigests(Registrar& registrar) {
  registrar.Add(kFunctions);
  for (const auto& [name, type] : kHashes) {
    const bool has_underscore = std::string_view(name).find('_') != std::string_view::npos;
    registrar.Add(
        ScalarRow{name, Cat('(', type, ") -> int4").c_str(), kImmutable, Kernel<&Hasher::Plain>});
    registrar.Add(ScalarRow{Cat(name, has_underscore ? "_extended" : "extended").c_str(),
                            Cat('(', type, ", int8) -> int8").c_str(), kImmutable,
                            Kernel<&Hasher::Seeded>});
  }
}

}  // namespace tenon::builtins

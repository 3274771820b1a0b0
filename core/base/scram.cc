#include "core/base/scram.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <utf8proc.h>

#include <charconv>
#include <cstdlib>
#include <memory>

#include "absl/strings/escaping.h"
#include "core/base/status.h"

namespace tenon {
namespace {

constexpr std::string_view kPrefix = "SCRAM-SHA-256$";
constexpr size_t kKeyBytes = SHA256_DIGEST_LENGTH;
constexpr size_t kSaltBytes = 16;
constexpr int kMaxIterations = 10'000'000;

const unsigned char* In(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* Out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

std::string Sha256(std::string_view bytes) {
  std::string digest(kKeyBytes, '\0');
  SHA256(In(bytes), bytes.size(), Out(digest));
  return digest;
}

std::string Normalized(std::string_view password) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
  const utf8proc_ssize_t size =
      utf8proc_map(In(password), static_cast<utf8proc_ssize_t>(password.size()), &mapped, options);
  if (size < 0) return std::string(password);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, &std::free);
  return {reinterpret_cast<const char*>(mapped), static_cast<size_t>(size)};
}

// Removes and returns what precedes `separator`, or everything.
std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

}  // namespace

ScramVerifier ScramVerifier::ForPassword(std::string_view password, std::string_view salt,
                                         int iterations) {
  const std::string normalized = Normalized(password);
  std::string salted(kKeyBytes, '\0');
  TENON_CHECK(PKCS5_PBKDF2_HMAC(normalized.data(), static_cast<int>(normalized.size()), In(salt),
                                static_cast<int>(salt.size()), iterations, EVP_sha256(), kKeyBytes,
                                Out(salted)) == 1);
  return {iterations, std::string(salt), Sha256(HmacSha256(salted, "Client Key")),
          HmacSha256(salted, "Server Key")};
}

ScramVerifier ScramVerifier::ForPassword(std::string_view password) {
  return ForPassword(password, RandomBytes(kSaltBytes), kDefaultIterations);
}

std::optional<ScramVerifier> ScramVerifier::Parse(std::string_view text) {
  if (!text.starts_with(kPrefix)) return std::nullopt;
  text.remove_prefix(kPrefix.size());
  const std::string_view digits = TakeUntil(text, ':');
  int iterations = 0;
  const char* digits_end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), digits_end, iterations).ptr != digits_end) return std::nullopt;
  const auto salt = DecodeBase64(TakeUntil(text, '$'));
  const auto stored_key = DecodeBase64(TakeUntil(text, ':'));
  const auto server_key = DecodeBase64(text);
  if (iterations < 1 || iterations > kMaxIterations || !salt || !stored_key || !server_key ||
      stored_key->size() != kKeyBytes || server_key->size() != kKeyBytes) {
    return std::nullopt;
  }
  return ScramVerifier{iterations, *salt, *stored_key, *server_key};
}

std::string ScramVerifier::ToString() const {
  return Cat(kPrefix, iterations, ':', EncodeBase64(salt), '$', EncodeBase64(stored_key), ':',
             EncodeBase64(server_key));
}

bool ScramVerifier::MatchesPassword(std::string_view password) const {
  return SameSecret(ForPassword(password, salt, iterations).stored_key, stored_key);
}

bool ScramVerifier::MatchesProof(std::string_view auth_message,
                                 std::string_view client_proof) const {
  if (client_proof.size() != kKeyBytes) return false;
  std::string client_key = HmacSha256(stored_key, auth_message);
  for (size_t i = 0; i < kKeyBytes; ++i)
    client_key[i] = static_cast<char>(client_key[i] ^ client_proof[i]);
  return SameSecret(Sha256(client_key), stored_key);
}

std::string ScramVerifier::ServerSignature(std::string_view auth_message) const {
  return HmacSha256(server_key, auth_message);
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  TENON_CHECK(RAND_bytes(Out(bytes), static_cast<int>(count)) == 1);
  return bytes;
}

std::string HmacSha256(std::string_view key, std::string_view message) {
  std::string digest(kKeyBytes, '\0');
  TENON_CHECK(HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), In(message),
                   message.size(), Out(digest), nullptr) != nullptr);
  return digest;
}

bool SameSecret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string EncodeBase64(std::string_view bytes) {
  return absl::Base64Escape({bytes.data(), bytes.size()});
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes)) return std::nullopt;
  return bytes;
}

}  // namespace tenon

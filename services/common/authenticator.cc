#include "services/common/authenticator.h"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <optional>
#include <utility>

namespace tenon {

namespace {

// Through the low-level functions, as the EVP ones take several times as long for so few bytes.
std::string Sha256(std::initializer_list<std::string_view> pieces) {
  SHA256_CTX state;
  SHA256_Init(&state);
  for (const std::string_view piece : pieces) SHA256_Update(&state, piece.data(), piece.size());
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256_Final(reinterpret_cast<uint8_t*>(digest.data()), &state);
  return digest;
}

}  // namespace

ScramVerifier Authenticator::VerifierFor(std::string_view role) const {
  return VerifierFrom(role, database_.PasswordVerifier(role));
}

ScramVerifier Authenticator::VerifierFrom(std::string_view role,
                                          const std::optional<std::string>& stored) const {
  if (stored) {
    if (std::optional<ScramVerifier> verifier = ScramVerifier::Parse(*stored))
      return *std::move(verifier);
  }
  return {.salt = HmacSha256(secret_, role).substr(0, 16),
          .stored_key = RandomBytes(32),
          .server_key = RandomBytes(32)};
}

Status Authenticator::CheckPassword(std::string_view role, std::string_view password) {
  if (trusts_everyone()) return OkStatus();
  const std::optional<std::string> stored = database_.PasswordVerifier(role);
  std::string digest = Sha256({secret_, stored.value_or(""), "\n", password});
  {
    const std::lock_guard lock(mutex_);
    const auto found = accepted_.find(role);
    if (found != accepted_.end() && SameSecret(found->second, digest)) return OkStatus();
  }
  if (!VerifierFrom(role, stored).MatchesPassword(password)) return Refusal(role);
  const std::lock_guard lock(mutex_);
  accepted_[std::string(role)] = std::move(digest);
  return OkStatus();
}

Status Authenticator::Refusal(std::string_view role) {
  return SqlError(sqlstate::kInvalidPassword, "password authentication failed for user ",
                  Quoted(role));
}

}  // namespace tenon

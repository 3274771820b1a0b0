#include "services/common/authenticator.h"

#include <optional>
#include <utility>

namespace tenon {

ScramVerifier Authenticator::VerifierFor(std::string_view role) const {
  if (const std::optional<std::string> stored = database_.PasswordVerifier(role)) {
    if (std::optional<ScramVerifier> verifier = ScramVerifier::Parse(*stored))
      return *std::move(verifier);
  }
  return {.salt = HmacSha256(secret_, role).substr(0, 16),
          .stored_key = RandomBytes(32),
          .server_key = RandomBytes(32)};
}

Status Authenticator::CheckPassword(std::string_view role, std::string_view password) {
  if (trusts_everyone()) return OkStatus();
  const ScramVerifier verifier = VerifierFor(role);
  std::string digest = HmacSha256(secret_, Cat(verifier.stored_key, password));
  {
    const std::lock_guard lock(mutex_);
    const auto found = accepted_.find(role);
    if (found != accepted_.end() && SameSecret(found->second, digest)) return OkStatus();
  }
  if (!verifier.MatchesPassword(password)) return Refusal(role);
  const std::lock_guard lock(mutex_);
  accepted_[std::string(role)] = std::move(digest);
  return OkStatus();
}

Status Authenticator::Refusal(std::string_view role) {
  return SqlError(sqlstate::kInvalidPassword, "password authentication failed for user ",
                  Quoted(role));
}

}  // namespace tenon

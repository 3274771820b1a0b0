#ifndef TENON_SERVICES_COMMON_AUTHENTICATOR_H_
#define TENON_SERVICES_COMMON_AUTHENTICATOR_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "core/base/scram.h"
#include "core/base/status.h"
#include "core/engine/database.h"

namespace tenon {

enum class AuthMode : uint8_t { kPassword, kTrust };

// Checks passwords for both protocols. Thread-safe.
class Authenticator {
 public:
  Authenticator(Database& database, AuthMode mode) : database_(database), mode_(mode) {}

  bool trusts_everyone() const { return mode_ == AuthMode::kTrust; }

  // A role without a password gets a verifier that nothing matches, with a salt that is the same
  // each time, so that a client cannot tell which roles exist.
  ScramVerifier VerifierFor(std::string_view role) const;

  // The slow hash runs once for a right password, until the role's verifier changes.
  Status CheckPassword(std::string_view role, std::string_view password);

  // 28P01.
  static Status Refusal(std::string_view role);

 private:
  ScramVerifier VerifierFrom(std::string_view role, const std::optional<std::string>& stored) const;

  Database& database_;
  const AuthMode mode_;
  const std::string secret_ = RandomBytes(32);

  std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> accepted_;  // Role -> digest with its verifier.
};

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_AUTHENTICATOR_H_

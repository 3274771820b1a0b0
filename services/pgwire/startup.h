// What comes before a session: encryption, the start-up packet and the password exchange.
#ifndef TENON_SERVICES_PGWIRE_STARTUP_H_
#define TENON_SERVICES_PGWIRE_STARTUP_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "core/base/scram.h"
#include "core/base/status.h"
#include "core/engine/database.h"
#include "services/pgwire/channel.h"

namespace tenon::pgwire {

struct CancelKey {
  int32_t session_id = 0;
  std::string secret;
};

// Gives a role's verifier, or nullopt if it needs no password.
using VerifierSource = std::function<std::optional<ScramVerifier>(std::string_view role)>;

// Returns the login of a client that has proved who it is, or the key of one that only came to
// cancel. With a `tls` context, a login must use it.
StatusOr<std::variant<Login, CancelKey>> Greet(Channel& channel, const TlsContext& tls,
                                               const VerifierSource& verifier_for,
                                               const Channel::Patience& patience);

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_STARTUP_H_

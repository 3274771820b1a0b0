#ifndef TENON_SERVICES_DAEMON_FIRST_PASSWORD_H_
#define TENON_SERVICES_DAEMON_FIRST_PASSWORD_H_

#include <string>

#include "core/base/status.h"
#include "core/engine/database.h"

namespace tenon {

// If the first superuser has no password, gives it a random one and writes that to
// DATA_DIR/password, which only its owner can read.
Status EnsureFirstPassword(Database& database, const std::string& data_dir);

}  // namespace tenon

#endif  // TENON_SERVICES_DAEMON_FIRST_PASSWORD_H_

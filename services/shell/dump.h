#ifndef TENON_SERVICES_SHELL_DUMP_H_
#define TENON_SERVICES_SHELL_DUMP_H_

#include <ostream>

#include "services/shell/remote.h"

namespace tenon::shell {

// Writes the session's database, from one snapshot, as a script that this shell and psql can run
// in an empty database of Tenon or PostgreSQL. Owners and privileges are left out.
Status Dump(Remote& remote, std::ostream& out);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_DUMP_H_

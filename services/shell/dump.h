#ifndef TENON_SERVICES_SHELL_DUMP_H_
#define TENON_SERVICES_SHELL_DUMP_H_

#include <ostream>

#include "services/shell/remote.h"

namespace tenon::shell {

struct DumpOptions {
  bool roles = false;
  bool privileges = true;  // And owners.
};

// Writes the session's database, from one snapshot, as a script that this shell and psql can run
// in an empty database of Tenon or PostgreSQL.
Status Dump(Remote& remote, DumpOptions options, std::ostream& out);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_DUMP_H_

#ifndef TENON_CORE_COMMANDS_VACUUM_AUTOVACUUM_H_
#define TENON_CORE_COMMANDS_VACUUM_AUTOVACUUM_H_

#include <thread>

#include "core/base/interrupt.h"
#include "core/base/settings.h"
#include "core/catalog/catalog.h"
#include "core/runtime/session_context.h"

namespace tenon {

// Vacuums and analyzes, on a thread of its own, the tables that have changed enough. It never waits
// for a table's lock, and gives way to a session that waits for one of its own. Destroy it, which
// stops it, before closing the catalog.
class Autovacuum {
 public:
  // Does nothing if the setting `autovacuum` is off. The arguments outlive it.
  Autovacuum(const ServerContext& server, Catalog& catalog, SettingRegistry& settings);
  ~Autovacuum();

 private:
  void Run();
  Status VisitDatabase(Transaction& transaction, const SqlDatabase& database);

  const ServerContext& server_;
  Catalog& catalog_;
  SettingRegistry& settings_;
  Interrupt interrupt_;
  std::thread thread_;
};

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_VACUUM_AUTOVACUUM_H_

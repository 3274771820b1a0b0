#ifndef TENON_CORE_ENGINE_SESSION_STATE_H_
#define TENON_CORE_ENGINE_SESSION_STATE_H_

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/engine/portals.h"
#include "core/engine/session_timers.h"
#include "core/engine/statement_cache.h"
#include "core/engine/statement_reporter.h"
#include "core/engine/transaction_block.h"
#include "core/host/session_observers.h"
#include "core/runtime/session_context.h"

namespace tenon {

class Engine;

// What the statements of one session work on.
struct SessionState {
  SessionState(Engine& server, Client& peer, SessionContext& session);

  Engine& engine;
  Client& client;
  SessionContext& context;
  SessionTimers timers;
  SessionObservers observers;
  StatementReporter reporter;
  StatementCache cache;
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, std::shared_ptr<PreparedStatement>, NameHash, std::equal_to<>>
      prepared;  // The named.
  Portals portals;
  TransactionBlock block;
};

// One statement to run, with the values of its $n.
struct StatementCall {
  const std::shared_ptr<const Script>& script;
  const ast::Statement& statement;
  std::span<const TypeRef> parameter_types;
  std::span<const Value> parameters;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SESSION_STATE_H_

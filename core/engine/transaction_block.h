#ifndef TENON_CORE_ENGINE_TRANSACTION_BLOCK_H_
#define TENON_CORE_ENGINE_TRANSACTION_BLOCK_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/settings.h"
#include "core/engine/portals.h"
#include "core/engine/session.h"
#include "core/engine/session_timers.h"
#include "core/sql/parse/ast_utility.h"

namespace tenon {

class SessionObservers;

// Groups a session's statements into transactions, by PostgreSQL's rules, and keeps its settings
// and portals in step with them.
class TransactionBlock {
 public:
  enum class State : uint8_t {
    kNone,
    kImplicit,  // Until the next Sync.
    kExplicit,  // After BEGIN.
    kFailed,    // Explicit, and already rolled back as far as its newest savepoint.
  };

  TransactionBlock(SessionContext& session, Portals& portals, SessionTimers& timers,
                   SessionObservers& observers);

  State state() const { return state_; }
  // Rises as each transaction ends.
  uint64_t ended_transactions() const { return ended_transactions_; }
  // The number of the newest savepoint ever defined.
  uint64_t last_savepoint() const { return last_savepoint_; }

  // Begins an implicit transaction if there is none, and catches up with the catalog and the
  // settings. In a failed block it does nothing.
  void Enter();
  // 25P02 in a failed block, unless `statement` ends that. It may be null.
  Status CheckUsable(const ast::Statement* statement) const {
    return state_ == State::kFailed ? CheckEndsFailure(statement) : OkStatus();
  }

  // Says that the implicit transaction has more than one statement.
  void ShareImplicit() { shared_ = true; }
  bool in_block() const { return state_ != State::kImplicit || shared_; }
  // 25P01 outside a block.
  Status RequireBlock(std::string_view command) const;
  void WarnOutsideBlock(std::string_view command) const;
  // 25001 inside a block. Otherwise the transaction commits as soon as the statement ends.
  Status RequireOwnTransaction(std::string_view command);

  // After each statement that succeeded.
  Status EndStatement();
  // Commits the transaction if it is implicit.
  Status Sync() { return state_ == State::kImplicit ? Commit() : OkStatus(); }
  // For a command that works in several transactions of its own.
  Status CommitAndBegin();
  // After an error. Harmless if repeated.
  void Fail();
  // Rolls back whatever there is.
  void Abort();

  // Returns the command tag.
  StatusOr<std::string_view> Run(const ast::Transaction& statement);

 private:
  struct Savepoint {
    std::string name;
    uint64_t number;
    size_t settings_mark;
    bool read_only;
  };

  void Begin();
  void CatchUp();
  Status Commit();
  void RollBackWork();
  void Ended(bool committed);
  void RollBackTo(size_t depth);
  Status CheckEndsFailure(const ast::Statement* statement) const;
  Status GuardSetting(const SettingDefinition& setting, std::string_view value);
  Status SetModes(const ast::TransactionModes& modes, std::string_view prefix);
  StatusOr<std::string_view> End(const ast::Transaction& statement);
  Status RunSavepointCommand(const ast::Transaction& statement);
  void Warn(const Status& warning) const;

  SessionContext& session_;
  Settings& settings_;
  Transaction& transaction_;
  Portals& portals_;
  SessionTimers& timers_;
  SessionObservers& observers_;

  State state_ = State::kNone;
  bool shared_ = false;
  bool commits_after_statement_ = false;
  std::vector<Savepoint> savepoints_;
  uint64_t last_savepoint_ = 0;
  uint64_t ended_transactions_ = 0;
  uint64_t seen_settings_ = 0;
  uint64_t seen_catalog_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_TRANSACTION_BLOCK_H_

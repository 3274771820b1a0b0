#ifndef TENON_CORE_ENGINE_PORTALS_H_
#define TENON_CORE_ENGINE_PORTALS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/engine/cursor.h"
#include "core/engine/statement_cache.h"

namespace tenon {

// What a statement did. Unlike Completion, it owns its tag.
struct Outcome {
  std::string tag;
  std::optional<uint64_t> row_count;
};

// A statement with its arguments, from Bind; or a cursor, from DECLARE. They share their names.
struct Portal {
  enum class State : uint8_t { kClosed, kReady, kRunning, kDone, kFailed };

  State state = State::kClosed;
  uint64_t savepoint = 0;  // The number of the newest savepoint ever defined when it was opened.

  std::shared_ptr<PreparedStatement> prepared;  // Null for a declared cursor.
  std::shared_ptr<QueryRunner> runner;          // Of a query, until it starts.
  std::vector<Value> arguments;                 // Of any other statement.
  std::vector<Format> formats;                  // None, or one for each field.

  // Once it is read in parts.
  std::unique_ptr<Cursor> cursor;
  Outcome outcome;

  // Of a declared cursor.
  std::string declaration;
  bool binary = false;
  bool with_hold = false;
  bool outlived_transaction = false;
};

// A session's portals. None is closed while it is kRunning.
class Portals {
 public:
  // Replaces the unnamed portal. Fails with 42P03 if another name is taken.
  StatusOr<Portal*> Open(std::string_view name, uint64_t savepoint);
  Portal* Find(std::string_view name);
  void Close(std::string_view name);
  void CloseAll();
  const std::map<std::string, Portal, std::less<>>& named() const { return named_; }

  // Reads the cursors WITH HOLD to their end, and closes all other portals.
  Status PrepareCommit();
  void Committed();
  // Closes those opened since that savepoint, or with 0 in this transaction.
  void RollBack(uint64_t savepoint);

  // Whether some portal has yet to finish reading the table.
  bool Reads(Oid table) const;

 private:
  template <typename Predicate>
  void CloseIf(Predicate doomed);

  Portal unnamed_;  // Reused, so that binding allocates nothing.
  std::map<std::string, Portal, std::less<>> named_;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_PORTALS_H_

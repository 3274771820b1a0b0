// One client's conversation with the database.
#ifndef TENON_CORE_ENGINE_SESSION_H_
#define TENON_CORE_ENGINE_SESSION_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/base/settings.h"
#include "core/base/status.h"
#include "core/engine/client.h"

namespace tenon {

// The longest SQL text that a session accepts.
inline constexpr size_t kMaxSqlBytes = size_t{64} << 20;

// The value of one `$n`, in kText or kBinary.
struct Argument {
  std::string_view data;
  Format format = Format::kText;
  bool is_null = false;
};

// Valid until the next call on the session.
struct Description {
  std::span<const Oid> parameter_types;  // Of a statement.
  std::span<const ResultField> fields;
  std::span<const Format> formats;  // Of a portal.
  bool returns_rows = false;
};

enum class TransactionState : char { kIdle = 'I', kActive = 'T', kFailed = 'E' };

// The operations are those of PostgreSQL's protocol, with its meaning: outside BEGIN and COMMIT,
// all between two calls of Sync is one transaction. A call that fails has already rolled that
// transaction back, or marked an explicit one as failed. The empty name is the unnamed statement
// or portal, which the next of its kind replaces.
//
// Any thread may use a session while it has it locked. While nobody does, the session counts as
// idle and the database may borrow it to run its timers. Destroy it unlocked; that rolls back.
class Session {
 public:
  virtual ~Session() = default;

  // For std::lock_guard.
  virtual void lock() = 0;
  virtual void unlock() = 0;

  // Runs any number of statements without parameters. With `sync` it then does as Sync, before
  // the last statement is reported complete.
  virtual Status Execute(std::string_view sql, bool sync) = 0;

  // `parameter_types` may be short or hold zeros; the rest are inferred.
  virtual Status Prepare(std::string_view name, std::string_view sql,
                         std::span<const Oid> parameter_types) = 0;
  // `formats` has one entry for each field, one for all of them, or none for text.
  virtual Status Bind(std::string_view portal, std::string_view statement,
                      std::span<const Argument> arguments, std::span<const Format> formats) = 0;
  // Sends at most `max_rows` rows, or with 0 all. False if it stopped there and can be run again.
  virtual StatusOr<bool> Run(std::string_view portal, uint64_t max_rows) = 0;
  virtual StatusOr<Description> DescribeStatement(std::string_view name) = 0;
  virtual StatusOr<Description> DescribePortal(std::string_view name) = 0;
  virtual void CloseStatement(std::string_view name) = 0;
  virtual void ClosePortal(std::string_view name) = 0;

  // Commits the implicit transaction, if there is one.
  virtual Status Sync() = 0;
  // For an error that the service found itself: has the effect of a call that failed.
  virtual void Fail() = 0;
  // Rolls back and discards all that the client set up, so that another can use the session.
  virtual Status Reset() = 0;

  // As SET, or SET LOCAL, in the current transaction, which it starts if need be.
  virtual Status Set(std::string_view name, std::string_view value, bool local) = 0;

  virtual TransactionState transaction_state() const = 0;
  virtual const Settings& settings() const = 0;
  // As SQL spells it, such as "character varying(10)".
  virtual std::string TypeName(TypeRef type) = 0;
  // The type of an array's elements, or 0 for any other type.
  virtual Oid ElementType(Oid type) = 0;
  // The type that SQL spells so.
  virtual StatusOr<Oid> FindType(std::string_view name) = 0;
  // The 1-based character position of the last call's error in its SQL text, or 0.
  virtual int error_position() const = 0;

  // Not OK once the session is over, with the reason. Every later call fails the same way.
  virtual const Status& end_reason() const = 0;
  // Fails if the statement under way must stop.
  virtual Status CheckInterrupt() = 0;

  // These three need no lock.
  virtual int32_t id() const = 0;             // What pg_backend_pid() returns.
  virtual void Cancel() = 0;                  // Fails the statement under way, if any, with 57014.
  virtual void Terminate(Status reason) = 0;  // Ends the session.
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SESSION_H_

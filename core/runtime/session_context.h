// What the binder, the planner, operators, commands and plugins are given of a session.
#ifndef TENON_CORE_RUNTIME_SESSION_CONTEXT_H_
#define TENON_CORE_RUNTIME_SESSION_CONTEXT_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/interrupt.h"
#include "core/base/settings.h"
#include "core/base/status.h"
#include "core/runtime/relation_counters.h"
#include "tenon/abi/session.h"

struct tenon_session {};

namespace tenon {

class CallResolver;
class CatalogView;
class IndexRegistry;
class Registry;
class DataStore;
class ServerInspector;
class SessionContext;
class TimeoutManager;
class Transaction;
class WorkerPool;

// Is told of each table that has been vacuumed or analyzed. Thread-safe.
class MaintenanceListener {
 public:
  enum class Kind : uint8_t { kVacuum, kAnalyze };
  virtual ~MaintenanceListener() = default;
  virtual void MaintenanceEnded(SessionContext& session, Oid table, Kind kind) const = 0;
};

// What all sessions share. It outlives them.
struct ServerContext {
  DataStore* store = nullptr;
  const Registry* registry = nullptr;
  const IndexRegistry* indexes = nullptr;
  WorkerPool* workers = nullptr;
  const CallResolver* resolver = nullptr;
  TimeoutManager* timeouts = nullptr;
  const MaintenanceListener* maintenance = nullptr;  // May be null.
  const ServerInspector* inspector = nullptr;        // May be null.
};

// The present moment as a timestamptz.
int64_t CurrentTimestamp();

// The ABI's tenon_session. It owns none of what it is made from.
class SessionContext : public tenon_session {
 public:
  using NoticeHandler = std::function<void(MessageLevel, const Report&)>;

  // What a higher layer keeps for the session, found by its type.
  struct Attachment {
    virtual ~Attachment() = default;
  };

  SessionContext(const ServerContext& server, Settings& settings, Interrupt& interrupt,
                 Transaction& transaction, CatalogView& catalog);
  // For a plugin that is loading: it has no catalog, and outside tests no transaction.
  SessionContext(const ServerContext& server, Settings& settings, Interrupt& interrupt,
                 Transaction* transaction = nullptr);
  SessionContext(const SessionContext&) = delete;
  SessionContext& operator=(const SessionContext&) = delete;
  ~SessionContext();

  static SessionContext& From(tenon_session* handle) {
    return *static_cast<SessionContext*>(handle);
  }

  // For a thread that helps with this session's statement. It may only read what they share.
  std::unique_ptr<SessionContext> NewWorker();
  bool is_worker() const { return leader_ != this; }

  const ServerContext& server() const { return server_; }
  DataStore& store() const { return *server_.store; }
  const Registry& registry() const { return *server_.registry; }
  const IndexRegistry& indexes() const { return *server_.indexes; }
  Settings& settings() const { return settings_; }
  Interrupt& interrupt() const { return interrupt_; }
  bool has_catalog() const { return catalog_ != nullptr; }
  Transaction& transaction() const { return *transaction_; }
  CatalogView& catalog() const { return *catalog_; }
  SessionCounters& counters() { return counters_; }

  Status CheckInterrupt() {
    if (!interrupt_.pending()) [[likely]]
      return OkStatus();
    return is_worker() ? interrupt_.Peek() : interrupt_.Check();
  }

  size_t work_mem_bytes() const { return static_cast<size_t>(settings_.work_mem_kb) * 1024; }
  uint32_t batch_rows() const { return static_cast<uint32_t>(settings_.batch_size); }

  // The error that goes with TENON_FAILED. Take it as soon as a call across the ABI has failed.
  tenon_status Raise(Status error);
  Status TakeError();
  const Status& pending_error() const { return error_; }
  Status ToStatus(tenon_status status) { return status == TENON_OK ? OkStatus() : TakeError(); }
  tenon_status FromStatus(Status status) {
    return status.ok() ? TENON_OK : Raise(std::move(status));
  }

  // Sends the client a notice, if client_min_messages lets it. A worker's are dropped.
  void Notify(MessageLevel level, const Status& notice);
  void set_notice_handler(NoticeHandler handler) { notice_handler_ = std::move(handler); }

  // The engine marks each start: first the statement's, then that of a transaction which it begins.
  void BeginStatementClock() { statement_time_ = CurrentTimestamp(); }
  void BeginTransactionClock() { transaction_time_ = statement_time_; }
  int64_t statement_time() const { return leader_->statement_time_; }
  int64_t transaction_time() const { return leader_->transaction_time_; }

  template <typename T>
  T& attachment() {
    static const char kKey = 0;
    std::unique_ptr<Attachment>& slot = AttachmentSlot(&kKey);
    if (slot == nullptr) slot = std::make_unique<T>();
    return static_cast<T&>(*slot);
  }

  // Set by the engine.
  int32_t process_id = 0;
  uint32_t login_role = 0;

 private:
  std::unique_ptr<Attachment>& AttachmentSlot(const void* key);

  const ServerContext& server_;
  Settings& settings_;
  Interrupt& interrupt_;
  Transaction* transaction_ = nullptr;
  CatalogView* catalog_ = nullptr;
  SessionContext* leader_ = this;
  Status error_;
  NoticeHandler notice_handler_;
  SessionCounters counters_;
  int64_t statement_time_ = 0;
  int64_t transaction_time_ = 0;
  std::vector<std::pair<const void*, std::unique_ptr<Attachment>>> attachments_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_SESSION_CONTEXT_H_

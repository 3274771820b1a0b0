#ifndef TENON_CORE_ENGINE_SESSION_DIRECTORY_H_
#define TENON_CORE_ENGINE_SESSION_DIRECTORY_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/object.h"
#include "core/host/server_inspector.h"

namespace tenon {

class LocalSession;

// The sessions that exist. Its thread stands in for the owner of an idle one, to run its timers
// or to end it, so that neither protocol has to wait on anything but its client. Thread-safe.
class SessionDirectory {
 public:
  explicit SessionDirectory(size_t max_sessions);
  ~SessionDirectory();

  // Returns the session's id. Fails with 53300 at any limit, or 57P03 after Close.
  StatusOr<int32_t> Add(LocalSession& session, const Role& role, const SqlDatabase& database);
  // The directory's thread may still have the session locked, but will not lock it again.
  void Remove(int32_t id);

  // Quick, and safe under any lock.
  void RequestAttention(int32_t id);

  // The role that a session logged in as.
  std::optional<Oid> RoleOf(int32_t id) const;
  // Cancels its statement, or terminates it. False if it is gone.
  bool Signal(int32_t id, bool terminate);

  // Terminates the sessions of a database, except one.
  void TerminateDatabase(Oid database, int32_t spared_id);
  // Terminates all, and admits no more.
  void Close();

  size_t size() const;
  // By id, with passwords masked.
  std::vector<SessionSummary> Inspect() const;

 private:
  struct Entry {
    LocalSession* session;
    Oid role;
    Oid database;
  };

  void Attend();

  const size_t max_sessions_;

  mutable std::mutex mutex_;
  std::map<int32_t, Entry> sessions_;
  int32_t last_id_ = 0;
  bool closed_ = false;

  std::mutex requests_mutex_;
  std::condition_variable requested_;
  std::set<int32_t> requests_;
  bool stopping_ = false;

  std::thread attendant_;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SESSION_DIRECTORY_H_

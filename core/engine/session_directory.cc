#include "core/engine/session_directory.h"

#include <algorithm>

#include "core/base/utf8.h"
#include "core/engine/local_session.h"
#include "core/engine/statement_digest.h"

namespace tenon {
namespace {

Status EndedByAdministrator() {
  return SqlError(sqlstate::kAdminShutdown, "terminating connection due to administrator command");
}

}  // namespace

SessionDirectory::SessionDirectory(size_t max_sessions)
    : max_sessions_(max_sessions), attendant_(&SessionDirectory::Attend, this) {}

SessionDirectory::~SessionDirectory() {
  {
    const std::lock_guard lock(requests_mutex_);
    stopping_ = true;
  }
  requested_.notify_one();
  attendant_.join();
}

StatusOr<int32_t> SessionDirectory::Add(LocalSession& session, const Role& role,
                                        const SqlDatabase& database) {
  const std::lock_guard lock(mutex_);
  if (closed_) return SqlError(sqlstate::kCannotConnectNow, "the database system is shutting down");
  if (sessions_.size() >= max_sessions_)
    return SqlError(sqlstate::kTooManyConnections, "sorry, too many clients already");
  const auto is_full = [&](int32_t limit, Oid Entry::*field, Oid oid) {
    return limit >= 0 && !role.superuser &&
           std::count_if(sessions_.begin(), sessions_.end(),
                         [&](const auto& entry) { return entry.second.*field == oid; }) >= limit;
  };
  if (is_full(role.connection_limit, &Entry::role, role.oid)) {
    return SqlError(sqlstate::kTooManyConnections, "too many connections for role ",
                    Quoted(role.name));
  }
  if (is_full(database.connection_limit, &Entry::database, database.oid)) {
    return SqlError(sqlstate::kTooManyConnections, "too many connections for database ",
                    Quoted(database.name));
  }
  do {
    last_id_ = last_id_ % INT32_MAX + 1;
  } while (!sessions_.emplace(last_id_, Entry{&session, role.oid, database.oid}).second);
  return last_id_;
}

void SessionDirectory::Remove(int32_t id) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(id);
}

void SessionDirectory::RequestAttention(int32_t id) {
  const std::lock_guard lock(requests_mutex_);
  requests_.insert(id);
  requested_.notify_one();
}

std::optional<Oid> SessionDirectory::RoleOf(int32_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) return std::nullopt;
  return found->second.role;
}

bool SessionDirectory::Signal(int32_t id, bool terminate) {
  const std::lock_guard lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) return false;
  LocalSession& session = *found->second.session;
  terminate ? session.Terminate(EndedByAdministrator()) : session.Cancel();
  return true;
}

void SessionDirectory::TerminateDatabase(Oid database, int32_t spared_id) {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, entry] : sessions_) {
    if (entry.database == database && id != spared_id)
      entry.session->Terminate(EndedByAdministrator());
  }
}

void SessionDirectory::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  for (const auto& [id, entry] : sessions_) entry.session->Terminate(EndedByAdministrator());
}

size_t SessionDirectory::size() const {
  const std::lock_guard lock(mutex_);
  return sessions_.size();
}

std::vector<SessionSummary> SessionDirectory::Inspect() const {
  std::vector<SessionSummary> summaries;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, entry] : sessions_)
      summaries.emplace_back(entry.session->activity().Summary()).process_id = id;
  }
  for (SessionSummary& summary : summaries) {
    // One byte short, so that a character that the copy cut in two is dropped.
    summary.query = MaskPasswords(Excerpt(summary.query, SessionActivity::kMaxQueryBytes - 1));
  }
  return summaries;
}

void SessionDirectory::Attend() {
  while (true) {
    int32_t id = 0;
    {
      std::unique_lock lock(requests_mutex_);
      requested_.wait(lock, [this] { return stopping_ || !requests_.empty(); });
      if (stopping_) return;
      id = requests_.extract(requests_.begin()).value();
    }
    std::unique_lock lock(mutex_);
    const auto found = sessions_.find(id);
    if (found == sessions_.end()) continue;
    // A session that is busy sees its own flag, at the latest as it is unlocked.
    LocalSession& session = *found->second.session;
    const std::unique_lock ownership(session.ownership(), std::try_to_lock);
    lock.unlock();
    if (ownership.owns_lock()) session.AttendWhileIdle();
  }
}

}  // namespace tenon

#include "core/runtime/session_context.h"

#include <ctime>
#include <utility>

namespace tenon {

int64_t CurrentTimestamp() {
  constexpr int64_t kUnixTimeOfYear2000 = 946'684'800;
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (now.tv_sec - kUnixTimeOfYear2000) * 1'000'000 + now.tv_nsec / 1000;
}

SessionContext::SessionContext(const ServerContext& server, Settings& settings,
                               Interrupt& interrupt, Transaction* transaction)
    : server_(server), settings_(settings), interrupt_(interrupt), transaction_(transaction) {}

SessionContext::SessionContext(const ServerContext& server, Settings& settings,
                               Interrupt& interrupt, Transaction& transaction, CatalogView& catalog)
    : SessionContext(server, settings, interrupt) {
  transaction_ = &transaction;
  catalog_ = &catalog;
}

SessionContext::~SessionContext() {
  // An attachment may use those made before it.
  while (!attachments_.empty()) attachments_.pop_back();
}

std::unique_ptr<SessionContext> SessionContext::NewWorker() {
  auto worker =
      std::make_unique<SessionContext>(server_, settings_, interrupt_, *transaction_, *catalog_);
  worker->leader_ = leader_;
  worker->process_id = process_id;
  worker->login_role = login_role;
  return worker;
}

tenon_status SessionContext::Raise(Status error) {
  error_ = std::move(error);
  return TENON_FAILED;
}

Status SessionContext::TakeError() {
  if (error_.ok())
    return SqlError(sqlstate::kInternalError, "a plugin failed without raising an error");
  return std::exchange(error_, OkStatus());
}

void SessionContext::Notify(MessageLevel level, const Status& notice) {
  if (notice_handler_ && level >= settings_.client_min_messages) {
    notice_handler_(level, ReportOf(notice));
  }
}

std::unique_ptr<SessionContext::Attachment>& SessionContext::AttachmentSlot(const void* key) {
  for (auto& [known, attachment] : attachments_) {
    if (known == key) return attachment;
  }
  return attachments_.emplace_back(key, nullptr).second;
}

}  // namespace tenon

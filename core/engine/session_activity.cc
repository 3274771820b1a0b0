#include "core/engine/session_activity.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "core/engine/statement_cache.h"

namespace tenon {
namespace {

// A timestamptz as of the kernel's last tick: a plain load, where the exact time reads the
// hardware.
int64_t CoarseTimestamp() {
  constexpr int64_t kUnixTimeOfYear2000 = 946'684'800;
  timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return (now.tv_sec - kUnixTimeOfYear2000) * 1'000'000 + now.tv_nsec / 1000;
}

}  // namespace

void SessionActivity::Start(SessionSummary constant) {
  constant_ = std::move(constant);
  resting_since_ = constant_.session_start;
}

void SessionActivity::SetQuery(std::string_view sql) {
  std::shared_ptr<const Script> freed_after_unlocking;
  const LatchHolder holder(latch_);
  script_.swap(freed_after_unlocking);
  text_size_ = sql.copy(text_.data(), text_.size());
}

void SessionActivity::SetScript(std::shared_ptr<const Script> script) {
  const LatchHolder holder(latch_);
  script_.swap(script);
}

void SessionActivity::SetApplicationName(const std::string& name) {
  if (name == application_name_) return;
  const LatchHolder holder(latch_);
  application_name_ = name;
}

void SessionActivity::ChangeTo(int32_t activity) {
  resting_since_.store(CoarseTimestamp(), std::memory_order_relaxed);
  activity_.store(activity, std::memory_order_relaxed);
}

SessionSummary SessionActivity::Summary() const {
  SessionSummary summary = constant_;
  summary.activity = activity_.load(std::memory_order_relaxed);
  summary.query_start = query_start_.load(std::memory_order_relaxed);
  summary.activity_start = summary.query_start;
  if (summary.activity != TENON_ACTIVITY_ACTIVE) {
    summary.activity_start =
        std::max(summary.query_start, resting_since_.load(std::memory_order_relaxed));
  }
  if (summary.activity != TENON_ACTIVITY_IDLE)
    summary.transaction_start = transaction_start_.load(std::memory_order_relaxed);
  const LatchHolder holder(latch_);
  summary.application_name = application_name_;
  summary.query = script_ != nullptr ? script_->sql.substr(0, kMaxQueryBytes)
                                     : std::string(text_.data(), text_size_);
  return summary;
}

}  // namespace tenon

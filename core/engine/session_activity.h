#ifndef TENON_CORE_ENGINE_SESSION_ACTIVITY_H_
#define TENON_CORE_ENGINE_SESSION_ACTIVITY_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/host/server_inspector.h"
#include "core/storage/latch.h"
#include "tenon/abi/monitor.h"

namespace tenon {

struct Script;

// What a session shows others of its doings. Its owner writes, at the cost of a few stores for a
// statement that it has just run before; anybody may call Summary.
class SessionActivity {
 public:
  static constexpr size_t kMaxQueryBytes = 1024;

  // With what never changes, before anybody else can see the session.
  void Start(SessionSummary constant);

  void SetQuery(std::string_view sql);
  void SetQuery(const std::shared_ptr<const Script>& script) {
    if (script != script_) SetScript(script);
  }
  void SetApplicationName(const std::string& name);

  void BeginStatement(int64_t statement_time, int64_t transaction_time) {
    query_start_.store(statement_time, std::memory_order_relaxed);
    transaction_start_.store(transaction_time, std::memory_order_relaxed);
    activity_.store(TENON_ACTIVITY_ACTIVE, std::memory_order_relaxed);
  }
  // `activity` is a TENON_ACTIVITY_ value.
  void Rest(int32_t activity) {
    if (activity != activity_.load(std::memory_order_relaxed)) ChangeTo(activity);
  }

  // Passwords are not yet masked in its query.
  SessionSummary Summary() const;

 private:
  void SetScript(std::shared_ptr<const Script> script);
  void ChangeTo(int32_t activity);

  SessionSummary constant_;
  std::atomic<int32_t> activity_ = TENON_ACTIVITY_IDLE;
  std::atomic<int64_t> query_start_ = 0;
  std::atomic<int64_t> transaction_start_ = 0;
  std::atomic<int64_t> resting_since_ = 0;

  // The owner changes the rest under the latch, and others read it under the latch.
  mutable Latch latch_;
  std::string application_name_;
  std::shared_ptr<const Script> script_;  // If it is null, `text_` has the query.
  size_t text_size_ = 0;
  std::array<char, kMaxQueryBytes> text_{};
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SESSION_ACTIVITY_H_

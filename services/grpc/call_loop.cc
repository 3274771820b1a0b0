#include "services/grpc/call_loop.h"

#include <utility>

namespace tenon::rpc {
namespace {

constexpr size_t kMaxFollowers = 8;
constexpr std::chrono::milliseconds kWatchTick(1);

}  // namespace

CallLoop::~CallLoop() {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [this] { return calls_ == 0; });
  queue_->Shutdown();
  emptied_.wait(lock, [this] { return threads_ == 0; });
}

void CallLoop::Start() {
  const std::lock_guard lock(mutex_);
  RouseFollower();
}

void CallLoop::HandOver() {
  const std::lock_guard lock(mutex_);
  if (leader_ != std::this_thread::get_id()) return;
  leader_ = {};
  RouseFollower();
}

void CallLoop::HandOverIfSlow() {
  const std::lock_guard lock(mutex_);
  leader_is_busy_ = true;
  ++busy_count_;
  if (!is_watched_) RouseFollower();
}

void CallLoop::RouseFollower() {
  if (followers_ > 0) return roused_.notify_one();
  if (threads_ == max_threads_) return;
  ++threads_;
  ++followers_;
  std::thread(&CallLoop::Run, this).detach();
}

bool CallLoop::AwaitLead(std::unique_lock<std::mutex>& lock) {
  // A follower watches for as long as the leader keeps getting busy.
  uint64_t seen_count = busy_count_;
  while (!is_drained_ && leader_ != std::thread::id()) {
    if (!is_watched_ && (leader_is_busy_ || seen_count != busy_count_)) {
      seen_count = busy_count_;
      is_watched_ = true;
      const bool timed_out = roused_.wait_for(lock, kWatchTick) == std::cv_status::timeout;
      is_watched_ = false;
      if (timed_out && leader_is_busy_ && seen_count == busy_count_) break;
    } else if (followers_ > kMaxFollowers) {
      return false;
    } else {
      roused_.wait(lock);
    }
  }
  leader_ = std::this_thread::get_id();
  leader_is_busy_ = false;
  return !is_drained_;
}

bool CallLoop::NextEvent(bool is_prompt, void*& tag, bool& ok) {
  auto status = grpc::CompletionQueue::TIMEOUT;
  const auto probe = [&] {
    status = queue_->AsyncNext(&tag, &ok, gpr_time_0(GPR_CLOCK_MONOTONIC));
    return status != grpc::CompletionQueue::TIMEOUT;
  };
  if (is_prompt && (probe() || busy_poll_.Await(probe)))
    return status == grpc::CompletionQueue::GOT_EVENT;
  return queue_->Next(&tag, &ok);
}

void CallLoop::Run() {
  std::unique_lock lock(mutex_);
  for (; AwaitLead(lock); ++followers_) {
    --followers_;
    for (bool is_prompt = false; leader_ == std::this_thread::get_id() && !is_drained_;) {
      is_prompt |= std::exchange(leader_is_busy_, false);
      lock.unlock();
      void* tag = nullptr;
      bool ok = false;
      const bool has_event = NextEvent(is_prompt, tag, ok);
      if (has_event) {
        const auto [call, event] = *static_cast<AsyncCall::Tag*>(tag);
        call->Handle(event, ok);
      }
      lock.lock();
      is_drained_ |= !has_event;
    }
  }
  --followers_;
  if (is_drained_) roused_.notify_all();
  if (--threads_ == 0) emptied_.notify_all();
}

AsyncCall::AsyncCall(CallLoop& loop) : loop_(loop) {
  for (int event = 0; event <= kEnd; ++event) tags_[event] = {this, static_cast<Event>(event)};
  context_.AsyncNotifyWhenDone(Expect(kEnd));
  const std::lock_guard lock(loop_.mutex_);
  ++loop_.calls_;
}

AsyncCall::~AsyncCall() = default;

void AsyncCall::Release() {
  if (--holds_ != 0) return;
  CallLoop& loop = loop_;
  delete this;
  const std::lock_guard lock(loop.mutex_);
  if (--loop.calls_ == 0) loop.emptied_.notify_all();
}

void AsyncCall::Handle(Event event, bool ok) {
  if (event == kArrival && ok) OnArrival();
  if (event == kArrival && !ok) --holds_;  // A call that never began has no kEnd.
  if (event == kRead) OnRead(ok);
  if (event == kWrite) OnWrite(ok);
  if (event == kAlarm) OnAlarm(ok);
  if (event == kEnd && context_.IsCancelled()) OnCancel();
  Release();
}

}  // namespace tenon::rpc

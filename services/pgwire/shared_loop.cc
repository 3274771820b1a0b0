#include "services/pgwire/shared_loop.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <string>
#include <utility>

#include "core/base/status.h"
#include "services/pgwire/session_thread.h"

namespace tenon::pgwire {
namespace {

constexpr uint64_t kStopTicket = 0;
constexpr int kEventsPerRound = 64;

// A quicker step cannot have slept for long enough to matter.
constexpr std::chrono::microseconds kQuickStep(50);
// Sharing saves nothing on steps that are longer on average.
constexpr std::chrono::microseconds kMeanStep(100);
constexpr std::chrono::nanoseconds kMostSpareTime = std::chrono::milliseconds(4);

// After so many a guest chooses its loop anew.
constexpr uint64_t kLongestStay = 2048;
// While a crowd moves in, its threads starve the loop for a moment. That must not drive it out.
constexpr int kTicksOfPreemption = 12;

bool IsRunnable(pid_t thread) {
  std::string status;
  std::getline(std::ifstream(Cat("/proc/self/task/", thread, "/stat")), status);
  return status.find(") R ") != std::string::npos;
}

std::chrono::nanoseconds CpuTimeOf(pthread_t thread) {
  clockid_t clock{};
  timespec time{};
  if (pthread_getcpuclockid(thread, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool Watch(int epoll, int fd, uint64_t ticket) {
  epoll_event event{.events = EPOLLIN, .data = {.u64 = ticket}};
  return epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) == 0;
}

}  // namespace

SharedLoop::SharedLoop()
    : epoll_(epoll_create1(EPOLL_CLOEXEC)), stop_event_(eventfd(0, EFD_CLOEXEC)) {}

std::unique_ptr<SharedLoop> SharedLoop::Start() {
  std::unique_ptr<SharedLoop> loop(new SharedLoop);
  if (!Watch(loop->epoll_, loop->stop_event_, kStopTicket)) return nullptr;
  loop->thread_ = StartSessionThread([started = loop.get()] { started->Run(); });
  return loop->thread_ ? std::move(loop) : nullptr;
}

SharedLoop::~SharedLoop() {
  if (thread_) {
    eventfd_write(stop_event_, 1);
    pthread_join(*thread_, nullptr);
  }
  close(stop_event_);
  close(epoll_);
}

SharedLoop::Stay SharedLoop::Host(int fd, Step step) {
  std::unique_lock lock(mutex_);
  if (is_stalled_ || guests_.size() >= seats_ || !Watch(epoll_, fd, ++last_ticket_)) return {};
  Guest guest{fd, step};
  guests_[last_ticket_] = &guest;
  guest.leaving.wait(lock, [&] { return guest.has_left; });
  return guest.stay;
}

void SharedLoop::SetSeats(size_t seats) {
  const std::lock_guard lock(mutex_);
  seats_ = seats;
  SendBackAllBut(seats);
}

void SharedLoop::RelieveIfStalled() {
  const std::lock_guard lock(mutex_);
  if (running_ == nullptr || is_stalled_) return;
  if (ticks_in_step_++ == 0) {
    cpu_time_at_first_tick_ = CpuTimeOf(*thread_);
    return;
  }
  const bool is_only_preempted =
      CpuTimeOf(*thread_) - cpu_time_at_first_tick_ < kTick / 2 && IsRunnable(thread_id_);
  if (is_only_preempted && ticks_in_step_ <= kTicksOfPreemption) return;
  is_stalled_ = true;
  SendBackAllBut(0);
}

SharedLoop::Switches SharedLoop::CountSwitches() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  const Switches before = std::exchange(switches_, {usage.ru_nvcsw, usage.ru_nivcsw});
  return {switches_.sleeps - before.sleeps, switches_.preemptions - before.preemptions};
}

void SharedLoop::Run() {
  thread_id_ = gettid();
  while (true) {
    epoll_event events[kEventsPerRound];
    const int count = epoll_wait(epoll_, events, kEventsPerRound, -1);
    CountSwitches();
    std::unique_lock lock(mutex_);
    for (int i = 0; i < count; ++i) {
      if (events[i].data.u64 == kStopTicket) return;
      Serve(events[i].data.u64, lock);
    }
  }
}

void SharedLoop::Serve(uint64_t ticket, std::unique_lock<std::mutex>& lock) {
  const auto place = guests_.find(ticket);
  if (place == guests_.end()) return;
  Guest& guest = *place->second;
  running_ = &guest;
  ticks_in_step_ = 0;
  lock.unlock();

  const auto start = std::chrono::steady_clock::now();
  const bool goes_on = guest.step();
  const auto took = std::chrono::steady_clock::now() - start;
  const Switches switches = took > kQuickStep ? CountSwitches() : Switches{};

  lock.lock();
  running_ = nullptr;
  ++guest.stay.steps;
  if (switches.preemptions == 0)
    guest.spare_time = std::min(guest.spare_time + kMeanStep - took, kMostSpareTime);
  const bool held_up =
      std::exchange(is_stalled_, false) || switches.sleeps != 0 || guest.spare_time.count() < 0;
  if (!goes_on || held_up || guests_.size() > seats_ || guest.stay.steps == kLongestStay)
    Dismiss(guests_.find(ticket), !goes_on ? End::kOver : held_up ? End::kHeldUp : End::kSentBack);
}

SharedLoop::Guests::iterator SharedLoop::Dismiss(Guests::iterator place, End end) {
  Guest& guest = *place->second;
  epoll_ctl(epoll_, EPOLL_CTL_DEL, guest.fd, nullptr);
  guest.stay.end = end;
  guest.has_left = true;
  guest.leaving.notify_one();
  return guests_.erase(place);
}

// The one whose step is running stays.
void SharedLoop::SendBackAllBut(size_t kept) {
  for (auto place = guests_.begin(); place != guests_.end() && guests_.size() > kept;)
    place = place->second == running_ ? std::next(place) : Dismiss(place, End::kSentBack);
}

}  // namespace tenon::pgwire

// A plugin that uses each part of the runtime table, and shows the outcome through SQL.
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "tenon/helpers.h"
#include "tenon/plugin.h"

namespace tenon::probe {
namespace {

struct Shared {
  std::atomic<int64_t> ticks;
  std::atomic<int64_t> released;
};

struct PerSession {
  int64_t commits;
  int64_t aborts;
  char last_sqlstate[6];
  tenon_timer* timer;
};

Shared* shared = nullptr;
const tenon_resource_kind* token_kind = nullptr;

PerSession& StateOf(tenon_session* session) {
  return *static_cast<PerSession*>(
      host->runtime->session_memory(session, &shared, sizeof(PerSession)));
}

constexpr tenon_observer kObserver = {
    .size = sizeof(tenon_observer),
    .statement_end =
        [](tenon_session* session, void*, const tenon_statement* statement) {
          if (statement->sqlstate != nullptr)
            std::snprintf(StateOf(session).last_sqlstate, 6, "%s", statement->sqlstate);
        },
    .transaction_end =
        [](tenon_session* session, void*, int32_t committed) {
          ++(committed != 0 ? StateOf(session).commits : StateOf(session).aborts);
        },
    .session_end =
        [](tenon_session* session, void*) {
          if (StateOf(session).timer != nullptr) host->runtime->close_timer(StateOf(session).timer);
        },
};

tenon_status Tick(tenon_session* session, void*) {
  while (host->session->sleep(session, 1000) == TENON_OK) {
    if (host->runtime->in_transaction(session) == 0) ++shared->ticks;
  }
  return TENON_FAILED;
}

std::string Observed(Call& call) {
  const PerSession& state = StateOf(call.session());
  return Cat(state.commits, " ", state.aborts, " ", state.last_sqlstate);
}

bool ArmAlarm(Call& call, int32_t microseconds) {
  const auto ring = [](tenon_session* session, void*) { return Raise(session, "P0001", "alarm"); };
  tenon_timer*& timer = StateOf(call.session()).timer;
  if (timer == nullptr &&
      !call.Check(host->runtime->open_timer(call.session(), "alarm", ring, nullptr, &timer)))
    return false;
  microseconds < 0 ? host->runtime->disarm_timer(timer)
                   : host->runtime->arm_timer(timer, microseconds);
  return true;
}

bool Hold(Call& call, int64_t handle, bool then_forget) {
  if (!call.Check(host->runtime->reserve_resource(call.session()))) return false;
  host->runtime->remember_resource(call.session(), token_kind, handle);
  if (then_forget) host->runtime->forget_resource(call.session(), token_kind, handle);
  return true;
}

int64_t Ticks() { return shared->ticks; }
bool InTransaction(Call& call) { return host->runtime->in_transaction(call.session()) != 0; }
int64_t Released() { return shared->released; }
std::string Mood(Call& call) { return host->session->setting(call.session(), "probe.mood"); }
bool Throw() { throw std::runtime_error("thrown"); }

// Fails, with a report of whether a view of a page was valid before and after a change to it.
tenon_status BuildCracked(const tenon_index* index, tenon_build*) {
  const tenon_storage_api& storage = *host->storage;
  tenon_latch* latch = nullptr;
  const auto clear_and_unlatch = [&] {
    const tenon_page_step step{.page = latch, .kind = TENON_PAGE_CLEAR};
    const tenon_status status = storage.change(index->file, &step, 1);
    storage.unlatch(latch);
    return status;
  };
  TENON_TRY(storage.allocate_page(index->file, &latch));
  TENON_TRY(clear_and_unlatch());
  tenon_page_view view;
  TENON_TRY(storage.latch_page(index->file, 0, TENON_LATCH_SHARED, &latch));
  storage.latched_view(latch, &view);
  storage.unlatch(latch);
  const int was_valid = tenon_view_is_valid(&view);
  TENON_TRY(storage.latch_page(index->file, 0, TENON_LATCH_EXCLUSIVE, &latch));
  TENON_TRY(clear_and_unlatch());
  const std::string report = Cat("valid ", was_valid, ", then ", tenon_view_is_valid(&view));
  return storage.report_damage(index->file, 0, report.c_str());
}

constexpr auto kNeverRuns = [](auto...) -> tenon_status { return TENON_FAILED; };
constexpr tenon_index_method kCracked = {
    .size = sizeof kCracked,
    .capabilities = TENON_INDEX_KEY_BYTES,
    .name = "cracked",
    .build = BuildCracked,
    .insert = kNeverRuns,
    .vacuum = kNeverRuns,
    .open_scan = kNeverRuns,
    .start_scan = kNeverRuns,
    .next_matches = kNeverRuns,
    .close_scan = [](void*) {},
};

constexpr ScalarRow kFunctions[] = {
    {"probe_observed", "() -> text", kVolatile, Kernel<Observed>},
    {"probe_alarm", "(int4) -> bool", kVolatile, Kernel<ArmAlarm>},
    {"probe_hold", "(int8, bool) -> bool", kVolatile, Kernel<Hold>},
    {"probe_ticks", "() -> int8", kVolatile, Kernel<Ticks>},
    {"probe_in_transaction", "() -> bool", kVolatile, Kernel<InTransaction>},
    {"probe_released", "() -> int8", kVolatile, Kernel<Released>},
    {"probe_mood", "() -> text", kStable, Kernel<Mood>},
    {"probe_throw", "() -> bool", kVolatile, Kernel<Throw>},
};

void Init(Registrar& registrar) {
  const tenon_runtime_api& runtime = *host->runtime;
  tenon_registrar* handle = registrar.handle();
  void* memory = nullptr;
  registrar.Check(runtime.attach_segment(registrar.session(), "probe", sizeof(Shared), &memory));
  shared = static_cast<Shared*>(memory);
  registrar.Check(runtime.add_observer(handle, &kObserver));
  const tenon_worker worker{.size = sizeof worker, .name = "ticker", .run = Tick};
  registrar.Check(runtime.add_worker(handle, &worker));
  const tenon_setting mood{.size = sizeof mood,
                           .name = "probe.mood",
                           .description = "A word of four letters.",
                           .default_value = "calm",
                           .type = TENON_SETTING_TEXT};
  registrar.Check(runtime.add_setting(handle, &mood));
  registrar.Check(runtime.add_setting_check(
      handle, mood.name,
      [](void*, tenon_slice word, char* kept, size_t capacity) -> int32_t {
        return std::snprintf(kept, capacity, "%.*s", static_cast<int>(word.size), word.data) == 4;
      },
      nullptr));
  registrar.Check(runtime.add_resource_kind(
      handle, "token", [](void*, uint64_t) { ++shared->released; }, nullptr, &token_kind));
  registrar.Check(host->index->register_method(handle, &kCracked));
  registrar.Add(kFunctions);
}

}  // namespace
}  // namespace tenon::probe

TENON_PLUGIN(tenon::probe::Init, .name = "probe", .version = "1")

#include "services/index_kit/trial.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "services/index_kit/machine.h"
#include "services/index_kit/verifier.h"
#include "services/index_kit/workload.h"

namespace tenon::kit {
namespace {

class Trial {
 public:
  Trial(const IndexDescription& description, const std::filesystem::path& plugin_dir)
      : description_(description),
        machine_(plugin_dir),
        workload_(description),
        verifier_(description, workload_),
        random_(description.seed) {}

  Status Run() {
    RETURN_IF_ERROR(Stage("while setting up", [&] { return SetUp(); }));
    RETURN_IF_ERROR(Stage("after the build", [&] { return Verify(); }));
    for (round_ = 1; round_ <= description_.rounds; ++round_) RETURN_IF_ERROR(RunRound());
    round_ = 0;
    RETURN_IF_ERROR(Stage("in REINDEX", [&] { return RunSql("REINDEX INDEX kit_index"); }));
    return Stage("after REINDEX and power loss", [&] { return Restart(false); });
  }

  std::string Summary() const {
    return Cat(transactions_.load(), " transactions, ", vacuums_.load(), " vacuums, ",
               description_.rounds + 1, " power losses, ", verifier_.Summary());
  }

 private:
  // What one thread does once. It is repeated until the storm is over.
  using Step = std::function<Status(KitSession&)>;

  Status RunRound() {
    if (round_ % 2 == 0) {
      RETURN_IF_ERROR(
          Stage("while deleting", [&] { return RunSql(workload_.DeleteMost(random_)); }));
    }
    RETURN_IF_ERROR(Stage("during concurrent writes", [&] { return Storm(false); }));
    RETURN_IF_ERROR(Stage("after concurrent writes", [&] { return Verify(); }));
    RETURN_IF_ERROR(Stage("during concurrent writes", [&] { return Storm(true); }));
    return Stage("after power loss", [&] { return Restart(/*small_pool=*/round_ % 2 == 1); });
  }

  Status Stage(std::string_view when, const std::function<Status()>& work) const {
    const Status status = work();
    if (status.ok()) return status;
    Report report = ReportOf(status);
    report.message = Cat(when, round_ == 0 ? "" : Cat(" in round ", round_), ": ", report.message);
    return SqlError(std::move(report));
  }

  Status SetUp() {
    RETURN_IF_ERROR(machine_.PowerOn(/*small_pool=*/false));
    for (const std::string& sql : description_.setup) RETURN_IF_ERROR(RunSql(sql));
    RETURN_IF_ERROR(RunSql(workload_.Create()));
    return RunSql(Cat("CREATE INDEX kit_index ON kit ", description_.index));
  }

  Status RunSql(const std::string& sql) {
    ASSIGN_OR_RETURN(const auto session, machine_.Connect());
    return session->Run(sql);
  }

  Status Verify() {
    ASSIGN_OR_RETURN(const auto session, machine_.Connect());
    return verifier_.CompareAll(*session);
  }

  Status Restart(bool small_pool) {
    machine_.PowerOff(random_());
    RETURN_IF_ERROR(machine_.PowerOn(small_pool));
    return Verify();
  }

  // Writers, vacuum and a reader at once. With `cuts_power` it ends as the disk fails under them,
  // and takes no checkpoint, which would save changes that were not logged.
  Status Storm(bool cuts_power) {
    const int64_t length = kWriters * kTransactionsPerWriter / (cuts_power ? 3 : 1);
    const int64_t operations_until_cut = 1 + static_cast<int64_t>(random_() % 12);
    std::atomic<int64_t> done = 0;
    std::atomic<bool> is_over = false;
    std::vector<Step> steps;
    for (int writer = 0; writer < kWriters; ++writer) {
      steps.emplace_back(
          [&, writer, random = std::mt19937_64(random_())](KitSession& session) mutable {
            RETURN_IF_ERROR(session.Run(workload_.Transaction(writer, random)));
            ++transactions_;
            if (++done != length) return OkStatus();
            if (cuts_power) {
              machine_.FailDiskAfter(operations_until_cut);
            } else {
              is_over = true;
            }
            return OkStatus();
          });
    }
    steps.emplace_back([&, due = int64_t{0}](KitSession& session) mutable {
      if (done < due) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        return OkStatus();
      }
      due = done + kWriters;
      RETURN_IF_ERROR(session.Run("VACUUM kit"));
      return ++vacuums_ % 4 == 0 && !cuts_power ? session.Run("CHECKPOINT") : OkStatus();
    });
    steps.emplace_back([&](KitSession& session) { return verifier_.CompareSome(session, 2); });
    return RepeatTogether(steps, is_over);
  }

  Status RepeatTogether(const std::vector<Step>& steps, std::atomic<bool>& is_over) {
    std::vector<std::unique_ptr<KitSession>> sessions(steps.size());
    for (auto& session : sessions) {
      ASSIGN_OR_RETURN(session, machine_.Connect());
    }
    std::mutex mutex;
    Status first_fault;
    std::vector<std::thread> threads;
    for (size_t i = 0; i < steps.size(); ++i) {
      threads.emplace_back([&, i] {
        Status status;
        while (status.ok() && !is_over) status = steps[i](*sessions[i]);
        is_over = true;
        sessions[i].reset();  // Others may be waiting for its transaction.
        // A dead disk excuses an error, but not a wrong answer.
        if (machine_.disk_has_failed() && !HasSqlState(status, sqlstate::kIndexCorrupted)) return;
        const std::lock_guard<std::mutex> lock(mutex);
        first_fault.Update(status);
      });
    }
    for (std::thread& thread : threads) thread.join();
    return first_fault;
  }

  const IndexDescription& description_;
  Machine machine_;
  Workload workload_;
  Verifier verifier_;
  std::mt19937_64 random_;
  int64_t round_ = 0;
  std::atomic<int64_t> transactions_ = 0;
  std::atomic<int64_t> vacuums_ = 0;
};

}  // namespace

StatusOr<std::string> RunTrial(const IndexDescription& description,
                               const std::filesystem::path& plugin_dir) {
  Trial trial(description, plugin_dir);
  RETURN_IF_ERROR(trial.Run());
  return trial.Summary();
}

}  // namespace tenon::kit

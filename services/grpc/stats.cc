#include "services/grpc/stats.h"

#include <grpcpp/alarm.h>

#include <algorithm>
#include <map>

#include "core/base/scram.h"
#include "services/grpc/errors.h"

namespace tenon::rpc {
namespace {

constexpr uint32_t kDefaultPageSize = 1000;
constexpr size_t kMaxPageBytes = 2 << 20;
constexpr size_t kMaxLabelBytes = 4 << 10;
constexpr uint32_t kDefaultIntervalMs = 1000;
constexpr uint32_t kMinIntervalMs = 100;

// By a key of name and labels. A page token is the last key of its page, so that paging neither
// repeats nor skips a metric that exists throughout.
using SortedSamples = std::multimap<std::string, MetricSample>;

bool Matches(const MetricSample& sample, const v1::GetStatsRequest& filter) {
  return sample.name.starts_with(filter.name_prefix()) &&
         std::all_of(filter.labels().begin(), filter.labels().end(), [&](const auto& wanted) {
           return std::count(sample.labels.begin(), sample.labels.end(),
                             std::pair(wanted.first, wanted.second)) != 0;
         });
}

grpc::Status Collect(Backend& backend, const grpc::ServerContextBase& context,
                     const v1::GetStatsRequest& filter, SortedSamples& sorted) {
  return backend.WithSession(context, filter.database(), "", [&](Executor& executor) -> Status {
    const std::optional<std::string> after = DecodeBase64(filter.page_token());
    if (!after) return SqlError(sqlstate::kInvalidParameterValue, "invalid page_token");
    ASSIGN_OR_RETURN(std::vector<MetricSample> samples,
                     backend.database().Metrics(executor.session()));
    for (MetricSample& sample : samples) {
      if (!Matches(sample, filter)) continue;
      std::string key = sample.name;
      for (const auto& [name, value] : sample.labels) Append(key, '\0', name, '\0', value);
      if (key > *after) sorted.emplace(std::move(key), std::move(sample));
    }
    return OkStatus();
  });
}

// Moves the first samples into `page`.
void TakePage(SortedSamples& samples, uint32_t page_size, v1::GetStatsResponse& page) {
  page.Clear();
  size_t bytes = 0;
  for (uint32_t left = page_size == 0 ? kDefaultPageSize : page_size; !samples.empty();) {
    const auto first = samples.extract(samples.begin());
    v1::Metric& metric = *page.add_metrics();
    metric.set_name(first.mapped().name);
    metric.set_value(first.mapped().value);
    for (const auto& [name, value] : first.mapped().labels)
      (*metric.mutable_labels())[name] = Abridged(value, kMaxLabelBytes);
    bytes += metric.ByteSizeLong();
    if (--left == 0 || bytes >= kMaxPageBytes) {
      if (!samples.empty()) page.set_next_page_token(EncodeBase64(first.key()));
      break;
    }
  }
}

// Exactly one step is pending at any time: collecting, a write or the alarm.
class StatsStream final : public grpc::ServerWriteReactor<v1::GetStatsResponse> {
 public:
  StatsStream(Backend& backend, grpc::CallbackServerContext& context,
              const v1::WatchStatsRequest& request)
      : backend_(backend), context_(context), request_(request) {}

  void StartRound() {
    backend_.Schedule([this] {
      const grpc::Status status = Collect(backend_, context_, request_.filter(), unsent_);
      status.ok() ? WritePage() : Finish(status);
    });
  }

  void OnWriteDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::CANCELLED);
    if (!unsent_.empty()) return WritePage();
    const uint32_t asked_ms = request_.interval_ms();
    const std::chrono::milliseconds interval(asked_ms == 0 ? kDefaultIntervalMs
                                                           : std::max(asked_ms, kMinIntervalMs));
    const std::lock_guard lock(mutex_);
    alarm_ = std::make_unique<grpc::Alarm>();
    alarm_->Set(std::chrono::system_clock::now() + interval,
                [this](bool fired) { fired ? StartRound() : Finish(grpc::Status::CANCELLED); });
    if (cancelled_) alarm_->Cancel();
  }

  void OnCancel() override {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    if (alarm_ != nullptr) alarm_->Cancel();
  }

  void OnDone() override {
    { const std::lock_guard wait_for_holder(mutex_); }
    delete this;
  }

 private:
  void WritePage() {
    TakePage(unsent_, request_.filter().page_size(), page_);
    StartWrite(&page_);
  }

  Backend& backend_;
  grpc::CallbackServerContext& context_;
  const v1::WatchStatsRequest& request_;
  SortedSamples unsent_;
  v1::GetStatsResponse page_;

  std::mutex mutex_;
  std::unique_ptr<grpc::Alarm> alarm_;
  bool cancelled_ = false;
};

}  // namespace

grpc::Status GetStatsPage(Backend& backend, const grpc::ServerContextBase& context,
                          const v1::GetStatsRequest& request, v1::GetStatsResponse& response) {
  SortedSamples samples;
  grpc::Status status = Collect(backend, context, request, samples);
  TakePage(samples, request.page_size(), response);
  return status;
}

grpc::ServerWriteReactor<v1::GetStatsResponse>* StartStatsStream(
    Backend& backend, grpc::CallbackServerContext& context, const v1::WatchStatsRequest& request) {
  auto* stream = new StatsStream(backend, context, request);
  stream->StartRound();
  return stream;
}

}  // namespace tenon::rpc

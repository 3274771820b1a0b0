#include "services/grpc/stats.h"

#include <grpcpp/alarm.h>

#include <algorithm>

#include "core/base/scram.h"

namespace tenon::rpc {
namespace {

constexpr uint32_t kDefaultPageSize = 1000;
constexpr uint32_t kMaxPageSize = 20'000;
constexpr size_t kMaxPageBytes = 2 << 20;
constexpr uint32_t kDefaultIntervalMs = 1000;
constexpr uint32_t kMinIntervalMs = 100;

size_t PageSizeOf(const v1::GetStatsRequest& request) {
  return request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize);
}

// A page token is the last key of its page, so that paging neither repeats nor skips a metric that
// exists throughout.
grpc::Status Collect(Backend& backend, const grpc::ServerContextBase& context,
                     const v1::GetStatsRequest& request, size_t limit, MetricSamples& samples) {
  return backend.WithSession(context, request.database(), "", [&](Executor& executor) -> Status {
    const std::optional<std::string> after = DecodeBase64(request.page_token());
    if (!after) return SqlError(sqlstate::kInvalidParameterValue, "invalid page_token");
    MetricFilter filter{.name_prefix = request.name_prefix(), .after_key = *after, .limit = limit};
    for (const auto& label : request.labels())
      filter.labels.emplace_back(label.first, label.second);
    ASSIGN_OR_RETURN(samples, backend.database().Metrics(executor.session(), filter));
    return OkStatus();
  });
}

// Moves the first samples into `page`.
void TakePage(MetricSamples& samples, size_t page_size, v1::GetStatsResponse& page) {
  page.Clear();
  size_t bytes = 0;
  while (!samples.empty()) {
    const auto first = samples.extract(samples.begin());
    const MetricSample& sample = first.mapped();
    v1::Metric& metric = *page.add_metrics();
    metric.set_name(sample.family->name);
    metric.set_value(sample.value);
    for (const auto& [name, value] : sample.labels) (*metric.mutable_labels())[name] = value;
    bytes += metric.ByteSizeLong();
    if (--page_size == 0 || bytes >= kMaxPageBytes) {
      if (!samples.empty()) page.set_next_page_token(EncodeBase64(first.key()));
      break;
    }
  }
}

// Exactly one step is pending at any time: collecting, a write or the alarm.
class StatsStream final : public AsyncCall {
 public:
  explicit StatsStream(const CallSetting& setting) : AsyncCall(setting.loop), setting_(setting) {
    setting.service.RequestWatchStats(&context_, &request_, &writer_, loop_.queue(), loop_.queue(),
                                      Expect(kArrival));
  }

 private:
  void OnArrival() override {
    ServeWatchStats(setting_);
    StartRound();
  }

  void OnAlarm(bool ok) override {
    if (ok) StartRound();
  }

  void OnWrite(bool ok) override {
    if (!ok) return;
    if (!unsent_.empty()) return WritePage();
    const uint32_t asked_ms = request_.interval_ms();
    const std::chrono::milliseconds interval(asked_ms == 0 ? kDefaultIntervalMs
                                                           : std::max(asked_ms, kMinIntervalMs));
    const std::lock_guard lock(mutex_);
    if (cancelled_) return;
    alarm_.emplace().Set(loop_.queue(), std::chrono::system_clock::now() + interval,
                         Expect(kAlarm));
  }

  void OnCancel() override {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    if (alarm_) alarm_->Cancel();
  }

  void StartRound() {
    loop_.HandOver();
    const grpc::Status status =
        Collect(setting_.backend, context_, request_.filter(), SIZE_MAX, unsent_);
    status.ok() ? WritePage() : writer_.Finish(status, Expect(kFinish));
  }

  void WritePage() {
    v1::GetStatsResponse page;
    TakePage(unsent_, PageSizeOf(request_.filter()), page);
    writer_.Write(page, Expect(kWrite));
  }

  const CallSetting setting_;
  v1::WatchStatsRequest request_;
  grpc::ServerAsyncWriter<v1::GetStatsResponse> writer_{&context_};
  MetricSamples unsent_;

  std::mutex mutex_;
  std::optional<grpc::Alarm> alarm_;
  bool cancelled_ = false;
};

}  // namespace

grpc::Status GetStatsPage(Backend& backend, const grpc::ServerContextBase& context,
                          const v1::GetStatsRequest& request, v1::GetStatsResponse& response) {
  MetricSamples samples;
  // One more than fits tells whether there is another page.
  grpc::Status status = Collect(backend, context, request, PageSizeOf(request) + 1, samples);
  TakePage(samples, PageSizeOf(request), response);
  return status;
}

void ServeWatchStats(const CallSetting& setting) { new StatsStream(setting); }

}  // namespace tenon::rpc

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
class StatsStream final : public grpc::ServerWriteReactor<v1::GetStatsResponse> {
 public:
  StatsStream(Backend& backend, grpc::CallbackServerContext& context,
              const v1::WatchStatsRequest& request)
      : backend_(backend), context_(context), request_(request) {}

  void StartRound() {
    backend_.Schedule([this] {
      const grpc::Status status = Collect(backend_, context_, request_.filter(), SIZE_MAX, unsent_);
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
    TakePage(unsent_, PageSizeOf(request_.filter()), page_);
    StartWrite(&page_);
  }

  Backend& backend_;
  grpc::CallbackServerContext& context_;
  const v1::WatchStatsRequest& request_;
  MetricSamples unsent_;
  v1::GetStatsResponse page_;

  std::mutex mutex_;
  std::unique_ptr<grpc::Alarm> alarm_;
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

grpc::ServerWriteReactor<v1::GetStatsResponse>* StartStatsStream(
    Backend& backend, grpc::CallbackServerContext& context, const v1::WatchStatsRequest& request) {
  auto* stream = new StatsStream(backend, context, request);
  stream->StartRound();
  return stream;
}

}  // namespace tenon::rpc

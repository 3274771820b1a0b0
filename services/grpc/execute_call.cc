#include "services/grpc/execute_call.h"

namespace tenon::rpc {
namespace {

constexpr int kAwaitedCalls = 4;

// After a call that took longer than kQuickCall, or that arrived during another, this many are
// expected to be worth a thread each.
constexpr int kWaryCalls = 16;
constexpr std::chrono::microseconds kQuickCall(300);

// What the calls share.
struct Traffic {
  std::atomic<int> awaited = 0;
  std::atomic<int> under_way = 0;
  std::atomic<int> wary_calls = 0;
};

class ExecuteCall final : public AsyncCall, public Outlet {
 public:
  ExecuteCall(const CallSetting& setting, std::shared_ptr<Traffic> traffic)
      : AsyncCall(setting.loop), setting_(setting), traffic_(std::move(traffic)) {
    ++traffic_->awaited;
    setting.service.RequestExecute(&context_, &request_, &writer_, loop_.queue(), loop_.queue(),
                                   Expect(kArrival));
  }
  ~ExecuteCall() override { traffic_->under_way -= has_arrived_ ? 1 : 0; }

  ResultList& results() override { return *response_.mutable_results(); }

 private:
  void OnArrival() override {
    // While others are awaited, the successor can be made after the client has its answer.
    const bool is_last = --traffic_->awaited == 0;
    if (is_last) new ExecuteCall(setting_, traffic_);
    MakeWay();
    const auto start = std::chrono::steady_clock::now();
    if (!request_.request_id().empty()) response_.set_request_id(request_.request_id());
    const grpc::Status status = setting_.backend.WithSession(
        context_, request_.database(), request_.request_id(),
        [&](Executor& executor) { return executor.Execute(request_, *this); });
    if (std::chrono::steady_clock::now() - start > kQuickCall) traffic_->wary_calls = kWaryCalls;
    writer_.Finish(response_, status, Expect(kFinish));
    if (!is_last) new ExecuteCall(setting_, traffic_);
  }

  void MakeWay() {
    has_arrived_ = true;
    if (traffic_->under_way++ > 0) traffic_->wary_calls = kWaryCalls;
    if (traffic_->wary_calls <= 0) return loop_.HandOverIfSlow();
    --traffic_->wary_calls;
    loop_.HandOver();
  }

  const CallSetting setting_;
  const std::shared_ptr<Traffic> traffic_;
  bool has_arrived_ = false;
  v1::ExecuteRequest request_;
  v1::ExecuteResponse response_;
  grpc::ServerAsyncResponseWriter<v1::ExecuteResponse> writer_{&context_};
};

}  // namespace

void ServeExecute(const CallSetting& setting) {
  const auto traffic = std::make_shared<Traffic>();
  for (int i = 0; i < kAwaitedCalls; ++i) new ExecuteCall(setting, traffic);
}

}  // namespace tenon::rpc

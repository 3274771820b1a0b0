#include "services/shell/remote.h"

#include <grpcpp/grpcpp.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "core/base/scram.h"
#include "services/common/grpc_channel.h"
#include "tenon/v1/control.grpc.pb.h"

namespace tenon::shell {
namespace {

constexpr std::chrono::seconds kControlTimeout(30);

Status FromError(const v1::Error& error) {
  return SqlError(Report{.sqlstate = error.sqlstate(),
                         .message = error.message(),
                         .detail = error.detail(),
                         .hint = error.hint(),
                         .context = error.context(),
                         .offset = static_cast<int>(error.position()) - 1});
}

Status FromCall(const grpc::Status& status, const std::string& address) {
  v1::ErrorStatus details;
  v1::Error error;
  if (details.ParseFromString(status.error_details()) && !details.details().empty() &&
      details.details(0).UnpackTo(&error)) {
    return FromError(error);
  }
  return SqlError(sqlstate::kConnectionFailure, "no connection to a server at ", address)
      .Detail(status.error_message());
}

TextRow ToText(const v1::Row& row) {
  TextRow cells;
  for (const v1::Value& value : row.values())
    cells.push_back(value.has_null() ? Cell() : value.text());
  return cells;
}

std::shared_ptr<grpc::Channel> OpenChannel(const RemoteOptions& options) {
  const auto credentials =
      options.tls ? grpc::SslCredentials({options.tls_roots}) : grpc::InsecureChannelCredentials();
  return OpenGrpcChannel(options.address, credentials);
}

class GrpcRemote final : public Remote {
 public:
  explicit GrpcRemote(const RemoteOptions& options)
      : options_(options), stub_(v1::Control::NewStub(OpenChannel(options))) {
    Authorize(context_);
    stream_ = stub_->Session(&context_);
  }

  ~GrpcRemote() override {
    if (connected()) Finish().IgnoreError();
  }

  Status Execute(const std::string& sql, const std::vector<std::string>& parameters,
                 Receiver& receiver) override {
    RETURN_IF_ERROR(end_reason_);
    v1::SessionRequest request;
    v1::ExecuteRequest& execute = *request.mutable_execute();
    execute.set_sql(sql);
    for (const std::string& parameter : parameters) execute.add_parameters()->set_text(parameter);
    execute.set_database(options_.database);
    execute.set_encoding(v1::ENCODING_TEXT);
    execute.set_request_id(request_id_);
    stream_->Write(request);

    Status input_status;
    v1::SessionResponse response;
    for (bool has_response = stream_->Read(&response); has_response;) {
      for (const v1::Result& piece : response.results()) Deliver(piece, receiver);
      if (response.done()) {
        state_ = response.transaction_state();
        RETURN_IF_ERROR(input_status);
        return response.has_error() ? FromError(response.error()) : OkStatus();
      }
      has_response = response.wants_copy_data() ? SendCopyData(receiver, input_status, response)
                                                : stream_->Read(&response);
    }
    return end_reason_ = Finish();
  }

  void Cancel() override {
    v1::CancelRequest request;
    request.set_request_id(request_id_);
    v1::CancelResponse response;
    stub_->Cancel(ControlContext().get(), request, &response);
  }

  StatusOr<std::vector<RemoteMetric>> Metrics(const std::string& name_prefix) override {
    v1::GetStatsRequest request;
    request.set_database(options_.database);
    request.set_name_prefix(name_prefix);
    request.set_page_size(UINT32_MAX);
    std::vector<RemoteMetric> metrics;
    do {
      v1::GetStatsResponse page;
      const grpc::Status status = stub_->GetStats(ControlContext().get(), request, &page);
      if (!status.ok()) return FromCall(status, options_.address);
      for (const v1::Metric& metric : page.metrics()) {
        metrics.push_back(
            {metric.name(), {metric.labels().begin(), metric.labels().end()}, metric.value()});
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return metrics;
  }

  StatusOr<std::vector<RemotePlugin>> Plugins() override {
    v1::ListPluginsResponse response;
    const grpc::Status status = stub_->ListPlugins(ControlContext().get(), {}, &response);
    if (!status.ok()) return FromCall(status, options_.address);
    std::vector<RemotePlugin> plugins;
    for (const v1::Plugin& plugin : response.plugins())
      plugins.push_back({plugin.name(), plugin.version(), plugin.description()});
    return plugins;
  }

  Status LoadPlugin(const std::string& name) override {
    v1::LoadPluginRequest request;
    request.set_file(name.ends_with(".so") ? name : name + ".so");
    v1::LoadPluginResponse loaded;
    const grpc::Status status = stub_->LoadPlugin(ControlContext().get(), request, &loaded);
    return status.ok() ? OkStatus() : FromCall(status, options_.address);
  }

  bool connected() const override { return end_reason_.ok(); }

  std::string_view transaction_mark() const override {
    if (state_ == v1::TRANSACTION_STATE_IDLE) return "";
    return state_ == v1::TRANSACTION_STATE_ACTIVE ? "*" : "!";
  }

 private:
  void Authorize(grpc::ClientContext& context) const {
    context.AddMetadata("authorization",
                        "Basic " + EncodeBase64(Cat(options_.role, ':', options_.password)));
  }

  std::unique_ptr<grpc::ClientContext> ControlContext() const {
    auto context = std::make_unique<grpc::ClientContext>();
    Authorize(*context);
    context->set_deadline(std::chrono::system_clock::now() + kControlTimeout);
    return context;
  }

  Status Finish() {
    stream_->WritesDone();
    return FromCall(stream_->Finish(), options_.address);
  }

  void Deliver(const v1::Result& piece, Receiver& receiver) {
    for (const v1::Notice& notice : piece.notices()) {
      receiver.OnNotice(notice.severity(),
                        {notice.sqlstate(), notice.message(), notice.detail(), notice.hint()});
    }
    std::vector<RemoteColumn> columns;
    for (const v1::Column& column : piece.columns())
      columns.push_back({column.name(), column.type_oid()});
    if (!columns.empty()) receiver.OnColumns(columns);
    for (const v1::Row& row : piece.rows()) receiver.OnRow(ToText(row));
    fragments_ += piece.row_fragment();
    if (v1::Row row; piece.ends_row() && row.ParseFromString(std::exchange(fragments_, {})))
      receiver.OnRow(ToText(row));
    if (!piece.copy_data().empty()) receiver.OnCopyData(piece.copy_data());
    if (!piece.command().empty()) receiver.OnComplete(piece.command());
  }

  // Reads the next response meanwhile, so that it can stop as soon as the COPY has failed.
  bool SendCopyData(Receiver& receiver, Status& input_status, v1::SessionResponse& next) {
    std::atomic<bool> failed = false;
    bool has_next = false;
    std::thread reader([&] {
      has_next = stream_->Read(&next);
      failed = !has_next || next.done();
    });
    v1::SessionRequest request;
    while (!failed) {
      StatusOr<std::string> data = receiver.NextCopyData();
      input_status = data.status();
      if (!data.ok() || data->empty()) break;
      request.set_copy_data(*std::move(data));
      stream_->Write(request);
    }
    request.mutable_copy_end()->set_error(
        input_status.ok() ? "" : "the client could not read its input");
    stream_->Write(request);
    reader.join();
    return has_next;
  }

  const RemoteOptions options_;
  const std::string request_id_ = EncodeBase64(RandomBytes(12));
  const std::unique_ptr<v1::Control::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SessionRequest, v1::SessionResponse>> stream_;
  v1::TransactionState state_ = v1::TRANSACTION_STATE_IDLE;
  std::string fragments_;
  Status end_reason_;
};

class RowCollector final : public Receiver {
 public:
  void OnRow(TextRow row) override { rows.push_back(std::move(row)); }

  std::vector<TextRow> rows;
};

}  // namespace

StatusOr<std::unique_ptr<Remote>> Remote::Connect(const RemoteOptions& options) {
  auto remote = std::make_unique<GrpcRemote>(options);
  RETURN_IF_ERROR(remote->Query("").status());
  return remote;
}

StatusOr<std::vector<TextRow>> Remote::Query(const std::string& sql,
                                             const std::vector<std::string>& parameters) {
  RowCollector collector;
  RETURN_IF_ERROR(Execute(sql, parameters, collector));
  return std::move(collector.rows);
}

}  // namespace tenon::shell

#ifndef TENON_SERVICES_GRPC_EXECUTOR_H_
#define TENON_SERVICES_GRPC_EXECUTOR_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/database.h"
#include "services/grpc/values.h"
#include "tenon/v1/control.pb.h"

namespace tenon::rpc {

using ResultList = google::protobuf::RepeatedPtrField<v1::Result>;

// The side of a call that results go to and COPY data comes from.
class Outlet {
 public:
  virtual ~Outlet() = default;

  // Where results gather.
  virtual ResultList& results() = 0;
  // Whether there is a SendPart.
  virtual bool streams() const { return false; }
  // Sends the results so far, and leaves none.
  virtual Status SendPart() { return OkStatus(); }

  // For a COPY whose data is not in the request.
  virtual Status RequestCopyData();
  virtual StatusOr<std::optional<std::string_view>> ReadCopyData() { return std::nullopt; }
};

// A session that takes the API's requests. One thread uses it at a time, with session() locked.
class Executor final : public Client {
 public:
  // `on_end` is Client::SessionEnded.
  static StatusOr<std::unique_ptr<Executor>> Connect(Database& database, Login login,
                                                     std::function<void()> on_end = nullptr);

  const Login& login() const { return login_; }
  Session& session() { return *session_; }

  // The last results stay in the outlet for the caller to send.
  Status Execute(const v1::ExecuteRequest& request, Outlet& outlet);
  Status Describe(const v1::DescribeRequest& request, v1::DescribeResponse& response);
  // Describes the failure of the last request, with its place. The place is then forgotten.
  v1::Error TakeError(const Status& error, std::string_view request_id);

  Status StartRows(std::span<const ResultField> fields, std::span<Format> formats) override;
  Status SendRows(const Batch& batch) override;
  Status Complete(const Completion& completion) override;
  void Notice(std::string_view severity, const Report& report) override;
  Status StartCopyIn(bool binary, size_t column_count) override;
  StatusOr<std::optional<std::string_view>> ReadCopyData() override;
  Status StartCopyOut(bool binary, size_t column_count) override { return OkStatus(); }
  Status SendCopyData(std::string_view data) override;
  Status EndCopyOut() override { return OkStatus(); }
  void SessionEnded() override;

 private:
  Executor(Login login, std::function<void()> on_end)
      : login_(std::move(login)), on_end_(std::move(on_end)) {}

  Status RunRequest(const v1::ExecuteRequest& request);
  Status ApplyOptions(const v1::ExecuteRequest& request);
  Status RunStatement(const std::string& sql, const ValueList& parameters,
                      const google::protobuf::RepeatedPtrField<v1::Row>& sets,
                      bool is_whole_request);
  Status ApplySettings(const google::protobuf::Map<std::string, std::string>& settings);
  Status RunWith(const std::string& sql, const ValueList& parameters);
  void DescribeColumn(std::string name, TypeRef type, v1::Column& column);

  bool repeats_statement() const { return set_index_ > 0U; }

  v1::Result& CurrentResult();
  // Counts output, and sends a part when there is enough for one.
  Status Account(size_t bytes);
  Status SendPart();
  Status AddRows(const Batch& batch);
  void ConvertRow(const Batch& batch, uint32_t row, v1::Row& message) const;
  Status Pack(const Batch& batch);
  Status SendInFragments(const Batch& batch, uint32_t row);

  const Login login_;
  const std::function<void()> on_end_;
  Parameters parameters_;

  // Of the request under way.
  const v1::ExecuteRequest* request_ = nullptr;
  Outlet* outlet_ = nullptr;
  v1::Result* result_ = nullptr;  // Null between results.
  size_t unsent_bytes_ = 0;
  std::optional<uint32_t> statement_index_;
  std::optional<uint32_t> set_index_;
  std::vector<Oid> prepared_types_;  // Of the last parameter set.
  bool copy_data_used_ = false;
  std::vector<TypeRef> column_types_;
  std::vector<ColumnCodec> codecs_;

  std::unique_ptr<Session> session_;  // Last, as it may call the rest until it is destroyed.
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_EXECUTOR_H_

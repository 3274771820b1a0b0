#include "services/shell/plugin/scratch_server.h"

#include <chrono>
#include <sstream>
#include <thread>

#include "services/common/text_file.h"

namespace tenon::shell {
namespace {

constexpr std::chrono::seconds kPatience(60);  // For the server to start, or to stop.
constexpr size_t kCopyPieceBytes = 1 << 20;

// Keeps what the last statement of a request gives.
class AnswerCollector final : public Receiver {
 public:
  explicit AnswerCollector(std::string_view copy_input) : copy_input_(copy_input) {}

  void OnColumns(const std::vector<RemoteColumn>& columns) override {
    partial_.column_count = columns.size();
  }
  void OnRow(TextRow row) override {
    std::string& line = partial_.rows.emplace_back();
    for (const Cell& cell : row)
      Append(line, &cell == row.data() ? "" : "|", cell.value_or("NULL"));
  }
  void OnCopyData(std::string_view data) override { copy_output_ += data; }
  void OnComplete(const std::string& tag) override {
    std::istringstream copied(std::exchange(copy_output_, {}));
    for (std::string line; std::getline(copied, line);) partial_.rows.push_back(line);
    partial_.tag = tag;
    last = std::exchange(partial_, {});
  }
  StatusOr<std::string> NextCopyData() override {
    const std::string piece(copy_input_.substr(0, kCopyPieceBytes));
    copy_input_.remove_prefix(piece.size());
    return piece;
  }

  test::Answer last;

 private:
  std::string_view copy_input_;
  std::string copy_output_;
  test::Answer partial_;
};

class RemoteConnection final : public test::Connection {
 public:
  explicit RemoteConnection(const RemoteOptions& login) : remote_(Remote::Connect(login)) {}

  test::Answer Run(const std::string& sql, const std::string& copy_data) override {
    AnswerCollector collector(copy_data);
    const Status status = remote_.ok() ? (*remote_)->Execute(sql, {}, collector) : remote_.status();
    if (status.ok()) return std::move(collector.last);
    const Report error = ReportOf(status);
    return {error.sqlstate, Cat(error.message, error.detail.empty() ? "" : "\n", error.detail)};
  }

 private:
  StatusOr<std::unique_ptr<Remote>> remote_;
};

// What follows `words` in `text`, up to the end of that line.
std::string RestOfLine(const std::string& text, std::string_view words) {
  const size_t found = text.find(words);
  if (found == std::string::npos) return "";
  const size_t start = found + words.size();
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace

StatusOr<ScratchServer> ScratchServer::Start(const std::filesystem::path& daemon,
                                             const std::filesystem::path& plugin_dir,
                                             const std::filesystem::path& log) {
  ASSIGN_OR_RETURN(ScratchFolder home, ScratchFolder::Make());
  const std::filesystem::path data_dir = home.path() / "data";
  ASSIGN_OR_RETURN(Process process,
                   Process::Start({daemon, "--data_dir=" + data_dir.string(),
                                   "--plugin_dir=" + plugin_dir.string(),
                                   "--grpc_listen=127.0.0.1:0", "--pg_listen=", "--set=fsync=off"},
                                  log));
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::string logged;
  while (logged.find(": ready\n") == std::string::npos) {
    if (!process.is_running() || std::chrono::steady_clock::now() > deadline) {
      RETURN_IF_ERROR(process.Stop(std::chrono::seconds(1)));
      return SqlError(sqlstate::kConnectionFailure, "the server did not become ready");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    ASSIGN_OR_RETURN(logged, ReadTextFile(log));
  }
  ASSIGN_OR_RETURN(const std::string password, ReadTextFile(data_dir / "password"));
  return ScratchServer(
      std::move(home), std::move(process),
      {RestOfLine(logged, "serving gRPC on "), "postgres", "postgres", RestOfLine(password, "")});
}

Status ScratchServer::RequirePlugin(const std::string& name) const {
  ASSIGN_OR_RETURN(const std::unique_ptr<Remote> remote, Remote::Connect(login_));
  return remote->LoadPlugin(name);
}

std::unique_ptr<test::Connection> ScratchServer::Connect() const {
  return std::make_unique<RemoteConnection>(login_);
}

Status ScratchServer::Stop() { return process_.Stop(kPatience); }

}  // namespace tenon::shell

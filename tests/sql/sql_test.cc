// Runs each .test file below this folder as a test of its own, all on one server.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <set>

#include "gtest/gtest.h"
#include "services/sqltest/script.h"
#include "tests/support/grpc_connection.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

enum class Protocol : uint8_t { kPostgres, kGrpc };

const char* ExternalDsn() { return std::getenv("TENON_TEST_DSN"); }

// Started again if it has crashed, so that one file does not fail the rest.
TestServer& Server() {
  static std::unique_ptr<TestServer> server;
  if (server == nullptr || !PgConnection(server->dsn()).ok()) {
    server = std::make_unique<TestServer>();
    const Status started = server->Start({"--set=fsync=off"});
    if (!started.ok()) Panic(ReportOf(started).message);
  }
  return *server;
}

class FileTest final : public testing::Test {
 public:
  FileTest(fs::path file, Protocol protocol) : file_(std::move(file)), protocol_(protocol) {}

  void TestBody() override {
    const StatusOr<std::vector<Record>> records = ParseTestScript(ReadFile(file_));
    ASSERT_TRUE(records.ok()) << records.status();
    ASSERT_FALSE(records->empty());
    dsn_ = ExternalDsn() != nullptr ? ExternalDsn() : Server().dsn();
    PgConnection admin(dsn_);
    ASSERT_EQ(admin.Ask("CREATE DATABASE " + database_), "CREATE DATABASE") << admin.error();
    RunRecords(
        *records, [this] { return Connect(); },
        [this](const Record& record, const std::string& mismatch) {
          ADD_FAILURE_AT(file_.c_str(), record.line) << record.sql << '\n' << mismatch;
        });
    EXPECT_EQ(admin.Ask("DROP DATABASE " + database_), "DROP DATABASE");
  }

 private:
  std::unique_ptr<Connection> Connect() const {
    const bool uses_grpc = protocol_ == Protocol::kGrpc;
    std::unique_ptr<Connection> connection =
        uses_grpc ? ConnectGrpc(Server().grpc_address(), database_)
                  : std::make_unique<PgConnection>(dsn_ + " dbname=" + database_);
    EXPECT_EQ(connection->Ask(uses_grpc ? "SET tenon.batch_size = 3" : "SET TimeZone = 'UTC'"),
              "SET");
    return connection;
  }

  const fs::path file_;
  const Protocol protocol_;
  const std::string database_ = Cat("sql_test_", getpid());
  std::string dsn_;
};

void RegisterFile(const fs::path& root, const fs::path& file, Protocol protocol) {
  std::string name = file.lexically_relative(root).replace_extension();
  std::replace(name.begin(), name.end(), '/', '_');
  testing::RegisterTest(protocol == Protocol::kGrpc ? "Grpc" : "Postgres", name.c_str(), nullptr,
                        nullptr, file.c_str(), 1,
                        [=]() -> testing::Test* { return new FileTest(file, protocol); });
}

size_t RegisterFiles() {
  const fs::path root = "tests/sql";
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (entry.path().extension() == ".test") files.insert(entry.path());
  }
  for (const fs::path& file : files) {
    RegisterFile(root, file, Protocol::kPostgres);
    if (ExternalDsn() == nullptr) RegisterFile(root, file, Protocol::kGrpc);
  }
  return files.size();
}

const size_t kFileCount = RegisterFiles();

TEST(Runner, FindsTheFiles) { EXPECT_GT(kFileCount, 0U); }

}  // namespace
}  // namespace tenon::test

// benchmark EMPTY_DIR PLUGIN_DIR: a prepared point query in this process, through Tenon's Session
// and through SQLite. Both have a million cached rows, and each query is its own transaction.
#include <sqlite3.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <mutex>

#include "core/engine/database.h"
#include "core/engine/silent_client.h"

namespace tenon {
namespace {

constexpr int32_t kRows = 1'000'000;
constexpr int kQueriesInRound = 200'000;
constexpr int kRounds = 7;
constexpr char kCreate[] = "CREATE TABLE t (id integer PRIMARY KEY, v integer, filler text)";
constexpr char kQuery[] = "SELECT v FROM t WHERE id = $1";

std::string FillStatement() {
  return Cat("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ", kRows,
             ") INSERT INTO t SELECT i, 2 * i, '", std::string(80, 'x'), "' FROM n");
}

class TenonPeer : public SilentClient {
 public:
  explicit TenonPeer(Database& database)
      : session_(*database.Connect({"postgres", "postgres"}, *this)) {
    const std::lock_guard lock(*session_);
    for (const std::string& sql : {std::string(kCreate), FillStatement(), Cat("VACUUM ANALYZE")})
      TENON_CHECK(session_->Execute(sql, /*sync=*/true).ok());
    TENON_CHECK(session_->Prepare("point", kQuery, {}).ok());
  }

  int32_t Find(int32_t id) {
    const uint32_t big_endian = __builtin_bswap32(id);
    const Argument arguments[] = {
        {{reinterpret_cast<const char*>(&big_endian), sizeof big_endian}, Format::kBinary}};
    const Format formats[] = {Format::kStored};
    const std::lock_guard lock(*session_);
    TENON_CHECK(session_->Bind("", "point", arguments, formats).ok());
    TENON_CHECK(session_->Run("", 0).ok() && session_->Sync().ok());
    return found_;
  }

 private:
  Status SendRows(const Batch& batch) override {
    found_ = Load<int32_t>(RawAt(*batch.columns[0], batch.rows[0]).data());
    return OkStatus();
  }

  std::unique_ptr<Session> session_;
  int32_t found_ = 0;
};

class SqlitePeer {
 public:
  SqlitePeer(const std::string& file, const char* locking_mode) {
    TENON_CHECK(sqlite3_open(file.c_str(), &database_) == SQLITE_OK);
    const std::string setup = Cat("PRAGMA locking_mode = ", locking_mode,
                                  "; PRAGMA journal_mode = WAL; PRAGMA cache_size = -500000;",
                                  kCreate, ';', FillStatement());
    TENON_CHECK(sqlite3_exec(database_, setup.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
    TENON_CHECK(sqlite3_prepare_v2(database_, kQuery, -1, &query_, nullptr) == SQLITE_OK);
  }
  SqlitePeer(const SqlitePeer&) = delete;
  SqlitePeer& operator=(const SqlitePeer&) = delete;
  ~SqlitePeer() {
    sqlite3_finalize(query_);
    sqlite3_close(database_);
  }

  int32_t Find(int32_t id) {
    sqlite3_bind_int(query_, 1, id);
    TENON_CHECK(sqlite3_step(query_) == SQLITE_ROW);
    const int32_t found = sqlite3_column_int(query_, 0);
    sqlite3_reset(query_);
    return found;
  }

 private:
  sqlite3* database_ = nullptr;
  sqlite3_stmt* query_ = nullptr;
};

struct Contender {
  const char* name;
  std::function<int32_t(int32_t)> find;
  std::vector<double> nanoseconds;
};

void TimeRound(Contender& contender, int round) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < kQueriesInRound; ++i) {
    const auto id = static_cast<int32_t>((i + int64_t{round} * kQueriesInRound) * 618'031 % kRows);
    TENON_CHECK(contender.find(id + 1) == 2 * (id + 1));
  }
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  contender.nanoseconds.push_back(elapsed.count() / kQueriesInRound);
}

void Compare(const std::string& folder, Database& database) {
  TenonPeer tenon(database);
  SqlitePeer shared(folder + "/shared.db", "NORMAL");
  SqlitePeer exclusive(folder + "/exclusive.db", "EXCLUSIVE");
  Contender contenders[] = {
      {"Tenon", [&](int32_t id) { return tenon.Find(id); }},
      {"SQLite", [&](int32_t id) { return shared.Find(id); }},
      {"SQLite, locked to one connection", [&](int32_t id) { return exclusive.Find(id); }}};
  for (int round = 0; round < kRounds; ++round) {
    for (Contender& contender : contenders) TimeRound(contender, round);
  }
  for (Contender& contender : contenders) {
    std::sort(contender.nanoseconds.begin(), contender.nanoseconds.end());
    std::printf("%-34s %6.0f ns a query (%.0f to %.0f)\n", contender.name,
                contender.nanoseconds[kRounds / 2], contender.nanoseconds.front(),
                contender.nanoseconds.back());
  }
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: benchmark EMPTY_DIR PLUGIN_DIR\n", stderr);
    return 2;
  }
  const std::string folder = argv[1];
  auto database = tenon::Database::Open({folder + "/tenon", argv[2]});
  if (!database.ok()) {
    std::fprintf(stderr, "%s\n", tenon::ReportOf(database.status()).message.c_str());
    return 1;
  }
  tenon::Compare(folder, **database);
  return (*database)->Close().ok() ? 0 : 1;
}

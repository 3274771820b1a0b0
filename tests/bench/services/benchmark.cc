// Times the gRPC service and COPY, each beside its peer. The two take turns, and a ratio is the
// median over the turns. Tenon runs with passwords; both servers have checksums and durable
// commits.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <stdexcept>

#include "tests/bench/services/clients.h"
#include "tests/bench/services/peers.h"
#include "tests/support/test_server.h"

namespace tenon::bench {
namespace {

constexpr char kUsage[] = R"(usage: benchmark POSTGRES_BIN_DIR [unary|batch|packed|copy]...
Start it with `bazel run -c opt`. It exits with 1 if a goal is missed or two answers differ.
)";

constexpr int32_t kRows = 1'000'000;
constexpr size_t kBatchKeys = 1000;
constexpr char kColumns[] =
    "(id int, balance int, total bigint, rate float8, seen timestamp, name text)";

struct Side {
  std::function<uint64_t()> run;          // Returns a checksum of its answer.
  std::function<void()> prepare = [] {};  // Before each run, and not timed.
};

struct Comparison {
  const char* name;
  int turns;
  double operations;  // In one run.
  double goal;        // For the peer's time over Tenon's.
  Side tenon;
  Side peer;
};

double Median(std::vector<double> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers[numbers.size() / 2];
}

double SecondsOf(const Side& side, uint64_t& checksum) {
  side.prepare();
  const auto start = std::chrono::steady_clock::now();
  checksum = side.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Prints a line, and returns whether the goal is met.
bool Compare(const Comparison& it) {
  std::vector<double> ours, theirs, ratios;
  for (int turn = 0; turn < it.turns; ++turn) {
    uint64_t our_answer = 0;
    uint64_t their_answer = 0;
    ours.push_back(SecondsOf(it.tenon, our_answer));
    theirs.push_back(SecondsOf(it.peer, their_answer));
    ratios.push_back(theirs.back() / ours.back());
    if (our_answer != their_answer) throw std::runtime_error(Cat(it.name, ": the answers differ"));
  }
  const double ratio = Median(ratios);
  std::printf("%-44s %9.3f %9.3f %6.2f %5.2f%s\n", it.name, Median(ours) / it.operations * 1e6,
              Median(theirs) / it.operations * 1e6, ratio, it.goal,
              ratio >= it.goal ? "" : "  MISSED");
  std::fflush(stdout);
  return ratio >= it.goal;
}

int32_t BalanceOf(int32_t id) { return id % 9973; }

std::string CopyText(const std::vector<int32_t>& ids) {
  std::string text;
  for (const int32_t id : ids) {
    Append(text, id, '\t', BalanceOf(id), '\t', int64_t{id} * 7919, '\t', id % 1000, '.', id % 97,
           "\t2024-0", 1 + id % 9, '-', 10 + id % 19, ' ', 10 + id % 14, ':', 10 + id % 50, ':',
           10 + id % 47, "\tcustomer ", id, '\n');
  }
  return text;
}

class Benchmark {
 public:
  explicit Benchmark(const std::string& postgres_programs)
      : postgres_server_(postgres_programs, {"shared_buffers=512MB", "max_wal_size=4GB"}),
        password_(StartTenon()),
        postgres_(postgres_server_.dsn()),
        tenon_(Cat(tenon_server_.dsn(), " password=", password_)),
        grpc_(tenon_server_.grpc_address(), password_),
        ascending_(kRows) {
    std::iota(ascending_.begin(), ascending_.end(), 1);
    shuffled_ = ascending_;
    std::shuffle(shuffled_.begin(), shuffled_.end(), std::mt19937(1));
    const std::string text = CopyText(ascending_);
    for (PqClient* server : {&tenon_, &postgres_}) {
      server->Run(Cat("CREATE TABLE account ", kColumns));
      server->Copy("COPY account FROM STDIN", text);
      for (const char* sql :
           {"ALTER TABLE account ADD PRIMARY KEY (id)", "VACUUM ANALYZE", "CHECKPOINT"})
        server->Run(sql);
    }
  }

  bool Unary() {
    constexpr size_t kCalls = 200;
    GrpcClient empty(empty_server_.address(), "");
    const auto ours = [&] {
      uint64_t sum = 0;
      for (const int32_t key : keys_) sum += grpc_.UnaryPoint(key);
      return sum;
    };
    const auto theirs = [&] {
      uint64_t sum = 0;
      for (const int32_t key : keys_) {
        empty.EmptyCall();
        sum += BalanceOf(key);
      }
      return sum;
    };
    return Compare({"unary point query / empty gRPC call",
                    51,
                    kCalls,
                    1 / 1.25,
                    {ours, [&] { DrawKeys(kCalls); }},
                    {theirs}});
  }

  bool Batch() {
    constexpr size_t kQueries = 10 * kBatchKeys;
    const auto in_batches = [&](auto& client, auto send) {
      uint64_t sum = 0;
      for (size_t start = 0; start < keys_.size(); start += kBatchKeys)
        sum += (client.*send)(keys_.subspan(start, kBatchKeys));
      return sum;
    };
    return Compare(
        {"point queries, 1,000 in flight / libpq",
         21,
         kQueries,
         3,
         {[&] { return in_batches(grpc_, &GrpcClient::BatchPoints); }, [&] { DrawKeys(kQueries); }},
         {[&] { return in_batches(postgres_, &PqClient::PipelinePoints); }}});
  }

  bool Packed() {
    const std::string sql = "SELECT * FROM account";
    return Compare({"a million packed rows / libpq, binary",
                    7,
                    kRows,
                    3,
                    {[&] { return grpc_.ReadAll(sql); }},
                    {[&] { return postgres_.ReadAll(sql); }}});
  }

  bool Copy() {
    bool met = CompareCopy("COPY / PostgreSQL", false, ascending_);
    met &= CompareCopy("COPY with a key, ascending / PostgreSQL", true, ascending_);
    met &= CompareCopy("COPY with a key, shuffled / PostgreSQL", true, shuffled_);
    return met;
  }

 private:
  std::string StartTenon() {
    const Status started =
        tenon_server_.Start({"--auth=password", "--set=shared_buffers=512MB,max_wal_size=4GB"});
    if (!started.ok()) throw std::runtime_error(ReportOf(started).message);
    const std::string line = test::ReadFile(tenon_server_.data_dir() / "password");
    return line.substr(0, line.find('\n'));
  }

  void DrawKeys(size_t count) {
    if (next_key_ + count > shuffled_.size()) next_key_ = 0;
    keys_ = std::span(shuffled_).subspan(next_key_, count);
    next_key_ += count;
  }

  bool CompareCopy(const char* name, bool has_key, const std::vector<int32_t>& ids) {
    const std::string text = CopyText(ids);
    const auto side = [&](PqClient& server) {
      const auto load = [&] {
        server.Copy("COPY loaded FROM STDIN", text);
        return uint64_t{0};
      };
      const auto recreate = [&] {
        server.Run(Cat("DROP TABLE IF EXISTS loaded; CREATE TABLE loaded ", kColumns,
                       " WITH (autovacuum_enabled = off)"));
        if (has_key) server.Run("ALTER TABLE loaded ADD PRIMARY KEY (id)");
        server.Run("CHECKPOINT");
      };
      server.Run("SET client_min_messages = warning");
      return Side{load, recreate};
    };
    const bool met = Compare({name, 3, kRows, 2, side(tenon_), side(postgres_)});
    if (tenon_.ReadAll("TABLE loaded") != postgres_.ReadAll("TABLE loaded"))
      throw std::runtime_error(Cat(name, ": the tables differ"));
    return met;
  }

  const EmptyGrpcServer empty_server_;
  const PostgresServer postgres_server_;
  test::TestServer tenon_server_;
  const std::string password_;
  PqClient postgres_;
  PqClient tenon_;
  GrpcClient grpc_;
  std::vector<int32_t> ascending_;
  std::vector<int32_t> shuffled_;
  std::span<const int32_t> keys_;
  size_t next_key_ = 0;
};

int Main(const std::vector<std::string>& arguments) {
  const std::pair<std::string, bool (Benchmark::*)()> parts[] = {{"unary", &Benchmark::Unary},
                                                                 {"batch", &Benchmark::Batch},
                                                                 {"packed", &Benchmark::Packed},
                                                                 {"copy", &Benchmark::Copy}};
  std::vector<bool (Benchmark::*)()> chosen;
  for (const auto& [name, part] : parts) {
    if (arguments.size() == 1 || std::count(arguments.begin(), arguments.end(), name) != 0)
      chosen.push_back(part);
  }
  if (arguments.empty() || chosen.size() < arguments.size() - 1) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  Benchmark benchmark(arguments.front());
  std::printf("%-44s %9s %9s %6s %5s\n", "Microseconds a query or row", "Tenon", "peer", "ratio",
              "goal");
  bool met = true;
  for (const auto part : chosen) met &= (benchmark.*part)();
  return met ? 0 : 1;
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) try {
  return tenon::bench::Main({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark: %s\n", error.what());
  return 1;
}

// The heap, transactions and recovery on real files, below SQL. Data goes under $TMPDIR.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "core/heap/heap_reader.h"
#include "core/heap/heap_writer.h"
#include "core/heap/store.h"
#include "core/heap/vacuum.h"

namespace tenon {
namespace {

constexpr uint32_t kRows = 2 << 20;
constexpr uint16_t kShortValues = 7;

void Require(const Status& status) {
  if (!status.ok()) Panic(status.ToString());
}
template <typename T>
T Require(StatusOr<T> result) {
  Require(result.status());
  return *std::move(result);
}

void CountRows(benchmark::State& state, uint32_t rows_per_iteration) {
  state.counters["per row"] =
      benchmark::Counter(rows_per_iteration, benchmark::Counter::kIsIterationInvariantRate |
                                                 benchmark::Counter::kInvert);
}

// A table of an int4 and `short_values` values of 6 bytes, in a directory of its own.
struct Table {
  explicit Table(uint16_t short_values) : widths(1 + short_values, kVariableWidth) {
    widths[0] = sizeof(int32_t);
    std::vector<HeapColumn> columns;
    for (const uint8_t width : widths) columns.push_back({width});
    layout = RowLayout(columns);
    Open();
  }
  ~Table() {
    Kill();
    std::filesystem::remove_all(directory);
  }

  void Open() {
    store =
        Require(DataStore::Open({.directory = directory, .buffer_pool_bytes = size_t{1} << 30}));
    heap = Require(store->OpenHeap(DataStore::kRootHeap));
    transaction = std::make_unique<Transaction>(store->transactions(), interrupt);
  }
  void Kill() {
    transaction.reset();
    heap.reset();
    store.reset();
  }

  void Load(uint32_t rows_per_call) {
    const Constant number(sizeof(int32_t), Value::Of(int32_t{7}));
    const Constant text(kVariableWidth, Value::FromRaw("123456"));
    std::vector<const Vector*> columns(widths.size(), &text);
    columns[0] = &number;
    ids.resize(kRows);
    transaction->Begin();
    HeapWriter writer(*transaction, *heap, layout);
    for (uint32_t row = 0; row < kRows; row += rows_per_call) {
      Require(writer.Insert(columns, Rows::First(rows_per_call), &ids[row]));
    }
    Require(transaction->Commit());
  }

  const std::string directory =
      std::filesystem::temp_directory_path() / Cat("tenon-storage-benchmark-", getpid());
  std::vector<uint8_t> widths;
  RowLayout layout;
  Interrupt interrupt;
  std::unique_ptr<DataStore> store;
  std::shared_ptr<Heap> heap;
  std::unique_ptr<Transaction> transaction;
  std::vector<RowId> ids;
};

void Insert(benchmark::State& state) {
  Table table(kShortValues);
  for (auto _ : state) table.Load(kBatchRows);
  CountRows(state, kRows);
}
BENCHMARK(Insert)->Iterations(2)->Unit(benchmark::kMillisecond);

// Reads the int4 of a table that has nothing else, or all the short values of one that has.
void Scan(benchmark::State& state) {
  const auto short_values = static_cast<uint16_t>(state.range(0));
  Table table(short_values);
  table.Load(kBatchRows);
  table.transaction->Begin();
  if (state.range(1) != 0) Require(VacuumHeap(*table.transaction, *table.heap, {}));
  table.transaction->BeginStatement();
  std::vector<uint16_t> columns(std::max<size_t>(short_values, 1));
  std::iota(columns.begin(), columns.end(), short_values > 0 ? 1 : 0);
  HeapReader reader(std::span(table.widths).last(columns.size()));
  reader.Bind(*table.heap, table.layout, columns, table.transaction->snapshot());
  for (auto _ : state) {
    reader.StartScan();
    while (Require(reader.Next()) > 0) benchmark::ClobberMemory();
  }
  CountRows(state, kRows);
}
BENCHMARK(Scan)
    ->ArgNames({"short_values", "vacuumed"})
    ->ArgsProduct({{0, kShortValues}, {0, 1}})
    ->Iterations(20)
    ->Unit(benchmark::kMillisecond);

void FetchAtRandom(benchmark::State& state) {
  const auto batch = static_cast<size_t>(state.range(0));
  Table table(kShortValues);
  table.Load(kBatchRows);
  std::shuffle(table.ids.begin(), table.ids.end(), std::mt19937(1));
  table.transaction->Begin();
  table.transaction->BeginStatement();
  const uint16_t columns[] = {0};
  HeapReader reader(std::span(table.widths).first(1));
  reader.Bind(*table.heap, table.layout, columns, table.transaction->snapshot());
  for (auto _ : state) {
    for (size_t row = 0; row < kRows; row += batch) Require(reader.Fetch({&table.ids[row], batch}));
  }
  CountRows(state, kRows);
}
BENCHMARK(FetchAtRandom)
    ->ArgName("batch")
    ->Arg(1)
    ->Arg(kBatchRows)
    ->Iterations(2)
    ->Unit(benchmark::kMillisecond);

// Begin, a weak table lock, a snapshot and commit, beside idle sessions.
void ReadOnlyTransaction(benchmark::State& state) {
  Table table(0);
  std::vector<std::unique_ptr<Transaction>> idle(state.range(0));
  for (auto& each : idle)
    each = std::make_unique<Transaction>(table.store->transactions(), table.interrupt);
  Transaction& transaction = *table.transaction;
  for (auto _ : state) {
    transaction.Begin();
    Require(transaction.Lock(LockTag::Relation(1), LockMode::kAccessShare));
    transaction.BeginStatement();
    Require(transaction.Commit());
  }
}
BENCHMARK(ReadOnlyTransaction)->ArgName("idle")->Arg(0)->Arg(1000);

void Recover(benchmark::State& state) {
  Table table(kShortValues);
  table.Load(static_cast<uint32_t>(state.range(0)));
  table.Kill();
  for (auto _ : state) table.Open();
  state.SetBytesProcessed(
      static_cast<int64_t>(table.store->storage().statistics().recovered_wal_bytes));
}
BENCHMARK(Recover)
    ->ArgName("rows_per_insert")
    ->Arg(1)
    ->Arg(kBatchRows)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tenon

BENCHMARK_MAIN();

#include "core/index/test_index.h"

#include <dlfcn.h>

#include <algorithm>

#include "core/heap/vacuum.h"
#include "core/index/host_api.h"
#include "tenon/abi.h"

namespace tenon {
namespace {

constexpr uint8_t kWidths[] = {kVariableWidth};
constexpr uint16_t kColumns[] = {0};

void Require(const Status& status) {
  if (!status.ok()) Panic(status.ToString());
}

template <typename T>
T Require(StatusOr<T> result) {
  Require(result.status());
  return *std::move(result);
}

tenon_status Identity(tenon_call*, void*, const Vector* const* args, tenon_rows rows,
                      Vector* result) {
  for (const uint32_t row : Rows(rows)) CopyElement(*args[0], row, *result, row);
  return TENON_OK;
}

Registrations KeyType() {
  TypeBehavior behavior{};
  behavior.oid = TENON_OID_BYTEA;
  behavior.input.run = behavior.output.run = behavior.key.run = behavior.from_key.run = Identity;
  behavior.key_length = [](const char*, size_t available) { return available; };
  return {.types = {{"bytea", "bytea", behavior}}};
}

tenon_status RaiseReport(tenon_session* session, const tenon_report* error) {
  return SessionContext::From(session).Raise(SqlError(error->sqlstate, View(error->message)));
}

const tenon_host& TestHost() {
  static const tenon_session_api kSession = {.size = sizeof kSession, .raise = RaiseReport};
  static const tenon_host kHost = {.size = sizeof kHost,
                                   .abi_version = TENON_ABI_VERSION,
                                   .session = &kSession,
                                   .storage = &StorageApi(),
                                   .index = &IndexApi()};
  return kHost;
}

}  // namespace

std::string NumberKey(uint64_t number) {
  const uint64_t big_endian = __builtin_bswap64(number);
  return {reinterpret_cast<const char*>(&big_endian), sizeof big_endian};
}

Status TestIndex::LoadMethod(const std::string& path, SessionContext& session,
                             IndexRegistry& into) {
  void* library = dlopen(Cat("plugins/", path, ".so").c_str(), RTLD_NOW);
  if (library == nullptr) return SqlError(sqlstate::kUndefinedFile, dlerror());
  const auto entry =
      reinterpret_cast<decltype(&tenon_plugin_entry)>(dlsym(library, "tenon_plugin_entry"));
  IndexRegistrar registrar(session);
  RETURN_IF_ERROR(session.ToStatus(entry(&TestHost())->init(&registrar, &session)));
  RETURN_IF_ERROR(into.CheckNames(registrar.indexes));
  into.Publish(std::move(registrar.indexes));
  return OkStatus();
}

TestIndex::TestIndex(const Options& options)
    : store_(options.pool_bytes), server_{&*store_, &types_, &methods_, &workers_} {
  types_.Publish(Require(types_.Prepare(KeyType())));
  Settings settings;
  TestSession setup(*store_);
  SessionContext loading(server_, settings, setup.interrupt);
  Require(LoadMethod(options.method == "hash" ? "examples/hash/hash" : "nbtree/nbtree", loading,
                     methods_));

  table_.oid = kFirstUserOid;
  table_.columns = {{"k", kByteaType}};
  table_.file = Require(store_->CreateHeap(setup.Begin()))->id();
  Require(setup.transaction.Commit());
  index_.oid = table_.oid + 1;
  index_.name = "tested";
  index_.method = options.method;
  index_.method_version = Require(methods_.FindMethod(options.method))->format_version;
  index_.unique = options.unique;
  index_.options = options.with;
  index_.columns = table_.columns;
  index_.keys = {{{.column = 0, .type = kByteaType}}};

  IndexClient builder(*this);
  builder.Begin();
  Require(builder.Rebuild());
  Require(builder.Commit());
}

void TestIndex::LosePowerAndRecover(uint64_t seed) {
  store_.LosePowerAndRecover(seed);
  server_.store = &*store_;
}

IndexClient::IndexClient(TestIndex& owner)
    : owner_(owner),
      storage_session_(*owner.store_),
      session_(owner.server_, settings_, storage_session_.interrupt, &transaction()),
      table_(Require(OpenTable::Open(session_, std::make_shared<Table>(owner.table_)))),
      reader_(kWidths) {
  if (owner.index_.file != 0) Require(OpenWriter());
}

Status IndexClient::OpenWriter() {
  writer_.reset();
  ASSIGN_OR_RETURN(index_, OpenIndex::Open(session_, std::make_shared<Index>(owner_.index_)));
  ASSIGN_OR_RETURN(writer_, IndexWriter::Open(*index_, *table_->table, heap()));
  return OkStatus();
}

void IndexClient::BeginStatement() {
  transaction().BeginStatement();
  reader_.Bind(heap(), table_->layout, kColumns, transaction().snapshot());
}

Batch IndexClient::BatchOf(std::span<const std::string> keys) {
  for (size_t row = 0; row < keys.size(); ++row) SetRaw(values_, row, keys[row]);
  return {value_columns_, Rows::First(keys.size())};
}

StatusOr<std::vector<RowId>> IndexClient::Insert(std::span<const std::string> keys, bool indexed) {
  BeginStatement();
  std::vector<RowId> rows(keys.size());
  HeapWriter writer(transaction(), heap(), table_->layout);
  for (size_t first = 0; first < keys.size(); first += kBatchRows) {
    const Batch batch =
        BatchOf(keys.subspan(first, std::min<size_t>(kBatchRows, keys.size() - first)));
    RETURN_IF_ERROR(writer.Insert(batch.columns, batch.rows, &rows[first]));
    if (indexed) RETURN_IF_ERROR(writer_->Insert({batch, &rows[first]}));
  }
  return rows;
}

Status IndexClient::InsertEntry(const std::string& key, RowId row) {
  return writer_->Insert({BatchOf({&key, 1}), &row});
}

Status IndexClient::Delete(RowId row) {
  BeginStatement();
  ASSIGN_OR_RETURN(const RowOutcome outcome,
                   HeapWriter(transaction(), heap(), table_->layout).Delete(row));
  if (outcome.kind == RowOutcome::kDone) return OkStatus();
  return SqlError(sqlstate::kInternalError, "the row was already deleted");
}

Status IndexClient::Vacuum() {
  const auto remove = [&](std::span<const RowId> dead) {
    return RemoveIndexEntries(*index_, dead);
  };
  return VacuumHeap(transaction(), heap(), {.remove_index_entries = remove}).status();
}

StatusOr<IndexRows> IndexClient::NextTableRows() {
  ASSIGN_OR_RETURN(const uint32_t count, reader_.Next());
  return IndexRows{{reader_.columns(), Rows::First(count)},
                   static_cast<const RowId*>(reader_.row_ids().values)};
}

Status IndexClient::Rebuild() {
  BeginStatement();
  reader_.StartIndexBuildScan();
  return RebuildFrom([&] { return NextTableRows(); });
}

Status IndexClient::RebuildFrom(IndexRowSource source) {
  ASSIGN_OR_RETURN(const auto file, transaction().CreateFile());
  owner_.index_.file = file->id();
  RETURN_IF_ERROR(OpenWriter());
  return FillIndex(*index_, *table_->table, source).status();
}

StatusOr<uint64_t> IndexClient::Check() {
  BeginStatement();
  reader_.StartIndexBuildScan();
  return AuditIndex(*index_, heap(), [&] { return NextTableRows(); });
}

std::unique_ptr<IndexScan> IndexClient::StartScan(ScanKind kind, std::string_view low,
                                                  std::string_view high, bool backward) {
  BeginStatement();
  auto scan = Require(IndexScan::Open(*index_, kind, &heap(), kind == ScanKind::kIndexOnly));
  KeyRanges& ranges = scan->ranges();
  if (!low.empty() && low == high) {
    ranges.AddComparison(0, TENON_STRATEGY_EQUAL, StoredKey(low));
  } else {
    if (!low.empty()) ranges.AddComparison(0, TENON_STRATEGY_GREATER_EQUAL, StoredKey(low));
    if (!high.empty()) ranges.AddComparison(0, TENON_STRATEGY_LESS_EQUAL, StoredKey(high));
  }
  scan->Start(backward);
  return scan;
}

Status IndexClient::FetchMatches(IndexScan& scan, std::vector<Entry>& out) {
  for (size_t done = 0; done < scan.rows().size();) {
    ASSIGN_OR_RETURN(const HeapReader::Fetched fetched, reader_.Fetch(scan.rows().subspan(done)));
    for (uint32_t row = 0; row < fetched.rows; ++row) {
      out.emplace_back(RawAt(reader_.column(0), row), ValueAt<RowId>(reader_.row_ids(), row));
    }
    scan.MarkDead(done, reader_.dead_entries());
    done += fetched.consumed;
  }
  return OkStatus();
}

StatusOr<std::vector<IndexClient::Entry>> IndexClient::FetchRest(IndexScan& scan, uint32_t budget) {
  std::vector<Entry> entries;
  for (;;) {
    ASSIGN_OR_RETURN(const bool found, scan.Next(budget));
    if (!found) return entries;
    RETURN_IF_ERROR(FetchMatches(scan, entries));
  }
}

StatusOr<std::vector<IndexClient::Entry>> IndexClient::Find(std::string_view low,
                                                            std::string_view high, bool backward) {
  return FetchRest(*StartScan(ScanKind::kPlain, low, high, backward));
}

StatusOr<std::vector<IndexClient::Entry>> IndexClient::ReadTable() {
  BeginStatement();
  reader_.StartScan();
  std::vector<Entry> entries;
  for (;;) {
    ASSIGN_OR_RETURN(const IndexRows rows, NextTableRows());
    if (rows.batch.rows.empty()) return entries;
    for (const uint32_t row : rows.batch.rows) {
      entries.emplace_back(RawAt(reader_.column(0), row), rows.row_ids[row]);
    }
  }
}

}  // namespace tenon

#include "core/commands/vacuum/vacuum.h"

#include <vector>

#include "core/catalog/catalog.h"
#include "core/commands/indexes.h"
#include "core/commands/table_options.h"
#include "core/commands/table_rows.h"
#include "core/commands/vacuum/table_vacuum.h"
#include "core/heap/store.h"

namespace tenon {
namespace {

struct Request {
  bool vacuum = false;
  bool analyze = false;
  bool full = false;
  bool verbose = false;
  bool skip_locked = false;
  bool no_tables = false;
  TableVacuumOptions options;
};

struct Target {
  Oid table;
  std::vector<int> columns;
  bool analyze;  // Not for a partition, which its parent's ANALYZE covers.
};

StatusOr<Request> ReadRequest(const ast::Vacuum& statement) {
  Request request{.vacuum = !statement.analyze_only, .analyze = statement.analyze_only};
  // Transaction ids never wrap, so there is nothing to freeze, and no database-wide record of it.
  bool moot = false;
  const std::pair<std::string_view, bool*> known[] = {
      {"verbose", &request.verbose},
      {"skip_locked", &request.skip_locked},
      {"analyze", &request.analyze},
      {"full", &request.full},
      {"freeze", &moot},
      {"skip_database_stats", &moot},
      {"only_database_stats", &request.no_tables},
      {"truncate", &request.options.truncate},
      {"disable_page_skipping", &request.options.scan_all_pages}};
  const auto allowed = std::span(known).first(request.vacuum ? std::size(known) : 2);
  constexpr std::string_view kUnsupported[] = {"index_cleanup", "process_main", "process_toast",
                                               "parallel", "buffer_usage_limit"};
  for (const ast::Option& option : statement.options) {
    const auto found = std::find_if(allowed.begin(), allowed.end(),
                                    [&](const auto& entry) { return entry.first == option.name; });
    if (found != allowed.end()) {
      ASSIGN_OR_RETURN(*found->second, ReadBoolean(option));
    } else if (std::find(std::begin(kUnsupported), std::end(kUnsupported), option.name) !=
               std::end(kUnsupported)) {
      return NotSupported(Cat("the option ", Quoted(option.name))).At(option.offset);
    } else {
      return SqlError(sqlstate::kSyntaxError, "unrecognized ",
                      request.vacuum ? "VACUUM" : "ANALYZE", " option ", Quoted(option.name))
          .At(option.offset);
    }
  }
  return request;
}

bool MayMaintain(Ddl& ddl, const Table& table) {
  return ddl.CheckMay(kMaintainPrivilege, table).ok() ||
         ddl.CheckOwns(*ddl.Get<SqlDatabase>(ddl.catalog.database())).ok();
}

template <typename... Pieces>
void Warn(Ddl& ddl, const Pieces&... message) {
  ddl.session.Notify(MessageLevel::kWarning, SqlError(sqlstate::kWarning, message...));
}

Status AddNamedTargets(Ddl& ddl, const Request& request, const ast::Vacuum::Table& named,
                       std::vector<Target>& targets) {
  const std::string_view verb = request.vacuum ? "vacuum" : "analyze";
  if (!named.columns.empty() && !request.analyze) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "ANALYZE option must be specified when a column list is provided");
  }
  ASSIGN_OR_RETURN(const Ref<Relation> relation, LookUpRelation(ddl, named.name));
  const Table* table = relation->As<Table>();
  if (table == nullptr) {
    Warn(ddl, "skipping ", Quoted(relation->name), " --- cannot ", verb,
         " non-tables or special system tables");
    return OkStatus();
  }
  if (!MayMaintain(ddl, *table)) {
    Warn(ddl, "permission denied to ", verb, " ", Quoted(table->name), ", skipping it");
    return OkStatus();
  }
  Target target{table->oid, {}, true};
  for (const std::string& name : named.columns) {
    ASSIGN_OR_RETURN(const int column, RequireColumn(*table, name));
    if (Contains(target.columns, column)) {
      return SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(name), " of relation ",
                      Quoted(table->name), " appears more than once");
    }
    target.columns.push_back(column);
  }
  if (!named.name.only) {
    for (const Ref<Table>& child : ddl.catalog.WithDescendants(table->oid)) {
      if (child->oid == table->oid) continue;
      targets.push_back(
          {child->oid, MapColumns(target.columns, *table, *child), !child->is_partition()});
    }
  }
  targets.push_back(std::move(target));
  return OkStatus();
}

StatusOr<std::vector<Target>> ListTargets(Ddl& ddl, const Request& request,
                                          const ast::Vacuum& statement) {
  std::vector<Target> targets;
  if (request.no_tables) {
    if (statement.tables.empty()) return targets;
    return SqlError(sqlstate::kFeatureNotSupported,
                    "ONLY_DATABASE_STATS cannot be specified with a list of tables");
  }
  for (const ast::Vacuum::Table& named : statement.tables) {
    RETURN_IF_ERROR(AddNamedTargets(ddl, request, named, targets));
  }
  if (!statement.tables.empty()) return targets;
  for (const Ref<Table>& table : ddl.catalog.List<Table>()) {
    if (MayMaintain(ddl, *table)) targets.push_back({table->oid, {}, !table->is_partition()});
  }
  return targets;
}

// Null if the table is to be passed over.
StatusOr<Ref<Table>> LockTarget(Ddl& ddl, const Request& request, Oid oid) {
  const Ref<Table> table = ddl.catalog.Find<Table>(oid);
  if (table == nullptr || (table->temporary && table->schema != ddl.catalog.temp_schema())) {
    return nullptr;
  }
  const LockMode mode = request.full ? LockMode::kAccessExclusive : LockMode::kShareUpdateExclusive;
  std::vector<Oid> needed = request.full ? AncestorsOf(ddl.session, *table) : std::vector<Oid>();
  needed.push_back(oid);
  for (const Oid each : needed) {
    if (request.skip_locked && !ddl.transaction().TryLock(LockTag::Relation(each), mode)) {
      Warn(ddl, "skipping ", request.vacuum ? "vacuum" : "analyze", " of ", Quoted(table->name),
           " --- lock not available");
      return nullptr;
    }
    RETURN_IF_ERROR(ddl.catalog.Lock(each, mode).status());
  }
  return ddl.catalog.Find<Table>(oid);
}

Status RewriteTable(Ddl& ddl, const Ref<Table>& table) {
  RETURN_IF_ERROR(ddl.CheckUnused(*table, "VACUUM"));
  ASSIGN_OR_RETURN(const std::unique_ptr<OpenTable> old, OpenTable::Open(ddl.session, table));
  Table rewritten = *table;
  RETURN_IF_ERROR(GiveEmptyHeap(ddl, rewritten));
  ASSIGN_OR_RETURN(const std::shared_ptr<Heap> heap, ddl.session.store().OpenHeap(rewritten.file));
  std::vector<bool> dropped;
  for (const Column& column : table->columns) dropped.push_back(column.dropped);
  RETURN_IF_ERROR(CopyHeap(ddl.transaction(), *old->heap, old->layout, dropped, *heap).status());
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(rewritten)));
  return RebuildIndexes(ddl, table->oid);
}

Status Process(Ddl& ddl, const Request& request, const Target& target) {
  ASSIGN_OR_RETURN(Ref<Table> table, LockTarget(ddl, request, target.table));
  if (table == nullptr) return OkStatus();
  if (request.vacuum && !table->is_partitioned()) {
    ddl.transaction().BeginStatement();
    if (request.full) {
      RETURN_IF_ERROR(RewriteTable(ddl, table));
      table = ddl.Get<Table>(target.table);
    }
    ASSIGN_OR_RETURN(const VacuumResult result, VacuumTable(ddl.session, *table, request.options));
    if (request.verbose) {
      ddl.Notice("vacuumed ", Quoted(table->name), ": scanned ", result.scanned_pages,
                 " pages; removed ", result.removed_rows, " row versions; ", result.live_rows,
                 " are live, ", result.unremovable_rows, " are dead but not yet removable");
    }
  }
  if (!request.analyze || !target.analyze) return OkStatus();
  if (request.verbose) ddl.Notice("analyzing ", Quoted(table->name));
  return AnalyzeAndNote(ddl.session, *table, target.columns);
}

}  // namespace

Status RunVacuum(SessionContext& session, DdlHost& host, const ast::Vacuum& statement) {
  Ddl ddl(session, &host);
  ASSIGN_OR_RETURN(const Request request, ReadRequest(statement));
  if (request.vacuum) RETURN_IF_ERROR(host.RequireOwnTransaction("VACUUM"));
  ASSIGN_OR_RETURN(const std::vector<Target> targets, ListTargets(ddl, request, statement));
  for (const Target& target : targets) {
    RETURN_IF_ERROR(Process(ddl, request, target));
    if (request.vacuum) RETURN_IF_ERROR(host.CommitAndBegin());
  }
  if (!request.vacuum || !statement.tables.empty()) return OkStatus();
  return ddl.catalog.catalog().Vacuum(ddl.transaction(), /*force=*/true);
}

}  // namespace tenon

#include "services/shell/dump.h"

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "services/shell/dump_access_queries.h"
#include "services/shell/dump_queries.h"

namespace tenon::shell {
namespace {

// Values are written and read under these.
constexpr char kSettings[] = R"(SET client_encoding = 'UTF8';
SET search_path = '';
SET DateStyle = 'ISO, MDY';
SET IntervalStyle = 'postgres';
SET extra_float_digits = 3;
SET TimeZone = 'UTC';
SET statement_timeout = 0;
)";

class CopyReceiver final : public Receiver {
 public:
  explicit CopyReceiver(std::ostream& out) : out_(out) {}
  void OnCopyData(std::string_view data) override { out_ << data; }

 private:
  std::ostream& out_;
};

StatusOr<std::vector<TextRow>> Ask(Remote& remote, std::string_view query) {
  return remote.Query(Cat(kDumpScope, query));
}

// The snapshot is taken after the locks, so that no table changes its shape under it.
Status LockAndBegin(Remote& remote) {
  ASSIGN_OR_RETURN(std::vector<TextRow> tables, Ask(remote, kDumpedTables));
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::string begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;";
    for (const TextRow& table : tables)
      Append(begin, "LOCK ONLY ", table[0].value_or(""), " IN ACCESS SHARE MODE;");
    RETURN_IF_ERROR(remote.Query(begin).status());
    ASSIGN_OR_RETURN(std::vector<TextRow> current, Ask(remote, kDumpedTables));
    if (current == tables) return OkStatus();
    tables = std::move(current);
    RETURN_IF_ERROR(remote.Query("ROLLBACK").status());
  }
  return SqlError(sqlstate::kObjectInUse, "the set of tables keeps changing");
}

Status WriteStatements(Remote& remote, std::string_view query, std::ostream& out) {
  ASSIGN_OR_RETURN(const std::vector<TextRow> rows, Ask(remote, query));
  for (const TextRow& row : rows) {
    if (!row[0]) return SqlError(sqlstate::kObjectInUse, "an object was dropped during the dump");
    out << *row[0] << ";\n";
  }
  return OkStatus();
}

Status WriteEach(Remote& remote, std::span<const std::string_view> queries, std::ostream& out) {
  for (const std::string_view query : queries) RETURN_IF_ERROR(WriteStatements(remote, query, out));
  return OkStatus();
}

// Types, tables and views can each be made of the others, so they go in the order of their needs.
class Definitions {
 public:
  Status Read(Remote& remote) {
    for (const std::string_view query : kDefinitionQueries) {
      ASSIGN_OR_RETURN(const std::vector<TextRow> rows, Ask(remote, query));
      for (const TextRow& row : rows) {
        if (!row[1])
          return SqlError(sqlstate::kObjectInUse, "an object was dropped during the dump");
        statements_[OidIn(row[0])] = *row[1];
      }
    }
    ASSIGN_OR_RETURN(const std::vector<TextRow> needs, Ask(remote, kNeeds));
    for (const TextRow& row : needs) needs_[OidIn(row[0])].insert(OidIn(row[1]));
    return OkStatus();
  }

  void Write(std::ostream& out) {
    for (const auto& [oid, statement] : statements_) WriteWithNeeds(oid, out);
  }

 private:
  static uint32_t OidIn(const Cell& cell) { return std::stoul(cell.value_or("0")); }

  void WriteWithNeeds(uint32_t oid, std::ostream& out) {
    if (!visited_.insert(oid).second) return;
    for (const uint32_t needed : needs_[oid]) WriteWithNeeds(needed, out);
    if (const auto found = statements_.find(oid); found != statements_.end())
      out << '\n' << found->second << ";\n";
  }

  std::map<uint32_t, std::string> statements_;
  std::map<uint32_t, std::set<uint32_t>> needs_;
  std::set<uint32_t> visited_;
};

Status WriteRows(Remote& remote, std::ostream& out) {
  ASSIGN_OR_RETURN(const std::vector<TextRow> targets, Ask(remote, kCopyTargets));
  CopyReceiver receiver(out);
  for (const TextRow& row : targets) {
    out << "\nCOPY " << row[1].value_or("") << " FROM stdin;\n";
    RETURN_IF_ERROR(remote.Execute(Cat("COPY ", row[0].value_or(""), " TO STDOUT"), {}, receiver));
    out << "\\.\n";
  }
  out << '\n';
  return OkStatus();
}

Status WriteSequenceValues(Remote& remote, std::ostream& out) {
  ASSIGN_OR_RETURN(const std::vector<TextRow> readers, Ask(remote, kSequenceReaders));
  for (const TextRow& reader : readers)
    RETURN_IF_ERROR(WriteStatements(remote, reader[0].value_or(""), out));
  return OkStatus();
}

}  // namespace

Status Dump(Remote& remote, DumpOptions options, std::ostream& out) {
  RETURN_IF_ERROR(remote.Query(kSettings).status());
  RETURN_IF_ERROR(LockAndBegin(remote));
  // One transaction, so that a script that was cut short restores nothing.
  out << "-- Tenon database dump\n\n" << kSettings << "BEGIN;\n\n";
  if (options.roles) RETURN_IF_ERROR(WriteEach(remote, kRoleQueries, out));
  RETURN_IF_ERROR(WriteEach(remote, kBeforeDefinitions, out));
  Definitions definitions;
  RETURN_IF_ERROR(definitions.Read(remote));
  definitions.Write(out);
  RETURN_IF_ERROR(WriteRows(remote, out));
  RETURN_IF_ERROR(WriteEach(remote, kAfterRows, out));
  RETURN_IF_ERROR(WriteSequenceValues(remote, out));
  if (options.privileges) RETURN_IF_ERROR(WriteEach(remote, kPrivilegeQueries, out));
  out << "\nCOMMIT;\n";
  return out.flush() ? OkStatus() : SqlError(sqlstate::kIoError, "cannot write the dump");
}

}  // namespace tenon::shell

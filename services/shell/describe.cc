#include "services/shell/describe.h"

#include <map>

#include "absl/strings/str_split.h"

namespace tenon::shell {
namespace {

constexpr char kRelations[] = R"(
  SELECT n.nspname AS schema, c.relname AS name,
         CASE c.relkind WHEN 'r' THEN 'table' WHEN 'p' THEN 'partitioned table' WHEN 'v' THEN 'view'
                        WHEN 'S' THEN 'sequence' ELSE 'index' END AS kind,
         pg_catalog.pg_get_userbyid(c.relowner) AS owner
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE strpos($1, c.relkind::text) > 0 AND n.nspname NOT IN ('pg_catalog', 'information_schema')
  ORDER BY 1, 2)";

constexpr char kColumns[] = R"(
  SELECT a.attname AS column, pg_catalog.format_type(a.atttypid, a.atttypmod) AS type,
         CASE WHEN a.attnotnull THEN 'not null' ELSE '' END AS nullable,
         CASE WHEN a.attidentity <> '' THEN 'identity'
              ELSE coalesce(pg_catalog.pg_get_expr(d.adbin, d.adrelid), '') END AS default
  FROM pg_catalog.pg_attribute a
  LEFT JOIN pg_catalog.pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
  WHERE a.attrelid = $1::text::regclass AND a.attnum > 0 AND NOT a.attisdropped
  ORDER BY a.attnum)";

constexpr char kConstraintsAndIndexes[] = R"(
  SELECT conname::text AS name, pg_catalog.pg_get_constraintdef(oid) AS definition
  FROM pg_catalog.pg_constraint WHERE conrelid = $1::text::regclass AND contype <> 'n'
  UNION ALL
  SELECT indexrelid::regclass::text, pg_catalog.pg_get_indexdef(indexrelid)
  FROM pg_catalog.pg_index
  WHERE indrelid = $1::text::regclass
    AND indexrelid NOT IN (SELECT conindid FROM pg_catalog.pg_constraint WHERE contype IN ('p', 'u'))
  ORDER BY 1)";

constexpr char kNames[] = R"(
  WITH own AS (SELECT c.oid, relname
               FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
               WHERE nspname NOT IN ('pg_catalog', 'information_schema') LIMIT 2000)
  SELECT relname FROM own
  UNION SELECT attname FROM pg_catalog.pg_attribute a JOIN own ON own.oid = a.attrelid)";

constexpr char kKeywords[] =
    "alter analyze begin between bigint boolean cascade case check checkpoint column commit "
    "conflict constraint copy "
    "create cursor database declare default delete distinct drop except exists explain fetch "
    "foreign from grant group "
    "having index inner insert integer intersect into join jsonb lateral left limit null numeric "
    "offset order partition "
    "prepare primary recursive references release returning revoke right role rollback savepoint "
    "schema select sequence "
    "show table text timestamp timestamptz truncate union unique update using vacuum values view "
    "when where window with";

}  // namespace

StatusOr<bool> Describe(Remote& remote, const std::string& command, const std::string& name,
                        Receiver& receiver) {
  static const std::map<std::string_view, std::string> kRelationKinds = {
      {"d", "rpvS"}, {"dt", "rp"}, {"di", "iI"}, {"dv", "v"}, {"ds", "S"}};
  static const std::map<std::string_view, std::string> kLists = {
      {"dn",
       "SELECT nspname AS name, pg_catalog.pg_get_userbyid(nspowner) AS owner FROM "
       "pg_catalog.pg_namespace ORDER BY 1"},
      {"du",
       "SELECT rolname AS name, rolsuper AS superuser, rolcanlogin AS login FROM "
       "pg_catalog.pg_roles ORDER BY 1"},
      {"l",
       "SELECT datname AS name, pg_catalog.pg_get_userbyid(datdba) AS owner FROM "
       "pg_catalog.pg_database ORDER BY 1"}};
  if (!kRelationKinds.contains(command) && !kLists.contains(command)) return false;
  if (name.empty()) {
    RETURN_IF_ERROR(kLists.contains(command)
                        ? remote.Execute(kLists.at(command), {}, receiver)
                        : remote.Execute(kRelations, {kRelationKinds.at(command)}, receiver));
    return true;
  }
  if (command != "d") return SqlError(sqlstate::kSyntaxError, '\\', command, " takes no name");
  RETURN_IF_ERROR(remote.Execute(kColumns, {name}, receiver));
  ASSIGN_OR_RETURN(const std::vector<TextRow> extras, remote.Query(kConstraintsAndIndexes, {name}));
  if (extras.empty()) return true;
  receiver.OnColumns({{"name"}, {"definition"}});
  for (const TextRow& row : extras) receiver.OnRow(row);
  receiver.OnComplete("SELECT");
  return true;
}

std::vector<std::string> CompletionWords(Remote& remote) {
  std::vector<std::string> words = absl::StrSplit(kKeywords, ' ');
  // A query would fix a transaction's snapshot, or fail it.
  if (!remote.transaction_mark().empty()) return words;
  for (const TextRow& row : remote.Query(kNames).value_or(std::vector<TextRow>()))
    words.push_back(row[0].value_or(""));
  return words;
}

}  // namespace tenon::shell

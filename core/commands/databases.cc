// Databases and schemas.
#include <charconv>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "core/catalog/catalog.h"
#include "core/commands/statements.h"
#include "core/commands/table_options.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

// Options that can have only the values that describe every database here.
struct FixedOption {
  std::string_view name;
  std::string_view values[4];  // In lower case.
};
constexpr FixedOption kFixedOptions[] = {
    {"template", {"template0", "template1"}},
    {"encoding", {"utf8", "utf-8", "unicode", "6"}},
    {"locale", {"c", "posix", "c.utf-8", "c.utf8"}},
    {"lc_collate", {"c", "posix", "c.utf-8", "c.utf8"}},
    {"lc_ctype", {"c", "posix", "c.utf-8", "c.utf8"}},
    {"builtin_locale", {"c", "c.utf-8", "c.utf8"}},
    {"locale_provider", {"builtin", "libc"}},
    {"tablespace", {"pg_default"}},
    {"strategy", {"wal_log", "file_copy"}},
    {"is_template", {"false", "off"}},
    {"icu_locale", {}},
    {"icu_rules", {}},
    {"collation_version", {}},
    {"oid", {}},
};

Status ApplyOption(Ddl& ddl, const ast::Option& option, SqlDatabase& database) {
  if (option.form == ast::Option::Form::kNoValue) return OkStatus();
  if (option.name == "owner") {
    ASSIGN_OR_RETURN(database.owner, ResolveRole(ddl, {.name = option.value}));
    return CheckCanBecome(ddl, database.owner);
  }
  if (option.name == "allow_connections") {
    ASSIGN_OR_RETURN(database.allows_connections, ReadBoolean(option));
    if (database.allows_connections || database.oid != ddl.catalog.database()) return OkStatus();
    return SqlError(sqlstate::kInvalidParameterValue,
                    "cannot disallow connections for current database");
  }
  if (option.name == "connection_limit") {
    const char* end = option.value.data() + option.value.size();
    const auto [stop, error] = std::from_chars(option.value.data(), end, database.connection_limit);
    if (stop == end && error == std::errc() && database.connection_limit >= -1) return OkStatus();
    return SqlError(sqlstate::kInvalidParameterValue, "invalid connection limit: ", option.value);
  }
  for (const FixedOption& fixed : kFixedOptions) {
    if (fixed.name != option.name) continue;
    const std::string value = absl::AsciiStrToLower(option.value);
    if (!value.empty() && Contains(std::span(fixed.values), value)) return OkStatus();
    return NotSupported(Cat("a database with ", option.name, " ", Quoted(option.value)))
        .At(option.offset);
  }
  return SqlError(sqlstate::kSyntaxError, "option ", Quoted(option.name), " not recognized")
      .At(option.offset);
}

Status NoSuchDatabase(std::string_view name) {
  return SqlError(sqlstate::kInvalidCatalogName, "database ", Quoted(name), " does not exist");
}

// The order in which the statements of CREATE SCHEMA can name each other's objects.
int RankOfElement(const ast::Statement* statement) {
  using Kind = ast::StatementKind;
  constexpr Kind kOrder[] = {Kind::kCreateSequence, Kind::kCreateTable, Kind::kCreateView,
                             Kind::kCreateIndex};
  return static_cast<int>(std::find(std::begin(kOrder), std::end(kOrder), statement->kind) -
                          kOrder);
}

std::string_view SchemaOfElement(const ast::Statement& statement) {
  if (const auto* it = statement.TryAs<ast::CreateSequence>()) return it->name.schema;
  if (const auto* it = statement.TryAs<ast::CreateTable>()) return it->name.schema;
  if (const auto* it = statement.TryAs<ast::CreateView>()) return it->name.schema;
  if (const auto* it = statement.TryAs<ast::CreateIndex>()) return it->table.schema;
  return {};
}

Status CreateElements(Ddl& ddl, const Schema& schema, std::vector<const ast::Statement*> elements) {
  std::stable_sort(elements.begin(), elements.end(), [](const auto* a, const auto* b) {
    return RankOfElement(a) < RankOfElement(b);
  });
  const Oid role = ddl.catalog.role();
  const std::string path = ddl.session.settings().search_path;
  const absl::Cleanup restore = [&] { ddl.catalog.SetIdentity(role, path); };
  ddl.catalog.SetIdentity(schema.owner,
                          Cat(QuoteName(schema.name), path.empty() ? "" : ", ", path));
  for (const ast::Statement* element : elements) {
    if (const std::string_view named = SchemaOfElement(*element);
        !named.empty() && named != schema.name) {
      return SqlError(sqlstate::kInvalidSchemaDefinition, "CREATE specifies a schema (", named,
                      ") different from the one being created (", schema.name, ")");
    }
    RETURN_IF_ERROR(RunDdl(ddl.session, *ddl.host, *element).status());
  }
  return OkStatus();
}

}  // namespace

Status CreateDatabase(Ddl& ddl, const ast::CreateDatabase& statement) {
  RETURN_IF_ERROR(ddl.host->RequireOwnTransaction("CREATE DATABASE"));
  const Ref<Role> role = ddl.catalog.Find<Role>(ddl.catalog.role());
  if (!role || (!role->superuser && !role->can_create_databases)) {
    return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to create database");
  }
  SqlDatabase database;
  database.oid = ddl.catalog.NewOid();
  database.name = statement.name;
  database.owner = role->oid;
  for (const ast::Option& option : statement.options)
    RETURN_IF_ERROR(ApplyOption(ddl, option, database));
  RETURN_IF_ERROR(ddl.catalog.Put(database));
  return ddl.catalog.Put(MakePublicSchema(ddl.catalog.NewOid(), database));
}

Status AlterDatabase(Ddl& ddl, const ast::AlterDatabase& statement) {
  const Ref<SqlDatabase> found = ddl.catalog.FindDatabase(statement.name);
  if (!found) return NoSuchDatabase(statement.name);
  RETURN_IF_ERROR(ddl.CheckOwns(*found));
  SqlDatabase database = *found;
  for (const ast::Option& option : statement.options)
    RETURN_IF_ERROR(ApplyOption(ddl, option, database));
  return ddl.catalog.Put(std::move(database));
}

Status LockOutSessions(Ddl& ddl, const SqlDatabase& database) {
  // A client that has just disconnected may not be gone yet.
  constexpr std::chrono::milliseconds kPause(10);
  constexpr int kAttempts = 500;
  if (database.oid == ddl.catalog.database()) {
    return SqlError(sqlstate::kObjectInUse, "cannot drop or rename the currently open database");
  }
  for (int attempt = 0; !ddl.transaction().TryLock(LockTagOf(database), LockMode::kAccessExclusive);
       ++attempt) {
    if (attempt == kAttempts) {
      return SqlError(sqlstate::kObjectInUse, "database ", Quoted(database.name),
                      " is being accessed by other users");
    }
    RETURN_IF_ERROR(ddl.session.interrupt().Sleep(kPause));
  }
  ddl.catalog.Refresh();
  return ddl.catalog.FindObject(database.oid) ? OkStatus() : NoSuchDatabase(database.name);
}

Status DropDatabase(Ddl& ddl, const ast::Drop& statement) {
  RETURN_IF_ERROR(ddl.host->RequireOwnTransaction("DROP DATABASE"));
  const std::string& name = statement.names.front().name;
  const Ref<SqlDatabase> database = ddl.catalog.FindDatabase(name);
  if (!database) return ddl.FailUnless(statement.if_exists, NoSuchDatabase(name));
  RETURN_IF_ERROR(ddl.CheckOwns(*database));
  if (statement.force && database->oid != ddl.catalog.database())
    ddl.host->TerminateSessions(database->oid);
  RETURN_IF_ERROR(LockOutSessions(ddl, *database));
  return ddl.catalog.RemoveWithContents(database->oid);
}

Status CreateSchema(Ddl& ddl, const ast::CreateSchema& statement) {
  RETURN_IF_ERROR(ddl.CheckMay(kCreatePrivilege, *ddl.Get<SqlDatabase>(ddl.catalog.database())));
  Schema schema;
  ASSIGN_OR_RETURN(schema.owner,
                   statement.owner ? ResolveRole(ddl, *statement.owner) : ddl.catalog.role());
  RETURN_IF_ERROR(CheckCanBecome(ddl, schema.owner));
  schema.name = statement.name.empty() ? ddl.Get<Role>(schema.owner)->name : statement.name;
  if (schema.name.starts_with("pg_")) {
    return SqlError(sqlstate::kReservedName, "unacceptable schema name ", Quoted(schema.name))
        .Detail("The prefix \"pg_\" is reserved for system schemas.");
  }
  if (ddl.catalog.FindSchema(schema.name)) {
    return ddl.FailUnless(
        statement.if_not_exists,
        SqlError(sqlstate::kDuplicateSchema, "schema ", Quoted(schema.name), " already exists"));
  }
  schema.oid = ddl.catalog.NewOid();
  schema.database = ddl.catalog.database();
  RETURN_IF_ERROR(ddl.catalog.Put(schema));
  return CreateElements(ddl, schema, statement.elements);
}

}  // namespace tenon

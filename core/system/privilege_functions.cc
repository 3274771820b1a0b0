// has_table_privilege and its kin. Each takes a role or not, and names or OIDs.
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/catalog/privileges.h"
#include "core/system/object_identifiers.h"
#include "core/system/system_table.h"

namespace tenon {
namespace {

struct Inquiry {
  const char* function;
  ObjectKind kind;
  const char* name_type;
  bool names_column = false;  // Which has the privileges of its table.
};
constexpr Inquiry kInquiries[] = {{"has_table_privilege", ObjectKind::kTable, "text"},
                                  {"has_any_column_privilege", ObjectKind::kTable, "text"},
                                  {"has_column_privilege", ObjectKind::kTable, "text", true},
                                  {"has_sequence_privilege", ObjectKind::kSequence, "text"},
                                  {"has_schema_privilege", ObjectKind::kSchema, "text"},
                                  {"has_database_privilege", ObjectKind::kDatabase, "text"},
                                  {"pg_has_role", ObjectKind::kRole, "name"}};

// Null for an OID that names nothing; an unknown name is an error.
StatusOr<Ref<CatalogObject>> ReadObject(Call& call, uint32_t argument, ObjectKind kind) {
  const CatalogView& catalog = CatalogOf(call);
  const bool is_relation = Relation::Includes(kind);
  if (call.site().arg_types[argument] == TENON_OID_OID) {
    const Oid oid = ValueAt<Oid>(call.arg(argument), call.row());
    if (is_relation) return FindAnyRelation(catalog, oid);
    const Ref<CatalogObject> object = FindVisible<CatalogObject>(catalog, oid);
    return object && object->kind == kind ? object : nullptr;
  }
  const std::string_view name = call.RawArg(argument);
  if (is_relation) {
    ASSIGN_OR_RETURN(const Oid oid, ParseRelationName(SessionOf(call), name));
    return FindAnyRelation(catalog, oid);
  }
  Ref<CatalogObject> object = catalog.FindRole(name);
  if (kind == ObjectKind::kSchema) object = catalog.FindSchema(name);
  if (kind == ObjectKind::kDatabase) object = catalog.FindDatabase(name);
  if (object) return object;
  return SqlError(kind == ObjectKind::kSchema     ? sqlstate::kInvalidSchemaName
                  : kind == ObjectKind::kDatabase ? sqlstate::kInvalidCatalogName
                                                  : sqlstate::kUndefinedObject,
                  KindName(kind), " ", Quoted(name), " does not exist");
}

StatusOr<bool> Holds(const CatalogView& catalog, Oid role, const CatalogObject& object,
                     ObjectKind kind, std::string word) {
  absl::AsciiStrToUpper(&word);
  if (kind == ObjectKind::kRole) {
    if (word == "USAGE") return HasPrivilegesOf(catalog, role, object.oid);
    if (word == "MEMBER" || word == "SET")
      return IsSuperuser(catalog, role) || IsMemberOf(catalog, role, object.oid);
  }
  constexpr std::string_view kOption = " WITH GRANT OPTION";
  const bool grantable = word.ends_with(kOption);
  const Privileges wanted =
      PrivilegeNamed(word.substr(0, word.size() - (grantable ? kOption.size() : 0)));
  if ((wanted & AllPrivileges(kind)) == 0) {
    return SqlError(sqlstate::kInvalidParameterValue,
                    "unrecognized privilege type: ", Quoted(word));
  }
  return (PrivilegesOn(catalog, role, object, grantable) & wanted) != 0;
}

// False for a number that names no column; an unknown name is an error.
StatusOr<bool> HasColumn(Call& call, uint32_t argument, const Relation& table) {
  if (call.site().arg_types[argument] == TENON_OID_INT2) {
    const int number = ValueAt<int16_t>(call.arg(argument), call.row());
    return number >= 1 && number <= std::ssize(table.columns) && !table.columns[number - 1].dropped;
  }
  if (table.FindColumn(call.RawArg(argument)) != kNoColumn) return true;
  return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(call.RawArg(argument)),
                  " of relation ", Quoted(table.name), " does not exist");
}

StatusOr<std::optional<bool>> Inquire(Call& call) {
  const Inquiry& inquiry = *static_cast<const Inquiry*>(call.site().data);
  const ObjectKind kind = inquiry.kind;
  const uint32_t last = call.site().arg_count - 1;
  const uint32_t subject = last - (inquiry.names_column ? 2 : 1);
  Oid role = CatalogOf(call).role();
  if (subject == 1 && call.RawArg(0) == "public") {
    role = kPublicRole;
  } else if (subject == 1) {
    ASSIGN_OR_RETURN(const Ref<CatalogObject> named, ReadObject(call, 0, ObjectKind::kRole));
    if (!named) return false;
    role = named->oid;
  }
  ASSIGN_OR_RETURN(const Ref<CatalogObject> object, ReadObject(call, subject, kind));
  if (!object) return std::nullopt;
  if (inquiry.names_column) {
    ASSIGN_OR_RETURN(const bool exists, HasColumn(call, last - 1, *object->As<Relation>()));
    if (!exists) return std::nullopt;
  }
  bool holds_any = false;
  const std::string list(call.RawArg(last));
  for (const absl::string_view word : absl::StrSplit(list, ',')) {
    ASSIGN_OR_RETURN(const bool holds, Holds(CatalogOf(call), role, *object, kind,
                                             std::string(absl::StripAsciiWhitespace(word))));
    holds_any = holds_any || holds;
  }
  return holds_any;
}

bool HasPrivilege(Call& call) { return ValueOrNull(call, ValueOrAbort(call, Inquire(call))); }

std::string UserName(Call& call, Oid oid) {
  const Ref<Role> role = CatalogOf(call).Find<Role>(oid);
  return role ? role->name : Cat("unknown (OID=", oid, ')');
}

}  // namespace

void RegisterPrivilegeFunctions(Registrar& registrar) {
  registrar.Add(ScalarRow{"pg_get_userbyid", "(oid) -> name", kStable, Kernel<UserName>});
  for (const Inquiry& inquiry : kInquiries) {
    for (const char* role : {"", "name, ", "oid, "}) {
      for (const char* object : {inquiry.name_type, "oid"}) {
        for (const std::string_view column : {"", ", text", ", int2"}) {
          if (column.empty() == inquiry.names_column) continue;
          registrar.Add(ScalarRow{inquiry.function,
                                  Cat('(', role, object, column, ", text) -> bool").c_str(),
                                  kStable, Kernel<HasPrivilege>, &inquiry});
        }
      }
    }
  }
}

}  // namespace tenon

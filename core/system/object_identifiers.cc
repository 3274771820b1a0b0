// regclass and its kin: OIDs that are read and written as names.
#include "core/system/object_identifiers.h"

#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/catalog/registry.h"
#include "core/sql/bind/binder.h"
#include "core/sql/parse/keywords.h"
#include "core/system/catalog_types.h"
#include "core/system/system_table.h"

namespace tenon {
namespace {

struct InputFunction {
  TypeKind kind;
  std::string_view name;
  Oid oid;
};
constexpr InputFunction kInputFunctions[] = {{TypeKind::kArray, "array_in", 750},
                                             {TypeKind::kRecord, "record_in", 2290},
                                             {TypeKind::kDomain, "domain_in", 2597},
                                             {TypeKind::kEnum, "enum_in", 3506}};

// The last is the object's own. There are at most `max_parts`.
StatusOr<std::vector<std::string>> ParseName(std::string_view text, size_t max_parts) {
  std::optional<std::vector<std::string>> parts = SplitNames(text, '.');
  if (!parts || parts->empty() || (max_parts == 1 && parts->size() > 1)) {
    return SqlError(sqlstate::kInvalidName, "invalid name syntax");
  }
  if (parts->size() <= max_parts) return *std::move(parts);
  return SqlError(sqlstate::kSyntaxError,
                  "improper qualified name (too many dotted names): ", text);
}

StatusOr<Oid> FindRelationOid(const CatalogView& catalog, std::string_view schema,
                              std::string_view name) {
  ASSIGN_OR_RETURN(const Ref<Relation> relation, catalog.LookUpRelation(schema, name));
  if (relation) return relation->oid;
  const Function* table =
      catalog.registry().FindVirtualTable(schema.empty() ? "pg_catalog" : schema, name);
  return table != nullptr ? table->oid : kNoOid;
}

StatusOr<Oid> ParseTypeOid(SessionContext& session, std::string_view text) {
  ASSIGN_OR_RETURN(const TypeRef type, BindType(session, text));
  return type.oid;
}

StatusOr<Oid> ParseSchemaName(SessionContext& session, std::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> parts, ParseName(text, 1));
  if (const Ref<Schema> schema = session.catalog().FindSchema(parts.back())) return schema->oid;
  return SqlError(sqlstate::kInvalidSchemaName, "schema ", Quoted(parts.back()), " does not exist");
}

StatusOr<Oid> ParseRoleName(SessionContext& session, std::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> parts, ParseName(text, 1));
  if (const Ref<Role> role = session.catalog().FindRole(parts.back())) return role->oid;
  return SqlError(sqlstate::kUndefinedObject, "role ", Quoted(parts.back()), " does not exist");
}

StatusOr<Oid> ParseFunctionName(SessionContext& session, std::string_view text) {
  ASSIGN_OR_RETURN(const std::vector<std::string> parts, ParseName(text, 2));
  if (parts.size() == 1 || parts.front() == "pg_catalog") {
    for (const InputFunction& input : kInputFunctions) {
      if (input.name == parts.back()) return input.oid;
    }
    const std::span<const Function* const> found = session.registry().FindFunctions(parts.back());
    if (found.size() == 1) return found.front()->oid;
    if (!found.empty())
      return SqlError(sqlstate::kAmbiguousFunction, "more than one function named ", Quoted(text));
  }
  return SqlError(sqlstate::kUndefinedFunction, "function ", Quoted(text), " does not exist");
}

// "name(type, type)", as NameOfSignature writes it but for spaces and other names of the types.
StatusOr<Oid> ParseSignature(SessionContext& session, std::string_view text) {
  const size_t open = text.find('(');
  if (open == text.npos || !text.ends_with(')'))
    return SqlError(sqlstate::kInvalidTextRepresentation,
                    "expected a list of types in parentheses");
  std::string name(text.substr(0, open));
  if (name.starts_with("pg_catalog.")) name.erase(0, name.find('.') + 1);
  if (const auto parts = SplitNames(name, '.'); parts && parts->size() == 1) name = parts->front();
  std::vector<Oid> types;
  const std::string list(text.substr(open + 1, text.size() - open - 2));
  for (const absl::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    if (absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(item), "none")) continue;
    ASSIGN_OR_RETURN(types.emplace_back(), ParseTypeOid(session, {item.data(), item.size()}));
  }
  for (const Function* it : session.registry().FindFunctions(name)) {
    const auto is_of = [](const Parameter& parameter, Oid type) { return parameter.type == type; };
    if (std::equal(it->parameters.begin(), it->parameters.end(), types.begin(), types.end(), is_of))
      return it->oid;
  }
  return SqlError(sqlstate::kUndefinedFunction, "function or operator ", Quoted(text),
                  " does not exist");
}

// Each of these gives nothing for an OID that names no such object.
std::string NameOfRelation(const CatalogView& catalog, Oid oid) {
  const Ref<Relation> relation = FindAnyRelation(catalog, oid);
  return relation ? RelationName(catalog, *relation) : "";
}

std::string NameOfType(const CatalogView& catalog, Oid oid) {
  return catalog.FindType(oid) ? catalog.FormatType({oid}, false, QuoteName) : "";
}

template <typename T>
std::string NameOfObject(const CatalogView& catalog, Oid oid) {
  const Ref<T> object = FindVisible<T>(catalog, oid);
  return object ? QuoteName(object->name) : "";
}

std::string NameOfFunction(const CatalogView& catalog, Oid oid) {
  for (const InputFunction& input : kInputFunctions) {
    if (input.oid == oid) return std::string(input.name);
  }
  for (const Function* function : catalog.registry().functions()) {
    if (function->oid == oid) return QuoteName(function->name);
  }
  return "";
}

std::string NameOfSignature(const CatalogView& catalog, Oid oid) {
  for (const Function* it : catalog.registry().functions()) {
    if (it->oid != oid) continue;
    std::string list = it->is_operator && it->parameters.size() == 1 ? "NONE" : "";
    for (const Parameter& parameter : it->parameters)
      Append(list, list.empty() ? "" : ",", NameOfType(catalog, parameter.type));
    return Cat(it->is_operator ? it->name : QuoteName(it->name), '(', list, ')');
  }
  return "";
}

using Parser = StatusOr<Oid> (*)(SessionContext&, std::string_view);
using Namer = std::string (*)(const CatalogView&, Oid);

template <Parser kParse>
Oid Input(Call& call, std::string_view text) {
  if (text == "-") return kNoOid;
  Oid oid = kNoOid;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), oid);
  if (!text.empty() && stop == text.data() + text.size()) {
    if (error == std::errc()) return oid;
    return call.Fail(sqlstate::kNumericValueOutOfRange, "value \"", text,
                     "\" is out of range for type oid");
  }
  const StatusOr<Oid> found = kParse(SessionOf(call), text);
  if (!found.ok()) return FailRow(call, found.status());
  return *found;
}

template <Namer kName, char kNone>
std::string Output(Call& call, Oid oid) {
  if (oid == kNoOid) return {kNone};
  const std::string name = kName(CatalogOf(call), oid);
  return name.empty() ? std::to_string(oid) : name;
}

template <Parser kParse>
Oid OidOrNull(Call& call, std::string_view text) {
  const StatusOr<Oid> found = kParse(SessionOf(call), text);
  if (found.ok()) return *found;
  return HasSqlState(found.status(), sqlstate::kInsufficientPrivilege) ? Abort(call, found.status())
                                                                       : call.Null();
}

Oid FromInt8(Call& call, int64_t number) {
  if (number >= 0 && number <= UINT32_MAX) return static_cast<Oid>(number);
  return call.Fail(sqlstate::kNumericValueOutOfRange, "OID out of range");
}
Oid FromInt2(int16_t number) { return static_cast<Oid>(number); }
int64_t ToInt8(Oid oid) { return oid; }

template <Parser kParse, Namer kName, char kNone = '-'>
void AddIdentifierType(Registrar& registrar, const char* name, Oid oid, Oid array_oid) {
  tenon_type type = LikeOid(name, oid, array_oid);
  type.input = Kernel<Input<kParse>>;
  type.output = Kernel<Output<kName, kNone>>;
  type.io_flags = kStable;
  registrar.Add(type);
  const auto cast = [&](std::string_view from, std::string_view to, uint32_t flags,
                        tenon_kernel kernel) {
    registrar.Add(ScalarRow{"", Cat('(', from, ") -> ", to).c_str(), flags, kernel});
  };
  cast(name, "oid", kImplicitCast | kNeverFails, {});
  cast(name, "int4", kAssignmentCast | kNeverFails, {});
  cast(name, "int8", kAssignmentCast | kNeverFails, Kernel<ToInt8>);
  cast("oid", name, kImplicitCast | kNeverFails, {});
  cast("int2", name, kImplicitCast | kNeverFails, Kernel<FromInt2>);
  cast("int4", name, kImplicitCast | kNeverFails, {});
  cast("int8", name, kImplicitCast, Kernel<FromInt8>);
  registrar.Add(ScalarRow{Cat("to_", name).c_str(), Cat("(text) -> ", name).c_str(), kStable,
                          Kernel<OidOrNull<kParse>>});
}

Oid TypeOf(Call& call) {
  const Oid oid = call.site().arg_types[0];
  if (oid < kFirstTransientTypeOid) return oid;
  const bool is_array = CatalogOf(call).FindType(oid)->kind == TypeKind::kArray;
  return is_array ? CatalogOf(call).FindType(TENON_OID_RECORD)->array_type : TENON_OID_RECORD;
}

std::string FormatType(Call& call, std::optional<Oid> oid, std::optional<int32_t> typmod) {
  if (!oid) {
    call.Null();
    return {};
  }
  if (*oid == kNoOid) return "-";
  // "character" alone would mean a length of one.
  constexpr Oid kBpcharOid = 1042;
  if (*oid == kBpcharOid && typmod == kNoTypmod) return "bpchar";
  return CatalogOf(call).FormatType({*oid, typmod.value_or(kNoTypmod)}, false, QuoteName);
}

Oid BaseType(Call& call, Oid oid) {
  const Ref<Type> type = CatalogOf(call).FindType(oid);
  if (!type) return call.Null();
  return type->kind == TypeKind::kDomain ? type->base.oid : oid;
}

int32_t TypeModifier(Call& call, std::string_view name) {
  const StatusOr<TypeRef> type = BindType(SessionOf(call), name);
  if (HasSqlState(type.status(), sqlstate::kUndefinedObject)) return call.Null();
  return ValueOrAbort(call, type).typmod;
}

constexpr ScalarRow kFunctions[] = {
    {"pg_basetype", "(regtype) -> regtype", kStable, Kernel<BaseType>},
    {"to_regtypemod", "(text) -> int4", kStable, Kernel<TypeModifier>},
    {"", "(text) -> regclass", kImplicitCast | kStable, Kernel<Input<ParseRelationName>>},
    {"", "(varchar) -> regclass", kImplicitCast | kStable, Kernel<Input<ParseRelationName>>},
    {"", "(regproc) -> regprocedure", kImplicitCast | kNeverFails, {}},
    {"", "(regprocedure) -> regproc", kImplicitCast | kNeverFails, {}},
    {"pg_typeof", "(any) -> regtype", kStable | kTakesNulls | kNeverFails, Kernel<TypeOf>},
    {"format_type", "(oid, int4) -> text", kStable | kTakesNulls, Kernel<FormatType>},
};

}  // namespace

StatusOr<Oid> ParseRelationName(SessionContext& session, std::string_view text) {
  const CatalogView& catalog = session.catalog();
  ASSIGN_OR_RETURN(const std::vector<std::string> parts, ParseName(text, 3));
  if (parts.size() == 3 && parts.front() != catalog.FindObject(catalog.database())->name) {
    return NotSupported("a reference to another database");
  }
  const std::string schema = parts.size() > 1 ? parts[parts.size() - 2] : "";
  ASSIGN_OR_RETURN(const Oid oid, FindRelationOid(catalog, schema, parts.back()));
  if (oid != kNoOid) return oid;
  return SqlError(sqlstate::kUndefinedTable, "relation ",
                  Quoted(schema.empty() ? parts.back() : Cat(schema, '.', parts.back())),
                  " does not exist");
}

bool IsInSearchPath(const CatalogView& catalog, const Relation& relation) {
  return FindRelationOid(catalog, {}, relation.name).value_or(kNoOid) == relation.oid;
}

std::string RelationName(const CatalogView& catalog, const Relation& relation, bool qualify) {
  if (!qualify && IsInSearchPath(catalog, relation)) return QuoteName(relation.name);
  const bool is_own_temporary = relation.schema == catalog.temp_schema();
  return Cat(is_own_temporary ? "pg_temp" : QuoteName(catalog.SchemaName(relation.schema)), '.',
             QuoteName(relation.name));
}

Oid InputFunctionOid(TypeKind kind) {
  for (const InputFunction& input : kInputFunctions) {
    if (input.kind == kind) return input.oid;
  }
  return kNoOid;
}

void RegisterObjectIdentifiers(Registrar& registrar) {
  AddIdentifierType<ParseFunctionName, NameOfFunction>(registrar, "regproc", 24, 1008);
  AddIdentifierType<ParseSignature, NameOfSignature>(registrar, "regprocedure", 2202, 2207);
  AddIdentifierType<ParseSignature, NameOfSignature, '0'>(registrar, "regoperator", 2204, 2209);
  AddIdentifierType<ParseRelationName, NameOfRelation>(registrar, "regclass", 2205, 2210);
  AddIdentifierType<ParseTypeOid, NameOfType>(registrar, "regtype", 2206, 2211);
  AddIdentifierType<ParseSchemaName, NameOfObject<Schema>>(registrar, "regnamespace", 4089, 4090);
  AddIdentifierType<ParseRoleName, NameOfObject<Role>>(registrar, "regrole", 4096, 4097);
  registrar.Add(kFunctions);
}

}  // namespace tenon

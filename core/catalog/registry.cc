#include "core/catalog/registry.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/catalog/signature.h"

namespace tenon {

struct Registry::Contents {
  Status AddType(Registrations::DeclaredType declared);
  Status AddFunction(Registrations::Declared declared);
  const Function*& PlaceOf(const Function& function);
  Status Index(const Function& function);
  void Put(Type type);
  void PutWithArray(Type type);

  std::vector<Ref<Type>> types;
  std::unordered_map<Oid, size_t> types_by_oid;
  std::map<std::string, size_t, std::less<>> types_by_name;
  std::vector<const Function*> functions;
  std::unordered_map<std::string_view, std::vector<const Function*>> functions_by_name;
  std::map<std::pair<Oid, Oid>, const Function*> casts;
  std::map<std::pair<std::string_view, std::string_view>, const Function*> virtual_tables;
  tenon_evaluator evaluator{};
  std::vector<std::string> plugins;
  std::vector<std::shared_ptr<const void>> owned;
};

namespace {

struct PseudoType {
  Oid oid;
  const char* name;
  Oid array_oid = kNoOid;
  uint8_t width = kVariableWidth;
  char category = 'P';
};

constexpr PseudoType kPseudoTypes[] = {
    {TENON_OID_UNKNOWN, "unknown", kNoOid, kVariableWidth, 'X'},
    {TENON_OID_RECORD, "record", kRecordArrayOid},
    {TENON_OID_ANY, "any"},
    {TENON_OID_ANYARRAY, "anyarray"},
    {TENON_OID_VOID, "void", kNoOid, 1},
    {TENON_OID_ANYELEMENT, "anyelement"},
    {TENON_OID_ANYNONARRAY, "anynonarray"},
    {TENON_OID_ANYENUM, "anyenum", kNoOid, 8},
    {TENON_OID_ANYCOMPATIBLE, "anycompatible"},
    {TENON_OID_ANYCOMPATIBLEARRAY, "anycompatiblearray"},
    {TENON_OID_ANYCOMPATIBLENONARRAY, "anycompatiblenonarray"},
};

// pg_dump and other tools have the OIDs of PostgreSQL's catalogs built in.
constexpr std::pair<std::string_view, Oid> kCatalogOids[] = {{"pg_aggregate", 2600},
                                                             {"pg_am", 2601},
                                                             {"pg_amop", 2602},
                                                             {"pg_amproc", 2603},
                                                             {"pg_attrdef", 2604},
                                                             {"pg_attribute", 1249},
                                                             {"pg_auth_members", 1261},
                                                             {"pg_authid", 1260},
                                                             {"pg_cast", 2605},
                                                             {"pg_class", 1259},
                                                             {"pg_collation", 3456},
                                                             {"pg_constraint", 2606},
                                                             {"pg_conversion", 2607},
                                                             {"pg_database", 1262},
                                                             {"pg_db_role_setting", 2964},
                                                             {"pg_default_acl", 826},
                                                             {"pg_depend", 2608},
                                                             {"pg_description", 2609},
                                                             {"pg_enum", 3501},
                                                             {"pg_event_trigger", 3466},
                                                             {"pg_extension", 3079},
                                                             {"pg_foreign_data_wrapper", 2328},
                                                             {"pg_foreign_server", 1417},
                                                             {"pg_foreign_table", 3118},
                                                             {"pg_index", 2610},
                                                             {"pg_inherits", 2611},
                                                             {"pg_init_privs", 3394},
                                                             {"pg_language", 2612},
                                                             {"pg_largeobject", 2613},
                                                             {"pg_largeobject_metadata", 2995},
                                                             {"pg_namespace", 2615},
                                                             {"pg_opclass", 2616},
                                                             {"pg_operator", 2617},
                                                             {"pg_opfamily", 2753},
                                                             {"pg_parameter_acl", 6243},
                                                             {"pg_partitioned_table", 3350},
                                                             {"pg_policy", 3256},
                                                             {"pg_proc", 1255},
                                                             {"pg_publication", 6104},
                                                             {"pg_publication_namespace", 6237},
                                                             {"pg_publication_rel", 6106},
                                                             {"pg_range", 3541},
                                                             {"pg_replication_origin", 6000},
                                                             {"pg_rewrite", 2618},
                                                             {"pg_seclabel", 3596},
                                                             {"pg_sequence", 2224},
                                                             {"pg_shdepend", 1214},
                                                             {"pg_shdescription", 2396},
                                                             {"pg_shseclabel", 3592},
                                                             {"pg_statistic", 2619},
                                                             {"pg_statistic_ext", 3381},
                                                             {"pg_statistic_ext_data", 3429},
                                                             {"pg_subscription", 6100},
                                                             {"pg_subscription_rel", 6102},
                                                             {"pg_tablespace", 1213},
                                                             {"pg_transform", 3576},
                                                             {"pg_trigger", 2620},
                                                             {"pg_ts_config", 3602},
                                                             {"pg_ts_config_map", 3603},
                                                             {"pg_ts_dict", 3600},
                                                             {"pg_ts_parser", 3601},
                                                             {"pg_ts_template", 3764},
                                                             {"pg_type", 1247},
                                                             {"pg_user_mapping", 1418}};

struct WindowSignature {
  const char* name;
  WindowFunction function;
  Oid result;
  Oid parameters[3];
};

constexpr Oid kValue = TENON_OID_ANYELEMENT;
constexpr Oid kCommon = TENON_OID_ANYCOMPATIBLE;
constexpr WindowSignature kWindowFunctions[] = {
    {"row_number", WindowFunction::kRowNumber, TENON_OID_INT8},
    {"rank", WindowFunction::kRank, TENON_OID_INT8},
    {"dense_rank", WindowFunction::kDenseRank, TENON_OID_INT8},
    {"percent_rank", WindowFunction::kPercentRank, TENON_OID_FLOAT8},
    {"cume_dist", WindowFunction::kCumeDist, TENON_OID_FLOAT8},
    {"ntile", WindowFunction::kNtile, TENON_OID_INT4, {TENON_OID_INT4}},
    {"lag", WindowFunction::kLag, kValue, {kValue}},
    {"lag", WindowFunction::kLag, kValue, {kValue, TENON_OID_INT4}},
    {"lag", WindowFunction::kLag, kCommon, {kCommon, TENON_OID_INT4, kCommon}},
    {"lead", WindowFunction::kLead, kValue, {kValue}},
    {"lead", WindowFunction::kLead, kValue, {kValue, TENON_OID_INT4}},
    {"lead", WindowFunction::kLead, kCommon, {kCommon, TENON_OID_INT4, kCommon}},
    {"first_value", WindowFunction::kFirstValue, kValue, {kValue}},
    {"last_value", WindowFunction::kLastValue, kValue, {kValue}},
    {"nth_value", WindowFunction::kNthValue, kValue, {kValue, TENON_OID_INT4}},
};

constexpr Oid kFirstFunctionOid = 0xB0000000;
constexpr uint32_t kCastFlags =
    TENON_FN_CAST_IMPLICIT | TENON_FN_CAST_ASSIGNMENT | TENON_FN_CAST_EXPLICIT;

// FNV-1a, cut to 28 bits. Stored arrays and records hold OIDs made with it, so it never changes.
uint32_t NameHash(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 16777619U;
  return (hash ^ hash >> 28) & 0x0FFFFFFF;
}

bool IsOperatorName(std::string_view name) {
  return name.find_first_not_of("+-*/<>=~!@#%^&|`?") == std::string_view::npos;
}

KeyComparison ComparisonNamed(std::string_view name) {
  constexpr std::string_view kNames[] = {"=", "<>", "<", "<=", ">", ">="};
  const auto* found = std::find(std::begin(kNames), std::end(kNames), name);
  if (found == std::end(kNames)) return KeyComparison::kNone;
  return static_cast<KeyComparison>(found - std::begin(kNames) + 1);
}

bool SameParameters(const Function& a, const Function& b) {
  return std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(),
                    b.parameters.end(),
                    [](const Parameter& x, const Parameter& y) { return x.type == y.type; });
}

}  // namespace

void Registry::Contents::Put(Type type) {
  const auto [entry, is_new] = types_by_oid.try_emplace(type.oid, types.size());
  if (is_new) types.emplace_back();
  types_by_name[type.name] = entry->second;
  types[entry->second] = std::make_shared<const Type>(std::move(type));
}

void Registry::Contents::PutWithArray(Type type) {
  Put(type);
  if (type.array_type == kNoOid) return;
  Put({.oid = type.array_type,
       .name = "_" + type.name,
       .sql_name = type.sql_name + "[]",
       .kind = TypeKind::kArray,
       .category = type.kind == TypeKind::kPseudo ? 'P' : 'A',
       .flags = type.flags & TENON_TYPE_COLLATABLE,
       .element = type.ref()});
}

Status Registry::Contents::AddType(Registrations::DeclaredType declared) {
  const auto kept = std::make_shared<Registrations::DeclaredType>(std::move(declared));
  owned.push_back(kept);
  TypeBehavior& behavior = kept->behavior;
  behavior.name = kept->name.c_str();
  behavior.sql_name = kept->sql_name.c_str();
  behavior.key_family = behavior.family.c_str();
  if (behavior.oid == kNoOid) behavior.oid = kFirstPluginTypeOid + NameHash(kept->name);
  if (behavior.array_oid == kNoOid) {
    behavior.array_oid = kFirstPluginTypeOid + NameHash("_" + kept->name);
  }

  if (const auto known = types_by_oid.find(behavior.oid); known != types_by_oid.end()) {
    Type pseudo = *types[known->second];
    if (pseudo.kind == TypeKind::kPseudo && pseudo.behavior == nullptr) {
      pseudo.behavior = &behavior;
      Put(std::move(pseudo));
      return OkStatus();
    }
  }
  if (types_by_name.contains(kept->name) || types_by_name.contains("_" + kept->name)) {
    return SqlError(sqlstate::kDuplicateObject, "type ", Quoted(kept->name), " already exists");
  }
  for (const Oid oid : {behavior.oid, behavior.array_oid}) {
    if (types_by_oid.contains(oid) || (oid >= kFirstUserOid && oid < kFirstPluginTypeOid) ||
        oid >= kFirstTransientTypeOid) {
      return SqlError(sqlstate::kDuplicateObject, "OID ", oid, " of type ", Quoted(kept->name),
                      " is taken");
    }
  }
  PutWithArray({.oid = behavior.oid,
                .name = kept->name,
                .sql_name = kept->sql_name,
                .width = behavior.width,
                .category = behavior.category == 0 ? 'U' : behavior.category,
                .flags = behavior.flags,
                .array_type = behavior.array_oid,
                .behavior = &behavior});
  return OkStatus();
}

Status Registry::Contents::AddFunction(Registrations::Declared declared) {
  const auto function = std::make_shared<Function>(std::move(declared.function));
  owned.push_back(function);
  const auto find_type = [&](std::string_view name) -> const Type* {
    const auto found = types_by_name.find(name);
    return found == types_by_name.end() ? nullptr : types[found->second].get();
  };
  RETURN_IF_ERROR(ParseSignature(declared.signature, find_type, *function));

  function->schema = "pg_catalog";
  const size_t arity = function->parameters.size();
  bool valid = !function->is_relabel();
  if (function->Has(kCastFlags)) {
    function->name = types[types_by_oid[function->result_type]]->name;
    function->cast_context = function->Has(TENON_FN_CAST_IMPLICIT)     ? CastContext::kImplicit
                             : function->Has(TENON_FN_CAST_ASSIGNMENT) ? CastContext::kAssignment
                                                                       : CastContext::kExplicit;
    valid = arity == 1 && function->kind == FunctionKind::kScalar;
    if (valid && function->is_relabel() && function->cast_context == CastContext::kImplicit) {
      // A type that has an array type's stored form is an array, with a text form of its own.
      Type source = *types[types_by_oid[function->parameters[0].type]];
      const TypeRef element = types[types_by_oid[function->result_type]]->element;
      if (source.kind == TypeKind::kBase && source.category == 'A' && element.oid != kNoOid) {
        source.kind = TypeKind::kArray;
        source.element = element;
        Put(std::move(source));
      }
    }
  } else if (function->Has(TENON_FN_VIRTUAL_TABLE)) {
    if (const size_t dot = function->name.find('.'); dot != std::string::npos) {
      function->schema = function->name.substr(0, dot);
      function->name.erase(0, dot + 1);
    }
    valid = arity == 0 && !function->result_columns.empty();
  } else if (IsOperatorName(function->name)) {
    function->is_operator = true;
    if (function->Has(TENON_FN_KEY_ORDER)) function->comparison = ComparisonNamed(function->name);
    valid = valid && (arity == 1 || arity == 2);
  }
  if (!valid) {
    return SqlError(sqlstate::kInvalidFunctionDefinition, Quoted(function->name), " ",
                    declared.signature, " lacks a kernel or does not fit its flags");
  }
  function->oid = kFirstFunctionOid + NameHash(function->name + declared.signature);
  if (function->Has(TENON_FN_VIRTUAL_TABLE) && function->schema == "pg_catalog") {
    for (const auto& [name, oid] : kCatalogOids) {
      if (name == function->name) function->oid = oid;
    }
  }
  return WithContext(Index(*function), Cat("signature ", declared.signature));
}

// Null unless a function has the place already.
const Function*& Registry::Contents::PlaceOf(const Function& function) {
  if (function.cast_context) return casts[{function.parameters[0].type, function.result_type}];
  if (function.Has(TENON_FN_VIRTUAL_TABLE)) return virtual_tables[{function.schema, function.name}];
  std::vector<const Function*>& namesakes = functions_by_name[function.name];
  for (const Function*& other : namesakes) {
    if (SameParameters(*other, function)) return other;
  }
  return namesakes.emplace_back();
}

Status Registry::Contents::Index(const Function& function) {
  const Function*& place = PlaceOf(function);
  const bool is_rival = place != nullptr && place->plugin != function.plugin;
  if (is_rival && function.Has(TENON_FN_FALLBACK)) return OkStatus();
  if (is_rival && place->Has(TENON_FN_FALLBACK)) {
    std::erase(functions, std::exchange(place, nullptr));
  }
  if (place == nullptr) {
    place = functions.emplace_back(&function);
    return OkStatus();
  }
  return SqlError(sqlstate::kDuplicateFunction, function.cast_context ? "cast to " : "function ",
                  Quoted(function.name), " already exists with the same argument types");
}

Registry::Registry() {
  auto contents = std::make_shared<Contents>();
  for (const PseudoType& pseudo : kPseudoTypes) {
    contents->PutWithArray({.oid = pseudo.oid,
                            .name = pseudo.name,
                            .sql_name = pseudo.name,
                            .kind = TypeKind::kPseudo,
                            .width = pseudo.width,
                            .category = pseudo.category,
                            .array_type = pseudo.array_oid});
  }
  for (const WindowSignature& signature : kWindowFunctions) {
    const auto function = std::make_shared<Function>(
        Function{.oid = kFirstFunctionOid + static_cast<Oid>(contents->functions.size()),
                 .schema = "pg_catalog",
                 .name = signature.name,
                 .kind = FunctionKind::kWindow,
                 .flags = TENON_FN_TAKES_NULLS,
                 .result_type = signature.result,
                 .window = signature.function});
    for (const Oid type : signature.parameters) {
      if (type != kNoOid) function->parameters.push_back({.type = type});
    }
    contents->owned.push_back(function);
    TENON_CHECK(contents->Index(*function).ok());
  }
  Publish(std::move(contents));
}

Registry::~Registry() = default;

Ref<Type> Registry::FindType(Oid oid) const {
  const Contents& contents = current();
  const auto found = contents.types_by_oid.find(oid);
  return found == contents.types_by_oid.end() ? nullptr : contents.types[found->second];
}

Ref<Type> Registry::FindType(std::string_view name) const {
  const Contents& contents = current();
  const auto found = contents.types_by_name.find(name);
  return found == contents.types_by_name.end() ? nullptr : contents.types[found->second];
}

std::span<const Function* const> Registry::FindFunctions(std::string_view name) const {
  const auto& by_name = current().functions_by_name;
  const auto found = by_name.find(name);
  if (found == by_name.end()) return {};
  return found->second;
}

const Function* Registry::FindCast(Oid from, Oid to) const {
  const auto& casts = current().casts;
  const auto found = casts.find({from, to});
  return found == casts.end() ? nullptr : found->second;
}

const Function* Registry::FindVirtualTable(std::string_view schema, std::string_view name) const {
  const auto& tables = current().virtual_tables;
  const auto found = tables.find({schema, name});
  return found == tables.end() ? nullptr : found->second;
}

const tenon_evaluator* Registry::evaluator() const {
  const tenon_evaluator& evaluator = current().evaluator;
  return evaluator.compile == nullptr ? nullptr : &evaluator;
}

bool Registry::HasPlugin(std::string_view name) const {
  return std::ranges::count(current().plugins, name) != 0;
}

std::span<const Ref<Type>> Registry::types() const { return current().types; }

std::span<const Ref<Type>> Registry::TypesOf(const Contents& contents) { return contents.types; }

std::span<const Function* const> Registry::functions() const { return current().functions; }

StatusOr<std::shared_ptr<Registry::Contents>> Registry::Prepare(Registrations added) const {
  auto contents = std::make_shared<Contents>(current());
  contents->plugins.push_back(added.plugin);
  for (Registrations::DeclaredType& type : added.types) {
    type.behavior.plugin = added.plugin;
    RETURN_IF_ERROR(contents->AddType(std::move(type)));
  }
  for (Registrations::Declared& declared : added.functions) {
    declared.function.plugin = added.plugin;
    RETURN_IF_ERROR(contents->AddFunction(std::move(declared)));
  }
  if (added.evaluator.compile != nullptr) {
    if (evaluator() != nullptr) {
      return SqlError(sqlstate::kDuplicateObject, "an expression evaluator is loaded already");
    }
    contents->evaluator = added.evaluator;
  }
  return contents;
}

void Registry::Publish(std::shared_ptr<Contents> contents) {
  current_.store(contents.get(), std::memory_order_release);
  published_.push_back(std::move(contents));
  version_.fetch_add(1, std::memory_order_release);
}

}  // namespace tenon

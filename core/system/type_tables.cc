// The tables of pg_catalog that describe types and functions.
#include "core/catalog/registry.h"
#include "core/sql/parse/keywords.h"
#include "core/system/definitions.h"
#include "core/system/object_identifiers.h"
#include "core/system/system_table.h"
#include "core/system/type_facts.h"

namespace tenon {
namespace {

constexpr Oid kCLanguage = 13;

void AddType(TableRows& rows, const Type& type, const CatalogObject* definition) {
  const TypeFacts facts = FactsOf(rows.catalog, type.oid);
  const Domain* domain = type.kind == TypeKind::kDomain ? definition->As<Domain>() : nullptr;
  const bool has_default = domain != nullptr && !domain->default_value.empty();
  rows.Add({type.oid,
            type.name,
            type.schema,
            definition ? definition->owner : kFirstSuperuser,
            facts.length,
            facts.by_value,
            "bbcdep"[static_cast<int>(type.kind)],
            type.category,
            type.is_preferred(),
            type.relation,
            type.element.oid,
            type.array_type,
            InputFunctionOid(type.kind),
            facts.alignment,
            facts.storage,
            domain && domain->not_null,
            domain ? domain->base.oid : kNoOid,
            domain ? domain->base.typmod : kNoTypmod,
            domain && facts.is_array,
            facts.collation,
            has_default ? Cell(domain->default_value.sql) : Cell(),
            has_default ? Cell(ExpressionText(rows.session, domain->default_value, {})) : Cell()});
}

Status FillType(TableRows& rows) {
  for (const Ref<Type>& type : rows.session.registry().types()) AddType(rows, *type, nullptr);
  for (const ObjectKind kind : {ObjectKind::kTable, ObjectKind::kView, ObjectKind::kCompositeType,
                                ObjectKind::kDomain, ObjectKind::kEnum}) {
    for (const Ref<CatalogObject>& it : rows.catalog.ListObjects(kind)) {
      for (const Oid oid : {TypeDefinedBy(*it), ArrayTypeDefinedBy(*it)})
        AddType(rows, *rows.catalog.FindType(oid), it.get());
    }
  }
  return OkStatus();
}

Status FillEnum(TableRows& rows) {
  for (const Ref<Enum>& type : rows.catalog.List<Enum>()) {
    double order = 0;
    for (const EnumMember& member : type->members)
      rows.Add({member.oid, type->oid, ++order, member.label});
  }
  return OkStatus();
}

Status FillProc(TableRows& rows) {
  for (const Function* it : rows.session.registry().functions()) {
    if (!IsCalledByName(*it)) continue;
    std::vector<Oid> types;
    std::vector<std::string> names;
    int defaults = 0;
    for (const Parameter& parameter : it->parameters) {
      types.push_back(parameter.type);
      names.push_back(parameter.name);
      defaults += parameter.has_default ? 1 : 0;
    }
    const bool is_named =
        std::any_of(names.begin(), names.end(), [](const auto& name) { return !name.empty(); });
    const bool is_volatile = it->Has(TENON_FN_VOLATILE);
    rows.Add({it->oid, it->name, it->table.estimated_rows, it->variadic ? types.back() : kNoOid,
              "fafw"[static_cast<int>(it->kind)], it -> is_strict(),
              it -> kind == FunctionKind::kTable,
              is_volatile                ? 'v'
              : it->Has(TENON_FN_STABLE) ? 's'
                                         : 'i',
              is_volatile ? 'u' : 's', types.size(), defaults, it->result_type, OidArray(types, 0),
              If(is_named, TextArray(names)), it->name, NullIfEmpty(it->plugin)});
  }
  return OkStatus();
}

Status FillOperator(TableRows& rows) {
  for (const Function* it : rows.session.registry().functions()) {
    if (!it->is_operator) continue;
    const bool is_binary = it->parameters.size() == 2;
    const bool can_join = it->comparison == KeyComparison::kEqual;
    rows.Add({it->oid, it->name, is_binary ? 'b' : 'l', can_join, can_join,
              is_binary ? it->parameters.front().type : kNoOid, it->parameters.back().type,
              it->result_type, it->oid});
  }
  return OkStatus();
}

Status FillAggregate(TableRows& rows) {
  for (const Function* it : rows.session.registry().functions()) {
    if (it->kind == FunctionKind::kAggregate) rows.Add({it->oid});
  }
  return OkStatus();
}

Status FillCast(TableRows& rows) {
  Oid oid = kFirstListedOid;
  for (const Function* it : rows.session.registry().functions()) {
    if (!it->cast_context) continue;
    rows.Add({oid++, it->parameters.front().type, it->result_type,
              it->is_relabel() ? kNoOid : it->oid, "iae"[static_cast<int>(*it->cast_context)],
              it -> is_relabel() ? 'b' : 'f'});
  }
  return OkStatus();
}

// All are the order of code points.
Status FillCollation(TableRows& rows) {
  constexpr int kAnyEncoding = -1;
  constexpr int kUtf8 = 6;
  rows.Add({kDefaultCollation, "default", 'd', kAnyEncoding, {}, {}, {}});
  rows.Add({811, "pg_c_utf8", 'b', kUtf8, {}, {}, "C.UTF-8"});
  rows.Add({950, "C", 'c', kAnyEncoding, "C", "C", {}});
  rows.Add({951, "POSIX", 'c', kAnyEncoding, "POSIX", "POSIX", {}});
  rows.Add({962, "ucs_basic", 'b', kUtf8, {}, {}, "C"});
  return OkStatus();
}

Status FillLanguage(TableRows& rows) {
  rows.Add({kCLanguage, "c"});
  return OkStatus();
}

const Function* FindFunction(Call& call, Oid oid) {
  for (const Function* function : SessionOf(call).registry().functions()) {
    if (function->oid == oid) return function;
  }
  return call.Null();
}

std::string ListParameters(Call& call, const std::vector<Parameter>& parameters, bool variadic) {
  std::string list;
  for (const Parameter& it : parameters) {
    Append(list, list.empty() ? "" : ", ", variadic && &it == &parameters.back() ? "VARIADIC " : "",
           it.name.empty() ? "" : QuoteName(it.name) + ' ', CatalogOf(call).FormatType({it.type}));
  }
  return list;
}

std::string FunctionArguments(Call& call, Oid oid) {
  const Function* function = FindFunction(call, oid);
  return function != nullptr ? ListParameters(call, function->parameters, function->variadic) : "";
}

std::string FunctionResult(Call& call, Oid oid) {
  const Function* function = FindFunction(call, oid);
  if (function == nullptr) return "";
  if (!function->result_columns.empty())
    return Cat("TABLE(", ListParameters(call, function->result_columns, false), ')');
  return Cat(function->kind == FunctionKind::kTable ? "SETOF " : "",
             CatalogOf(call).FormatType({function->result_type}));
}

std::string FunctionDefinition(Call& call, Oid oid) {
  const Function* function = FindFunction(call, oid);
  if (function == nullptr) return "";
  return Cat("CREATE OR REPLACE FUNCTION pg_catalog.", QuoteName(function->name), '(',
             FunctionArguments(call, oid), ")\n RETURNS ", FunctionResult(call, oid),
             "\n LANGUAGE c\nAS ", QuoteString(function->plugin), ", ", QuoteString(function->name),
             '\n');
}

// Functions are all in pg_catalog.
bool FunctionIsVisible(Call& call, Oid oid) { return FindFunction(call, oid) != nullptr; }

constexpr ScalarRow kFunctions[] = {
    {"pg_get_function_arguments", "(oid) -> text", kStable, Kernel<FunctionArguments>},
    {"pg_get_function_identity_arguments", "(oid) -> text", kStable, Kernel<FunctionArguments>},
    {"pg_get_function_result", "(oid) -> text", kStable, Kernel<FunctionResult>},
    {"pg_function_is_visible", "(oid) -> bool", kStable, Kernel<FunctionIsVisible>},
    {"pg_get_functiondef", "(oid) -> text", kStable, Kernel<FunctionDefinition>},
    {"pg_operator_is_visible", "(oid) -> bool", kStable, Kernel<FunctionIsVisible>},
};

constexpr SystemTable kTables[] = {
    {"pg_type",
     "oid oid, typname name, typnamespace oid, typowner oid, typlen int2, typbyval bool, "
     "typtype char, typcategory char, typispreferred bool, typisdefined bool=t, "
     "typdelim char=\\054, typrelid oid, typsubscript regproc=-, typelem oid, typarray oid, "
     "typinput regproc, typoutput regproc=-, typreceive regproc=-, typsend regproc=-, "
     "typmodin regproc=-, typmodout regproc=-, typanalyze regproc=-, typalign char, "
     "typstorage char, typnotnull bool, typbasetype oid, typtypmod int4, typndims int4, "
     "typcollation oid, typdefaultbin pg_node_tree, typdefault text, typacl aclitem[]=",
     FillType},
    {"pg_enum", "oid oid, enumtypid oid, enumsortorder float4, enumlabel name", FillEnum},
    {"pg_proc",
     "oid oid, proname name, pronamespace oid=11, proowner oid=10, prolang oid=13, "
     "procost float4=1, prorows float4, provariadic oid, prosupport regproc=-, prokind char, "
     "prosecdef bool=f, proleakproof bool=f, proisstrict bool, proretset bool, provolatile char, "
     "proparallel char, pronargs int2, pronargdefaults int2, prorettype oid, "
     "proargtypes oidvector, proallargtypes oid[]=, proargmodes char[]=, proargnames text[], "
     "proargdefaults pg_node_tree=, protrftypes oid[]=, prosrc text, probin text, "
     "prosqlbody pg_node_tree=, proconfig text[]=, proacl aclitem[]=",
     FillProc},
    {"pg_operator",
     "oid oid, oprname name, oprnamespace oid=11, oprowner oid=10, oprkind char, "
     "oprcanmerge bool, oprcanhash bool, oprleft oid, oprright oid, oprresult oid, oprcom oid=0, "
     "oprnegate oid=0, oprcode regproc, oprrest regproc=-, oprjoin regproc=-",
     FillOperator},
    {"pg_cast",
     "oid oid, castsource oid, casttarget oid, castfunc oid, castcontext char, castmethod char",
     FillCast},
    {"pg_aggregate",
     "aggfnoid regproc, aggkind char=n, aggnumdirectargs int2=0, aggtransfn regproc=-, "
     "aggfinalfn regproc=-, aggcombinefn regproc=-, aggserialfn regproc=-, "
     "aggdeserialfn regproc=-, aggmtransfn regproc=-, aggminvtransfn regproc=-, "
     "aggmfinalfn regproc=-, aggfinalextra bool=f, aggmfinalextra bool=f, aggfinalmodify char=r, "
     "aggmfinalmodify char=r, aggsortop oid=0, aggtranstype oid=0, aggtransspace int4=0, "
     "aggmtranstype oid=0, aggmtransspace int4=0, agginitval text=, aggminitval text=",
     FillAggregate},
    {"pg_collation",
     "oid oid, collname name, collnamespace oid=11, collowner oid=10, collprovider char, "
     "collisdeterministic bool=t, collencoding int4, collcollate text, collctype text, "
     "colllocale text, collicurules text=, collversion text=",
     FillCollation},
    {"pg_language",
     "oid oid, lanname name, lanowner oid=10, lanispl bool=f, lanpltrusted bool=f, "
     "lanplcallfoid oid=0, laninline oid=0, lanvalidator oid=0, lanacl aclitem[]=",
     FillLanguage},
};

}  // namespace

void RegisterTypeTables(Registrar& registrar) {
  AddSystemTables(registrar, kTables);
  registrar.Add(kFunctions);
}

}  // namespace tenon

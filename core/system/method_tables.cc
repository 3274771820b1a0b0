// The tables of pg_catalog that describe index methods. Each operator class is a family of its
// own, with the same OID.
#include "core/catalog/registry.h"
#include "core/index/index_registry.h"
#include "core/system/system_table.h"
#include "core/system/type_facts.h"

namespace tenon {
namespace {

struct ListedClass {
  Oid oid;
  Oid method;
  std::string name;
  Oid type;
  const OperatorClass* declared;  // Null for the order of a type's key bytes.
};

Oid TypeNamed(const Registry& registry, std::string_view name) {
  const bool is_array = name.ends_with("[]");
  const Ref<Type> type = registry.FindType(name.substr(0, name.size() - (is_array ? 2 : 0)));
  if (type == nullptr) return kNoOid;
  return is_array ? type->array_type : type->oid;
}

std::vector<ListedClass> ListClasses(SessionContext& session) {
  std::vector<ListedClass> classes;
  for (const IndexMethod* method : session.indexes().Methods()) {
    const auto add = [&](const std::string& name, Oid type, const OperatorClass* declared) {
      classes.push_back({OperatorClassOid(method->name, name),
                         IndexMethodOid(session, method->name), name, type, declared});
    };
    for (const OperatorClass* it : session.indexes().ClassesOf(method->name))
      add(it->name, TypeNamed(session.registry(), it->type), it);
    if (!method->Has(TENON_INDEX_KEY_BYTES)) continue;
    for (const Ref<Type>& type : session.registry().types()) {
      if (type->behavior && type->behavior->key.run)
        add(Cat(type->name, "_ops"), type->oid, nullptr);
    }
  }
  return classes;
}

Status FillMethod(TableRows& rows) {
  rows.Add({kHeapMethod, "heap", 't'});
  for (const IndexMethod* method : rows.session.indexes().Methods())
    rows.Add({IndexMethodOid(rows.session, method->name), method->name, 'i'});
  return OkStatus();
}

Status FillOperatorClass(TableRows& rows) {
  for (const ListedClass& it : ListClasses(rows.session)) {
    rows.Add({it.oid, it.method, it.name, it.oid, it.type,
              it.declared == nullptr || it.declared->is_default != 0});
  }
  return OkStatus();
}

Status FillOperatorFamily(TableRows& rows) {
  for (const ListedClass& it : ListClasses(rows.session)) rows.Add({it.oid, it.method, it.name});
  return OkStatus();
}

Status FillFamilyOperators(TableRows& rows) {
  constexpr const char* kByStrategy[] = {"<", "<=", "=", ">=", ">"};
  const Registry& registry = rows.session.registry();
  Oid number = 0;  // A member has no OID of its own.
  for (const ListedClass& family : ListClasses(rows.session)) {
    // Without a `right` type, every operator that agrees with key bytes.
    const auto add = [&](const char* name, Oid right, uint32_t strategy, bool orders) {
      for (const Function* it : registry.FindFunctions(name)) {
        if (it->parameters.size() != 2 || it->parameters[0].type != family.type) continue;
        if (right != kNoOid ? it->parameters[1].type != right
                            : it->comparison == KeyComparison::kNone)
          continue;
        rows.Add({++number, family.oid, family.type, it->parameters[1].type, strategy,
                  orders ? 'o' : 's', it->oid, family.method,
                  orders ? OperatorClassOid("btree", "float8_ops") : kNoOid});
      }
    };
    if (family.declared == nullptr || family.declared->operator_count == 0) {
      for (uint32_t i = 0; i < std::size(kByStrategy); ++i)
        add(kByStrategy[i], kNoOid, i + 1, false);
      continue;
    }
    for (const auto& it : std::span(family.declared->operators, family.declared->operator_count)) {
      add(it.name, TypeNamed(registry, it.right_type), it.strategy,
          (it.flags & TENON_OPERATOR_DISTANCE) != 0);
    }
  }
  return OkStatus();
}

constexpr SystemTable kTables[] = {
    {"pg_am", "oid oid, amname name, amhandler regproc=-, amtype char", FillMethod},
    {"pg_opclass",
     "oid oid, opcmethod oid, opcname name, opcnamespace oid=11, opcowner oid=10, opcfamily oid, "
     "opcintype oid, opcdefault bool, opckeytype oid=0",
     FillOperatorClass},
    {"pg_opfamily", "oid oid, opfmethod oid, opfname name, opfnamespace oid=11, opfowner oid=10",
     FillOperatorFamily},
    {"pg_amop",
     "oid oid, amopfamily oid, amoplefttype oid, amoprighttype oid, amopstrategy int2, "
     "amoppurpose char, amopopr oid, amopmethod oid, amopsortfamily oid",
     FillFamilyOperators},
    // A class's support functions are C functions, which SQL does not know.
    {"pg_amproc",
     "oid oid, amprocfamily oid, amproclefttype oid, amprocrighttype oid, amprocnum int2, amproc "
     "regproc"},
};

}  // namespace

void RegisterMethodTables(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon

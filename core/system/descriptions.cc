// Comments and dependencies, which name an object by its OID and the catalog that lists it.
#include "core/system/definitions.h"
#include "core/system/system_table.h"

namespace tenon {
namespace {

struct Address {
  std::string_view catalog;
  Oid oid;
  int column = kNoColumn;
};

Address AddressOf(const CatalogObject& object) {
  if (object.As<SqlDatabase>()) return {"pg_database", object.oid};
  if (object.As<Role>()) return {"pg_authid", object.oid};
  if (object.As<Schema>()) return {"pg_namespace", object.oid};
  if (object.As<Extension>()) return {"pg_extension", object.oid};
  if (object.As<Relation>() && !object.As<CompositeType>()) return {"pg_class", object.oid};
  return {"pg_type", TypeDefinedBy(object)};
}

std::vector<Ref<CatalogObject>> LocalObjects(const CatalogView& catalog) {
  std::vector<Ref<CatalogObject>> objects;
  for (const ObjectKind kind :
       {ObjectKind::kSchema, ObjectKind::kTable, ObjectKind::kIndex, ObjectKind::kView,
        ObjectKind::kSequence, ObjectKind::kCompositeType, ObjectKind::kDomain, ObjectKind::kEnum,
        ObjectKind::kExtension}) {
    for (Ref<CatalogObject>& object : catalog.ListObjects(kind))
      objects.push_back(std::move(object));
  }
  return objects;
}

Status FillDescription(TableRows& rows) {
  const auto add = [&](Address address, int column, const std::string& comment) {
    if (!comment.empty())
      rows.Add({address.oid, SystemTableOid(rows.catalog, address.catalog), column, comment});
  };
  for (const Ref<CatalogObject>& object : LocalObjects(rows.catalog)) {
    add(AddressOf(*object), 0, object->comment);
    for (const Constraint& constraint : ConstraintsOf(*object))
      add({"pg_constraint", constraint.oid}, 0, constraint.comment);
    if (const auto* relation = object->As<Relation>()) {
      for (const int column : relation->LiveColumns())
        add({"pg_class", object->oid}, column + 1, relation->columns[column].comment);
    }
  }
  return OkStatus();
}

Status FillSharedDescription(TableRows& rows) {
  for (const ObjectKind kind : {ObjectKind::kDatabase, ObjectKind::kRole}) {
    for (const Ref<CatalogObject>& it : rows.catalog.ListObjects(kind)) {
      if (!it->comment.empty())
        rows.Add({it->oid, SystemTableOid(rows.catalog, AddressOf(*it).catalog), it->comment});
    }
  }
  return OkStatus();
}

char DependencyLetter(const CatalogObject& object, Link link) {
  if (link == Link::kOwnedBy) return object.As<Sequence>()->is_identity ? 'i' : 'a';
  if (link == Link::kChildOf && object.As<Index>()) return 'P';
  const bool is_partition = link == Link::kChildOf && object.As<Table>()->is_partition();
  return link == Link::kIndexOf || is_partition ? 'a' : 'n';
}

class DependRows {
 public:
  explicit DependRows(TableRows& rows) : rows_(rows), defaults_(DefaultOids(rows.catalog)) {}

  void AddAll() {
    for (const Ref<CatalogObject>& object : LocalObjects(rows_.catalog)) {
      for (const Dependency& it : DependenciesOf(*object)) AddDependency(*object, it);
      AddParts(*object);
    }
    for (const auto& [place, oid] : defaults_)
      Add({"pg_attrdef", oid}, {"pg_class", place.oid, place.column}, 'a');
  }

 private:
  void Add(Address from, Address to, char kind) {
    rows_.Add({SystemTableOid(rows_.catalog, from.catalog), from.oid, from.column + 1,
               SystemTableOid(rows_.catalog, to.catalog), to.oid, to.column + 1, kind});
  }

  void AddDependency(const CatalogObject& object, const Dependency& it) {
    const Ref<CatalogObject> needed = rows_.catalog.FindObject(it.needs.oid);
    if (!needed || needed->kind == ObjectKind::kPluginRecord || it.link == Link::kRole ||
        it.link == Link::kInDatabase) {
      return;
    }
    Address from = AddressOf(object);
    if (it.part == Dependency::Part::kColumn) from = {"pg_class", object.oid, it.column};
    if (it.part == Dependency::Part::kConstraint) from = {"pg_constraint", it.constraint};
    if (const auto found = defaults_.find({object.oid, it.column});
        it.part == Dependency::Part::kDefault && found != defaults_.end()) {
      from = {"pg_attrdef", found->second};
    }
    Address to =
        needed->oid == it.needs.oid ? AddressOf(*needed) : Address{"pg_type", it.needs.oid};
    to.column = it.needs.column;
    Add(from, to, DependencyLetter(object, it.link));
  }

  // What is an object of its own in PostgreSQL.
  void AddParts(const CatalogObject& object) {
    const Address whole = AddressOf(object);
    if (const Address type{"pg_type", TypeDefinedBy(object)}; type.oid != kNoOid) {
      Add({"pg_type", ArrayTypeDefinedBy(object)}, type, 'i');
      if (object.As<CompositeType>()) Add({"pg_class", object.oid}, type, 'i');
      if (whole.oid != type.oid) Add(type, whole, 'i');
    }
    for (const Constraint& it : ConstraintsOf(object)) {
      const Address constraint{"pg_constraint", it.oid};
      const std::vector<int>& columns = it.check.empty() ? it.columns : it.check.columns;
      for (const int column : columns) Add(constraint, {"pg_class", object.oid, column}, 'a');
      if (columns.empty()) Add(constraint, whole, 'a');
      if (it.index != kNoOid) Add({"pg_class", it.index}, constraint, 'i');
    }
  }

  TableRows& rows_;
  const std::map<ObjectRef, Oid> defaults_;
};

Status FillDepend(TableRows& rows) {
  DependRows(rows).AddAll();
  return OkStatus();
}

std::string NullIfNone(Call& call, std::string comment) {
  if (comment.empty()) call.Null();
  return comment;
}

// No two objects share an OID, so the catalog's name adds nothing.
std::string ObjectComment(Call& call, Oid oid) {
  const Ref<CatalogObject> object = FindVisible<CatalogObject>(CatalogOf(call), oid);
  if (!object) return NullIfNone(call, "");
  for (const Constraint& constraint : ConstraintsOf(*object)) {
    if (constraint.oid == oid) return NullIfNone(call, constraint.comment);
  }
  return NullIfNone(call, AddressOf(*object).oid == oid ? object->comment : "");
}

std::string ColumnComment(Call& call, Oid oid, int32_t number) {
  const Ref<Relation> relation = FindVisible<Relation>(CatalogOf(call), oid);
  const bool exists =
      relation && number >= 1 && number <= static_cast<int>(relation->columns.size());
  return NullIfNone(call, exists ? relation->columns[number - 1].comment : "");
}

constexpr ScalarRow kFunctions[] = {
    {"obj_description", "(oid, catalog name = '') -> text", kStable, Kernel<ObjectComment>},
    {"shobj_description", "(oid, name) -> text", kStable, Kernel<ObjectComment>},
    {"col_description", "(oid, int4) -> text", kStable, Kernel<ColumnComment>},
};

constexpr SystemTable kTables[] = {
    {"pg_description", "objoid oid, classoid oid, objsubid int4, description text",
     FillDescription},
    {"pg_shdescription", "objoid oid, classoid oid, description text", FillSharedDescription},
    {"pg_depend",
     "classid oid, objid oid, objsubid int4, refclassid oid, refobjid oid, refobjsubid int4, "
     "deptype char",
     FillDepend},
};

}  // namespace

void RegisterDescriptions(Registrar& registrar) {
  AddSystemTables(registrar, kTables);
  registrar.Add(kFunctions);
}

}  // namespace tenon

// Comments and dependencies, which name an object by its OID and the catalog that lists it.
#include "core/system/definitions.h"
#include "core/system/system_table.h"

namespace tenon {
namespace {

struct Address {
  std::string_view catalog;
  Oid oid;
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

Status FillDepend(TableRows& rows) {
  for (const Ref<CatalogObject>& object : LocalObjects(rows.catalog)) {
    for (const Dependency& it : DependenciesOf(*object)) {
      const Ref<CatalogObject> needed = rows.catalog.FindObject(it.needs.oid);
      if (!needed || it.link == Link::kRole || it.link == Link::kInDatabase) continue;
      const Address from =
          it.constraint != kNoOid ? Address{"pg_constraint", it.constraint} : AddressOf(*object);
      const Address to =
          needed->oid == it.needs.oid ? AddressOf(*needed) : Address{"pg_type", it.needs.oid};
      rows.Add({SystemTableOid(rows.catalog, from.catalog), from.oid,
                it.part == Dependency::Part::kWhole ? 0 : it.column + 1,
                SystemTableOid(rows.catalog, to.catalog), to.oid, it.needs.column + 1,
                DependencyLetter(*object, it.link)});
    }
  }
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

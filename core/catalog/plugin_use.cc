#include "core/catalog/plugin_use.h"

#include <algorithm>

#include "absl/functional/function_ref.h"
#include "core/catalog/registry.h"

namespace tenon {
namespace {

using Part = Dependency::Part;

bool Covers(const RecordedType& type, Oid oid) { return oid == type.oid || oid == type.array_type; }

Status Missing(const CatalogView& catalog, const PluginRecord& plugin, std::string_view what) {
  if (catalog.registry().HasPlugin(plugin.name)) {
    return SqlError(sqlstate::kUndefinedObject, what, " is no longer supplied by plugin ",
                    Quoted(plugin.name));
  }
  return SqlError(sqlstate::kUndefinedObject, what, " needs plugin ", Quoted(plugin.name),
                  ", which is not loaded")
      .Hint("Put ", plugin.name, ".so in the plugin folder and run `tenon plugin load ",
            plugin.name, "`, which says why if it cannot be loaded.");
}

Status BlameType(const CatalogView& catalog, absl::FunctionRef<bool(const RecordedType&)> is_it) {
  for (const Ref<PluginRecord>& plugin : catalog.List<PluginRecord>()) {
    const auto type = std::find_if(plugin->types.begin(), plugin->types.end(), is_it);
    if (type != plugin->types.end()) {
      return Missing(catalog, *plugin, Cat("type ", Quoted(type->name)));
    }
  }
  return OkStatus();
}

bool Supplies(const PluginRecord& plugin, std::string_view method,
              std::string_view operator_class) {
  if (operator_class.empty()) return std::ranges::count(plugin.index_methods, method) != 0;
  return std::ranges::any_of(plugin.operator_classes, [&](const RecordedOperatorClass& it) {
    return it.method == method && it.name == operator_class;
  });
}

bool Supplies(const PluginRecord& plugin, const Index& index) {
  return Supplies(plugin, index.method, {}) ||
         std::ranges::any_of(index.keys, [&](const IndexKey& key) {
           return Supplies(plugin, index.method, key.operator_class);
         });
}

std::vector<Ref<CatalogObject>> RelationsAndTypes(const CatalogView& catalog) {
  std::vector<Ref<CatalogObject>> objects;
  for (const Ref<SqlDatabase>& database : catalog.List<SqlDatabase>()) {
    for (const Ref<CatalogObject>& schema : catalog.Linked(database->oid, Link::kInDatabase)) {
      const std::vector<Ref<CatalogObject>> members = catalog.Linked(schema->oid, Link::kInSchema);
      objects.insert(objects.end(), members.begin(), members.end());
    }
  }
  return objects;
}

// DependenciesOf leaves out types with PostgreSQL's OIDs, which plugins supply too.
void AddTypeUsers(const Ref<CatalogObject>& object, std::span<const RecordedType> types,
                  std::vector<PluginUser>& users) {
  const auto add = [&](Oid oid, Part part, int column) {
    if (std::ranges::any_of(types, [&](const RecordedType& it) { return Covers(it, oid); })) {
      users.push_back({object, {.needs = {oid}, .part = part, .column = column}});
    }
  };
  if (const auto* domain = object->As<Domain>()) add(domain->base.oid, Part::kWhole, kNoColumn);
  if (const auto* table = object->As<Table>(); table != nullptr && table->partition_key) {
    for (const KeyPart& key : table->partition_key->parts) {
      add(key.type.oid, Part::kWhole, kNoColumn);
    }
  }
  const auto* relation = object->As<Relation>();
  if (relation == nullptr) return;
  const bool by_column = object->As<Table>() != nullptr || object->As<CompositeType>() != nullptr;
  for (const int column : relation->LiveColumns()) {
    add(relation->columns[column].type.oid, by_column ? Part::kColumn : Part::kWhole,
        by_column ? column : kNoColumn);
  }
}

}  // namespace

Ref<PluginRecord> FindPluginRecord(const CatalogView& catalog, std::string_view plugin) {
  for (Ref<PluginRecord>& record : catalog.List<PluginRecord>()) {
    if (record->name == plugin) return std::move(record);
  }
  return nullptr;
}

Oid RecordUsedFor(const CatalogView& catalog, std::string_view plugin) {
  if (plugin == kBasicPlugin) return kNoOid;
  const Ref<PluginRecord> record = FindPluginRecord(catalog, plugin);
  return record == nullptr ? kNoOid : record->oid;
}

Oid RecordUsedFor(const CatalogView& catalog, const Type& type) {
  if (type.behavior != nullptr) return RecordUsedFor(catalog, type.behavior->plugin);
  const Ref<Type> element = catalog.registry().FindType(type.element.oid);
  return element == nullptr ? kNoOid : RecordUsedFor(catalog, *element);
}

Status BlameMissingType(const CatalogView& catalog, Oid type) {
  return BlameType(catalog, [&](const RecordedType& it) { return Covers(it, type); });
}

Status BlameMissingType(const CatalogView& catalog, std::string_view name) {
  return BlameType(catalog, [&](const RecordedType& it) { return it.name == name; });
}

Status BlameMissingIndexCode(const CatalogView& catalog, std::string_view method,
                             std::string_view operator_class) {
  for (const Ref<PluginRecord>& plugin : catalog.List<PluginRecord>()) {
    if (!Supplies(*plugin, method, operator_class)) continue;
    return Missing(catalog, *plugin,
                   operator_class.empty() ? Cat("access method ", Quoted(method))
                                          : Cat("operator class ", Quoted(operator_class)));
  }
  return OkStatus();
}

std::string RecordedTypeName(const CatalogView& catalog, Oid type) {
  for (const Ref<PluginRecord>& plugin : catalog.List<PluginRecord>()) {
    for (const RecordedType& it : plugin->types) {
      if (Covers(it, type)) return it.oid == type ? it.name : it.name + "[]";
    }
  }
  return "";
}

Status RequirePlugins(const CatalogView& catalog, std::span<const ObjectRef> uses) {
  for (const ObjectRef& use : uses) {
    const Ref<PluginRecord> plugin =
        use.column == kNoColumn ? catalog.Find<PluginRecord>(use.oid) : nullptr;
    if (plugin != nullptr && !catalog.registry().HasPlugin(plugin->name)) {
      return Missing(catalog, *plugin, "a stored definition");
    }
  }
  return OkStatus();
}

std::vector<PluginUser> UsersOfType(const CatalogView& catalog, const RecordedType& type) {
  std::vector<PluginUser> users;
  for (const Ref<CatalogObject>& object : RelationsAndTypes(catalog)) {
    // A view stores no values.
    if (object->As<SqlView>() == nullptr) AddTypeUsers(object, {&type, 1}, users);
  }
  return users;
}

std::vector<PluginUser> UsersOfPlugin(const CatalogView& catalog, const PluginRecord& plugin) {
  std::vector<PluginUser> users;
  for (const Ref<CatalogObject>& object : RelationsAndTypes(catalog)) {
    AddTypeUsers(object, plugin.types, users);
    for (Dependency& dependency : DependenciesOf(*object)) {
      if (dependency.needs.oid != plugin.oid) continue;
      if (dependency.part == Part::kWhole) dependency.column = kNoColumn;
      users.push_back({object, dependency});
    }
    if (const auto* index = object->As<Index>(); index != nullptr && Supplies(plugin, *index)) {
      users.push_back({object, {.needs = {plugin.oid}}});
    }
  }
  return users;
}

}  // namespace tenon

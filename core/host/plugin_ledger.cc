#include "core/host/plugin_ledger.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/catalog/plugin_use.h"
#include "core/catalog/privileges.h"

namespace tenon {
namespace {

std::string Versions(uint32_t oldest, uint32_t newest) {
  return oldest == newest ? Cat("version ", oldest) : Cat("versions ", oldest, " to ", newest);
}

std::string Width(uint8_t width) {
  return width == kVariableWidth ? "a variable width" : Cat("a width of ", uint32_t{width});
}

// Empty if `type` reads all that `stored` may be.
std::string Mismatch(const RecordedType& stored, const Type& type) {
  if (stored.width != type.width) {
    return Cat("is stored with ", Width(stored.width), ", but this build has ", Width(type.width));
  }
  if (stored.name != type.name && stored.oid >= kFirstPluginTypeOid) {
    return Cat("has the OID that this build gives to type ", Quoted(type.name));
  }
  if (stored.array_type != type.array_type) {
    return Cat("is stored with the array OID ", stored.array_type, ", but this build has ",
               type.array_type);
  }
  const uint32_t newest = type.behavior->format_version;
  const uint32_t oldest = newest - type.behavior->older_formats;
  if (oldest <= stored.oldest_format && stored.newest_format <= newest) return "";
  return Cat("is stored in format ", Versions(stored.oldest_format, stored.newest_format),
             ", but this build reads ", Versions(oldest, newest));
}

// Every record counts, as a type can move from one plugin to another.
StatusOr<RecordedType> AdmitType(const CatalogView& catalog,
                                 std::span<const Ref<PluginRecord>> records, const Type& type) {
  const uint32_t version = type.behavior->format_version;
  const RecordedType written{type.name, type.oid, type.array_type, type.width, version, version};
  RecordedType admitted = written;
  for (const Ref<PluginRecord>& record : records) {
    const auto stored = std::ranges::find(record->types, type.oid, &RecordedType::oid);
    if (stored == record->types.end() || *stored == written) continue;
    const std::vector<PluginUser> users = UsersOfType(catalog, *stored);
    if (users.empty()) continue;
    if (const std::string mismatch = Mismatch(*stored, type); !mismatch.empty()) {
      const CatalogObject& user = *users.front().object;
      return SqlError(sqlstate::kObjectNotInPrerequisiteState, "type ", Quoted(stored->name), " ",
                      mismatch)
          .Detail("It is used by ", KindName(user.kind), " ", user.name, " in database ",
                  catalog.FindObject(user.database)->name, ".")
          .Hint(
              "Dump what uses the type with the build that stored it, drop that, and restore it "
              "with this build.");
    }
    admitted.oldest_format = std::min(admitted.oldest_format, stored->oldest_format);
  }
  return admitted;
}

auto Contents(const PluginRecord& record) {
  return std::tie(record.needs, record.types, record.index_methods, record.operator_classes);
}

bool Offers(const PluginOffer& offer, const RecordedType& recorded) {
  return std::ranges::any_of(offer.types,
                             [&](const Ref<Type>& type) { return type->oid == recorded.oid; });
}

}  // namespace

Status AdmitPlugin(CatalogView& catalog, const PluginOffer& offer) {
  const std::vector<Ref<PluginRecord>> records = catalog.List<PluginRecord>();
  PluginRecord record;
  record.name = offer.name;
  record.needs = offer.needs;
  record.index_methods = offer.index_methods;
  record.operator_classes = offer.operator_classes;
  for (const Ref<Type>& type : offer.types) {
    ASSIGN_OR_RETURN(record.types.emplace_back(), AdmitType(catalog, records, *type));
  }
  Ref<PluginRecord> before;
  for (const Ref<PluginRecord>& other : records) {
    PluginRecord rest = *other;
    std::erase_if(rest.types, [&](const RecordedType& type) { return Offers(offer, type); });
    if (other->name == offer.name) {
      before = other;
      // A type that this build has given up is remembered while it is in use.
      for (const RecordedType& type : rest.types) {
        if (!UsersOfType(catalog, type).empty()) record.types.push_back(type);
      }
    } else if (rest.types != other->types) {
      RETURN_IF_ERROR(catalog.Put(std::move(rest)));
    }
  }
  if (before != nullptr && Contents(*before) == Contents(record)) return OkStatus();
  record.oid = before != nullptr ? before->oid : catalog.NewOid();
  return catalog.Put(std::move(record));
}

}  // namespace tenon

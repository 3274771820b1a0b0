// What a data directory remembers of each plugin that was ever loaded into it.
#ifndef TENON_CORE_CATALOG_PLUGIN_RECORD_H_
#define TENON_CORE_CATALOG_PLUGIN_RECORD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/catalog/object.h"

namespace tenon {

struct RecordedType {
  std::string name;
  Oid oid = kNoOid;
  Oid array_type = kNoOid;
  uint8_t width = 0;
  // The versions of the stored form that values may have.
  uint32_t oldest_format = 0;
  uint32_t newest_format = 0;

  friend bool operator==(const RecordedType&, const RecordedType&) = default;
};

struct RecordedOperatorClass {
  std::string method;
  std::string name;

  friend bool operator==(const RecordedOperatorClass&, const RecordedOperatorClass&) = default;
};

// Named as the plugin. It is written when the plugin loads, and never removed, so that errors can
// name a plugin that is missing. Stored expressions that call the plugin's functions use it.
struct PluginRecord : ObjectOfKind<ObjectKind::kPluginRecord> {
  std::vector<std::string> needs;  // Other plugins.
  std::vector<RecordedType> types;
  std::vector<std::string> index_methods;
  std::vector<RecordedOperatorClass> operator_classes;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PLUGIN_RECORD_H_

// Copies a jsonb value with a change at the end of a path of keys and indexes.
#ifndef TENON_PLUGINS_SQLJSON_DOCUMENT_PATH_EDIT_H_
#define TENON_PLUGINS_SQLJSON_DOCUMENT_PATH_EDIT_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "plugins/sqljson/document/builder.h"

namespace tenon::sqljson {

enum class Change : uint8_t {
  kDelete,
  kReplace,       // Only what exists.
  kSet,           // Adds the last step if it is missing.
  kInsertBefore,  // In an object, both add a key that must be missing.
  kInsertAfter,
  kAssign,  // Adds all missing steps, and pads arrays with nulls.
};

// An empty step is SQL's NULL, which is an error if the edit gets that far.
using Steps = std::vector<std::optional<std::string_view>>;

// A step read as an array index.
std::optional<int32_t> ParseIndex(std::string_view step);

// Writes the result, or a fault, to `out`. `steps` is not empty.
void EditAtPath(Json source, const Steps& steps, Change change, Json value, Builder& out);

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_DOCUMENT_PATH_EDIT_H_

// What the plugin's functions share.
#ifndef TENON_PLUGINS_SQLJSON_SUPPORT_H_
#define TENON_PLUGINS_SQLJSON_SUPPORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "plugins/lib/calendar/session.h"
#include "plugins/sqljson/document/builder.h"
#include "plugins/sqljson/document/parser.h"
#include "plugins/sqljson/document/printer.h"
#include "plugins/sqljson/document/text_json.h"
#include "tenon/plugin.h"

namespace tenon::sqljson {

using calendar::Report;

inline constexpr Oid kJsonOid = 114;
inline constexpr Oid kJsonbOid = 3802;
inline constexpr Oid kJsonPathOid = 4072;
inline constexpr Oid kNumericOid = 1700;

// False, after failing `call`, if `result` is that of bad `text`.
bool CheckParsed(Call& call, const ParseResult& result, std::string_view text);

// A copy of what was written, or its fault.
inline Bytes Finish(Call& call, const Builder& builder) {
  return builder.fault() ? static_cast<Bytes>(Report(call, builder.fault()))
                         : call.Copy(builder.json().bytes());
}
inline Bytes Finish(Call& call, const TextWriter& writer) {
  return writer.fault() ? static_cast<Bytes>(Report(call, writer.fault()))
                        : call.Copy(writer.text());
}

// `part` as a result. It is copied unless it lies inside the argument `whole`.
inline Bytes Share(Call& call, std::string_view part, std::string_view whole) {
  const bool inside =
      reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(whole.data()) <
      whole.size();
  return inside ? MakeBytes(part) : call.Copy(part);
}

// What differs between jsonb and json, for templates over their views.
template <typename Document>
struct Flavor;

template <>
struct Flavor<Json> {
  using Writer = Builder;
  static constexpr std::string_view kName = "jsonb";
  static bool Readable(Call& /*call*/, std::string_view /*stored*/) { return true; }
};

template <>
struct Flavor<TextJson> {
  using Writer = TextWriter;
  static constexpr std::string_view kName = "json";
  // json may hold escapes that stand for no text, and then cannot be taken apart.
  static bool Readable(Call& call, std::string_view stored) {
    NullSink sink;
    return stored.find("\\u") == std::string_view::npos ||
           CheckParsed(call, Parse(stored, &sink), stored);
  }
};

template <typename Document>
inline constexpr bool kIsBinary = std::is_same_v<Document, Json>;

// `text` with `type` in place of each '%'.
std::string WithType(std::string_view text, std::string_view type);

// Adds rows whose names and signatures have '%' for "json" or "jsonb".
template <typename Document, typename Row, size_t kCount>
void AddFlavored(Registrar& registrar, const Row (&rows)[kCount]) {
  for (Row row : rows) {
    const std::string name = WithType(row.name, Flavor<Document>::kName);
    const std::string signature = WithType(row.signature, Flavor<Document>::kName);
    row.name = name.c_str();
    row.signature = signature.c_str();
    registrar.Add(row);
  }
}

// Adds an immutable step of SQL/JSON, and the same as a stable one under NAME_stable. The binder
// chooses by the path or by the arguments' types.
void AddWithStableTwin(Registrar& registrar, ScalarRow row);

void RegisterTypes(Registrar& registrar);
void RegisterAccess(Registrar& registrar);
void RegisterPredicates(Registrar& registrar);
void RegisterEditing(Registrar& registrar);
void RegisterConstructors(Registrar& registrar);
void RegisterAggregates(Registrar& registrar);
void RegisterRecords(Registrar& registrar);
void RegisterPathFunctions(Registrar& registrar);
void RegisterStandardSteps(Registrar& registrar);

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_SUPPORT_H_

// Turns SQL values of any type into JSON.
#ifndef TENON_PLUGINS_SQLJSON_ENCODER_H_
#define TENON_PLUGINS_SQLJSON_ENCODER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "plugins/sqljson/support.h"
#include "tenon/array.h"

namespace tenon::sqljson {

// kNull for a type that is no date or time.
Kind DateTimeKind(Oid type);

// For one call site. Every method returns false after it has failed `call`.
class Encoder {
 public:
  // `value` is a stored form, or empty for NULL.
  bool Write(Call& call, Oid type, std::optional<std::string_view> value, Sink& sink);
  // Gives an object's key, which lasts until the next call. Only a scalar can be one.
  bool KeyOf(Call& call, Oid type, std::string_view value, std::string_view& key);
  // As Write, but a date or time stays one, as a path's variable needs.
  bool WriteItem(Call& call, Oid type, std::optional<std::string_view> value, Builder& builder);

  // Whether values of `type` are arrays or records.
  bool IsCompound(Call& call, Oid type);

 private:
  enum class Form : uint8_t {
    kBool,
    kInteger,
    kNumber,
    kText,
    kOther,
    kDateTime,
    kJson,
    kJsonb,
    kArray,
    kRecord
  };
  struct Plan {
    Form form = Form::kOther;
    Kind datetime = Kind::kNull;
    TypeInfo type;  // Never a domain.
    Callee output;
  };

  Plan* PlanFor(Call& call, Oid type);
  // Of a value that is no container.
  bool TextOf(Call& call, Plan& plan, std::string_view value, std::string_view& text);
  DateTime DateTimeOf(Call& call, Kind kind, std::string_view value);
  bool WriteDimension(Call& call, const ArrayView& array, int dimension, uint32_t& next,
                      Sink& sink);
  bool WriteRecord(Call& call, std::string_view value, Sink& sink);

  std::unordered_map<Oid, Plan> plans_;
  calendar::ContextCache context_;
  std::string buffer_;
  int depth_ = 0;
};

// Argument `position` of the row at hand, or empty for NULL.
inline std::optional<std::string_view> OptionalArg(const Call& call, uint32_t position) {
  return call.IsNullArg(position) ? std::nullopt : std::optional(call.RawArg(position));
}

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_ENCODER_H_

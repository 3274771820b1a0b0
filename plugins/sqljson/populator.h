// Turns JSON into SQL values of any type: objects into records, arrays into arrays, and all else
// through the type's input function.
#ifndef TENON_PLUGINS_SQLJSON_POPULATOR_H_
#define TENON_PLUGINS_SQLJSON_POPULATOR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/sqljson/support.h"
#include "tenon/array.h"
#include "tenon/record.h"

namespace tenon::sqljson {

// Makes values of one type. Every method returns false after it has failed `call`.
class Populator {
 public:
  using Stored = std::optional<std::string_view>;  // Empty for NULL.

  bool Open(Call& call, Oid type, int32_t typmod = -1);
  Oid type() const { return type_; }
  // Of the base type, for a domain.
  const TypeInfo& info() const { return info_; }

  // Makes a value of any `json`. A string can be the text of an array or a record. A record takes
  // the fields that `json` lacks from `base`.
  template <typename Document>
  bool Make(Call& call, Document json, Stored base, Stored& result);

  // As Make, but `json` must be an array or an object, as the type is.
  template <typename Document>
  bool MakeCompound(Call& call, Document json, Stored base, Stored& result);

 private:
  template <typename Document>
  bool MakeRecord(Call& call, Document object, Stored base);
  template <typename Document>
  bool MakeArray(Call& call, Document array);
  template <typename Document>
  bool AddElements(Call& call, Document array, int dimension, const ArrayShape& shape);

  // Parts are opened when first needed.
  Populator* Part(Call& call, size_t i, Oid type, int32_t typmod);
  bool CheckDomain(Call& call, Stored value);

  Oid type_ = 0;
  int32_t typmod_ = -1;
  TypeInfo info_;
  Callee input_;
  Callee domain_check_;
  std::vector<Populator> parts_;  // The fields, or the one element type.
  RecordBuilder record_;
  ArrayBuilder array_;
  std::string value_;  // The last result points into this, or into `input_`.
};

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_POPULATOR_H_

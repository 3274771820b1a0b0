// Conversions between the API's values and SQL's.
#ifndef TENON_SERVICES_GRPC_VALUES_H_
#define TENON_SERVICES_GRPC_VALUES_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/engine/session.h"
#include "tenon/v1/control.pb.h"

namespace tenon::rpc {

using ValueList = google::protobuf::RepeatedPtrField<v1::Value>;

// Parameters as a session takes them.
class Parameters {
 public:
  // `values` must outlive the use of the arguments.
  Status Assign(const ValueList& values, Session& session);

  const std::vector<Oid>& types() const { return types_; }
  const std::vector<Argument>& arguments() const { return arguments_; }

 private:
  std::vector<Oid> types_;
  std::vector<Argument> arguments_;
  std::vector<std::string> texts_;
};

// How one result column becomes values.
class ColumnCodec {
 public:
  ColumnCodec(TypeRef type, v1::Encoding encoding, Session& session);

  // What to ask the session for.
  Format format() const { return format_; }

  // `vector` is in format().
  void Convert(const Vector& vector, uint32_t row, v1::Value& value) const;

 private:
  void FromStored(const Vector& vector, uint32_t row, v1::Value& value) const;
  void FromText(std::string_view text, v1::Value& value) const;
  void ReadArray(std::string_view& text, v1::Array& array) const;

  Oid type_;  // Of the elements, for an array.
  bool is_array_ = false;
  std::string type_name_;  // Only for a type without a kind of its own.
  v1::Value::KindCase kind_ = v1::Value::kText;
  Format format_ = Format::kText;
};

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_VALUES_H_

#include "services/grpc/values.h"

#include <charconv>
#include <cmath>
#include <cstdlib>

namespace tenon::rpc {
namespace {

using Kind = v1::Value::KindCase;

struct KnownType {
  Oid oid;
  Kind kind;
  Oid array_oid;
};

// A parameter takes the first type of its kind.
constexpr KnownType kKnownTypes[] = {
    {TENON_OID_INT4, Kind::kInteger, 1007},
    {TENON_OID_INT8, Kind::kInteger, 1016},
    {TENON_OID_INT2, Kind::kInteger, 1005},
    {TENON_OID_OID, Kind::kInteger, 1028},
    {TENON_OID_FLOAT8, Kind::kReal, 1022},
    {TENON_OID_FLOAT4, Kind::kReal, 1021},
    {TENON_OID_BOOL, Kind::kBoolean, 1000},
    {TENON_OID_BYTEA, Kind::kBinary, 1001},
    {TENON_OID_TEXT, Kind::kText, 1009},
    {TENON_OID_NAME, Kind::kText, 1003},
    {/*bpchar*/ 1042, Kind::kText, 1014},
    {/*varchar*/ 1043, Kind::kText, 1015},
    {1700, Kind::kNumeric, 1231},
    {1082, Kind::kDate, 1182},
    {1083, Kind::kTime, 1183},
    {1114, Kind::kTimestamp, 1115},
    {1184, Kind::kTimestamptz, 1185},
    {1186, Kind::kInterval, 1187},
    {/*jsonb*/ 3802, Kind::kJson, 3807},
    {/*json*/ 114, Kind::kJson, 199},
};
constexpr const KnownType& kInt8 = kKnownTypes[1];
constexpr std::string_view kHexDigits = "0123456789abcdef";

// The type of a parameter, or as `is_element` of the array that it is in. 0 leaves it open.
StatusOr<Oid> TypeOf(const v1::Value& value, bool is_element, Session& session) {
  switch (value.kind_case()) {
    case Kind::KIND_NOT_SET:
      return SqlError(sqlstate::kInvalidParameterValue, "a parameter has no value")
          .Hint("Set \"null\" for NULL.");
    case Kind::kOther:
      return session.FindType(is_element ? value.other().type() + "[]" : value.other().type());
    case Kind::kArray: {
      Oid widest = 0;
      for (const v1::Value& element : value.array().elements()) {
        ASSIGN_OR_RETURN(const Oid type, TypeOf(element, true, session));
        if (widest == 0 || type == kInt8.array_oid) widest = type;
      }
      return widest;
    }
    case Kind::kInteger:
      if (value.integer() != static_cast<int32_t>(value.integer()))
        return is_element ? kInt8.array_oid : kInt8.oid;
      break;
    case Kind::kText:
      if (!is_element) return 0;
      break;
    default:
      break;
  }
  for (const KnownType& known : kKnownTypes) {
    if (known.kind == value.kind_case()) return is_element ? known.array_oid : known.oid;
  }
  return 0;
}

std::string ArrayText(const v1::Array& array);

// The SQL text of a value that is not NULL. It may lie in `scratch`.
std::string_view TextOf(const v1::Value& value, std::string& scratch) {
  switch (value.kind_case()) {
    case Kind::kInteger:
      return scratch = Cat(value.integer());
    case Kind::kReal: {
      if (std::isnan(value.real())) return "NaN";
      char digits[32];
      return scratch.assign(digits,
                            std::to_chars(digits, digits + sizeof digits, value.real()).ptr);
    }
    case Kind::kBoolean:
      return value.boolean() ? "t" : "f";
    case Kind::kBinary:
      scratch = "\\x";
      for (const unsigned char byte : value.binary())
        Append(scratch, kHexDigits[byte >> 4], kHexDigits[byte & 15]);
      return scratch;
    case Kind::kArray:
      return scratch = ArrayText(value.array());
    case Kind::kOther:
      return value.other().text();
    case Kind::kNumeric:
      return value.numeric();
    case Kind::kDate:
      return value.date();
    case Kind::kTime:
      return value.time();
    case Kind::kTimestamp:
      return value.timestamp();
    case Kind::kTimestamptz:
      return value.timestamptz();
    case Kind::kInterval:
      return value.interval();
    case Kind::kJson:
      return value.json();
    default:
      return value.text();
  }
}

// Protobuf bounds the nesting.
std::string ArrayText(const v1::Array& array) {
  std::string text;
  const v1::Array* dimension = &array;
  for (const int64_t lower : array.lower_bounds()) {
    Append(text, '[', lower, ':', lower + dimension->elements_size() - 1, ']');
    if (!dimension->elements().empty()) dimension = &dimension->elements(0).array();
  }
  text += text.empty() ? "{" : "={";
  std::string scratch;
  for (const v1::Value& element : array.elements()) {
    if (text.back() != '{') text += ',';
    if (element.has_null() || element.has_array()) {
      text += element.has_null() ? "NULL" : ArrayText(element.array());
      continue;
    }
    text += '"';
    for (const char character : TextOf(element, scratch)) {
      if (character == '"' || character == '\\') text += '\\';
      text += character;
    }
    text += '"';
  }
  return text + '}';
}

// The last `width` bytes of an integer, in `scratch`.
std::string_view BigEndian(int64_t integer, size_t width, std::string& scratch) {
  scratch.resize(sizeof integer);
  Store(scratch.data(), __builtin_bswap64(integer));
  return std::string_view(scratch).substr(sizeof integer - width);
}

// Either of bytea's two text forms.
std::string ByteaFromText(std::string_view text) {
  std::string bytes;
  const auto add_digits = [&](size_t start, size_t count, int base) {
    unsigned byte = 0;
    std::from_chars(text.data() + start, text.data() + std::min(start + count, text.size()), byte,
                    base);
    bytes.push_back(static_cast<char>(byte));
  };
  if (text.starts_with("\\x")) {
    for (size_t i = 2; i < text.size(); i += 2) add_digits(i, 2, 16);
    return bytes;
  }
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || text.substr(++i).starts_with('\\')) {
      bytes.push_back(text[i]);
    } else {
      add_digits(i, 3, 8);
      i += 2;
    }
  }
  return bytes;
}

}  // namespace

Status Parameters::Assign(const ValueList& values, Session& session) {
  types_.clear();
  arguments_.clear();
  texts_.resize(values.size());
  for (const v1::Value& value : values) {
    ASSIGN_OR_RETURN(const Oid type, TypeOf(value, false, session));
    if (value.has_null()) {
      arguments_.push_back({.is_null = true});
    } else if (value.has_binary()) {
      arguments_.push_back({value.binary(), Format::kBinary});
    } else if (value.has_integer()) {
      arguments_.push_back(
          {BigEndian(value.integer(), type == kInt8.oid ? 8 : 4, texts_[types_.size()]),
           Format::kBinary});
    } else {
      arguments_.push_back({TextOf(value, texts_[types_.size()])});
    }
    types_.push_back(type);
  }
  return OkStatus();
}

ColumnCodec::ColumnCodec(TypeRef type, v1::Encoding encoding, Session& session) : type_(type.oid) {
  if (encoding == v1::ENCODING_TEXT) return;
  if (const Oid element = session.ElementType(type_); element != 0) {
    is_array_ = true;
    type_ = element;
  }
  kind_ = Kind::kOther;
  for (const KnownType& known : kKnownTypes) {
    if (known.oid == type_) kind_ = known.kind;
  }
  if (kind_ == Kind::kOther) type_name_ = session.TypeName({type_});
  const bool is_plain = kind_ <= Kind::kText;
  const bool is_packed_time =
      encoding == v1::ENCODING_PACKED && kind_ >= Kind::kDate && kind_ <= Kind::kTimestamptz;
  if (!is_array_ && (is_plain || is_packed_time)) format_ = Format::kStored;
}

void ColumnCodec::Convert(const Vector& vector, uint32_t row, v1::Value& value) const {
  if (IsNull(vector, row)) return value.set_null(true);
  if (format_ == Format::kStored) return FromStored(vector, row, value);
  std::string_view text = RawAt(vector, row);
  if (!is_array_) return FromText(text, value);
  v1::Array& array = *value.mutable_array();
  for (; text.starts_with('['); text.remove_prefix(text.find(']') + 1)) {
    int32_t lower = 1;
    std::from_chars(text.data() + 1, text.data() + text.size(), lower);
    array.add_lower_bounds(lower);
  }
  if (text.starts_with('=')) text.remove_prefix(1);
  ReadArray(text, array);
}

void ColumnCodec::FromStored(const Vector& vector, uint32_t row, v1::Value& value) const {
  const std::string_view raw = RawAt(vector, row);
  switch (kind_) {
    case Kind::kBoolean:
      return value.set_boolean(raw[0] != 0);
    case Kind::kReal:
      return value.set_real(raw.size() == 4 ? Load<float>(raw.data()) : Load<double>(raw.data()));
    case Kind::kBinary:
      return value.set_binary(raw.data(), raw.size());
    case Kind::kText:
      return value.set_text(raw.data(), raw.size());
    default:  // An integer, or a time in a row too large to pack.
      if (type_ == TENON_OID_OID) return value.set_integer(Load<uint32_t>(raw.data()));
      if (raw.size() == 2) return value.set_integer(Load<int16_t>(raw.data()));
      return value.set_integer(raw.size() == 4 ? Load<int32_t>(raw.data())
                                               : Load<int64_t>(raw.data()));
  }
}

void ColumnCodec::FromText(std::string_view text, v1::Value& value) const {
  std::string owned(text);
  switch (kind_) {
    case Kind::kInteger:
      return value.set_integer(std::strtoll(owned.c_str(), nullptr, 10));
    case Kind::kReal:
      return value.set_real(type_ == TENON_OID_FLOAT4 ? std::strtof(owned.c_str(), nullptr)
                                                      : std::strtod(owned.c_str(), nullptr));
    case Kind::kBoolean:
      return value.set_boolean(text == "t");
    case Kind::kBinary:
      return value.set_binary(ByteaFromText(text));
    case Kind::kNumeric:
      return value.set_numeric(std::move(owned));
    case Kind::kDate:
      return value.set_date(std::move(owned));
    case Kind::kTime:
      return value.set_time(std::move(owned));
    case Kind::kTimestamp:
      return value.set_timestamp(std::move(owned));
    case Kind::kTimestamptz:
      return value.set_timestamptz(std::move(owned));
    case Kind::kInterval:
      return value.set_interval(std::move(owned));
    case Kind::kJson:
      return value.set_json(std::move(owned));
    case Kind::kOther:
      value.mutable_other()->set_type(type_name_);
      return value.mutable_other()->set_text(std::move(owned));
    default:
      return value.set_text(std::move(owned));
  }
}

// Consumes "{...}", as the array output function writes it.
void ColumnCodec::ReadArray(std::string_view& text, v1::Array& array) const {
  const auto take = [&] {
    if (text.empty()) return '}';
    const char character = text.front();
    text.remove_prefix(1);
    return character;
  };
  take();
  if (text.starts_with('}')) return text.remove_prefix(1);
  do {
    v1::Value& element = *array.add_elements();
    if (text.starts_with('{')) {
      ReadArray(text, *element.mutable_array());
    } else if (text.starts_with('"')) {
      std::string unquoted;
      take();
      for (char next = take(); next != '"' && !text.empty(); next = take())
        unquoted.push_back(next == '\\' ? take() : next);
      FromText(unquoted, element);
    } else {
      const std::string_view word = text.substr(0, text.find_first_of(",}"));
      text.remove_prefix(word.size());
      word == "NULL" ? element.set_null(true) : FromText(word, element);
    }
  } while (take() == ',');
}

}  // namespace tenon::rpc

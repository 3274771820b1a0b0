#include "vector_type.h"

#include <tenon/array.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>

namespace tenon::vectors {
namespace {

constexpr int32_t kMaxDimensions = 16000;
constexpr Oid kFloat4ArrayOid = 1021;
constexpr size_t kWireHeaderBytes = 4;  // The dimensions and a zero, 16 bits each.
constexpr size_t kMaxQuotedBytes = 200;

template <typename T>
void AppendBytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Makes a value, and refuses what no vector may hold.
class VectorBuilder {
 public:
  explicit VectorBuilder(Call& call) : call_(call) {}

  // False after it has failed the call.
  bool Add(float element) {
    if (!std::isfinite(element)) {
      return call_.Fail(sqlstate::kDataException, std::isnan(element) ? "NaN" : "infinite value",
                        " not allowed in vector");
    }
    if (Dimensions(stored_) == kMaxDimensions) {
      return call_.Fail(sqlstate::kProgramLimitExceeded, "vector cannot have more than ",
                        kMaxDimensions, " dimensions");
    }
    AppendBytes(stored_, element);
    return true;
  }

  Bytes Finish() {
    if (!stored_.empty()) return call_.Copy(stored_);
    return call_.Fail(sqlstate::kDataException, "vector must have at least 1 dimension");
  }

 private:
  Call& call_;
  std::string stored_;
};

std::string_view Trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\r\v\f";
  const size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

// The start of `text`, cut between characters.
std::string Excerpt(std::string_view text) {
  if (text.size() <= kMaxQuotedBytes) return Quoted(text);
  size_t size = kMaxQuotedBytes;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  return Quoted(Cat(text.substr(0, size), "..."));
}

// A number too small for a float becomes zero.
std::errc ParseElement(std::string_view text, float& element) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const std::from_chars_result parsed = std::from_chars(text.data(), end, element);
  if (parsed.ptr != end) return std::errc::invalid_argument;
  if (parsed.ec != std::errc::result_out_of_range) return parsed.ec;
  double wide = 1;
  std::from_chars(text.data(), end, wide);
  if (std::abs(wide) >= 1) return parsed.ec;
  element = static_cast<float>(wide);
  return {};
}

Bytes Input(Call& call, std::string_view text) {
  const auto malformed = [&] {
    return call.Fail(sqlstate::kInvalidTextRepresentation,
                     "invalid input syntax for type vector: ", Excerpt(text));
  };
  std::string_view list = Trimmed(text);
  if (!list.starts_with('[') || !list.ends_with(']')) return malformed();
  list = Trimmed(list.substr(1, list.size() - 2));
  VectorBuilder builder(call);
  for (size_t start = 0; !list.empty() && start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::string_view number = Trimmed(list.substr(start, end - start));
    float element = 0;
    const std::errc error = ParseElement(number, element);
    if (error == std::errc::result_out_of_range) {
      return call.Fail(sqlstate::kNumericValueOutOfRange, Excerpt(number),
                       " is out of range for type vector");
    }
    if (error != std::errc()) return malformed();
    if (!builder.Add(element)) return {};
    start = end + 1;
  }
  return builder.Finish();
}

// Each element is written as a `real` would be.
std::string Output(std::string_view stored) {
  std::string text;
  for (size_t i = 0; i < Dimensions(stored); ++i) {
    const float element = Element(stored, i);
    const bool is_plain = element == 0 || (std::abs(element) >= 1e-4F && std::abs(element) < 1e6F);
    const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
    char digits[32];
    text.push_back(i == 0 ? '[' : ',');
    text.append(digits, std::to_chars(digits, std::end(digits), element, format).ptr);
  }
  text.push_back(']');
  return text;
}

Bytes Receive(Call& call, std::string_view wire) {
  if (wire.size() < kWireHeaderBytes || Load<uint16_t>(wire.data() + 2) != 0 ||
      wire.size() - kWireHeaderBytes !=
          __builtin_bswap16(Load<uint16_t>(wire.data())) * sizeof(float)) {
    return call.Fail(sqlstate::kInvalidBinaryRepresentation,
                     "incorrect binary data format for type vector");
  }
  VectorBuilder builder(call);
  for (size_t at = kWireHeaderBytes; at < wire.size(); at += sizeof(float)) {
    const uint32_t bits = __builtin_bswap32(Load<uint32_t>(wire.data() + at));
    if (!builder.Add(std::bit_cast<float>(bits))) return {};
  }
  return builder.Finish();
}

std::string Send(std::string_view stored) {
  std::string wire;
  AppendBytes(wire, __builtin_bswap16(static_cast<uint16_t>(Dimensions(stored))));
  AppendBytes(wire, uint16_t{0});
  for (size_t i = 0; i < Dimensions(stored); ++i) {
    AppendBytes(wire, __builtin_bswap32(std::bit_cast<uint32_t>(Element(stored, i))));
  }
  return wire;
}

// A 1 before each element and a 0 at the end, so that a vector precedes those that extend it.
std::string Key(std::string_view stored) {
  constexpr uint32_t kSign = 1U << 31;
  std::string key;
  for (size_t i = 0; i < Dimensions(stored); ++i) {
    const float element = Element(stored, i);
    const auto bits = std::bit_cast<uint32_t>(element);
    key.push_back(1);
    AppendBytes(key, __builtin_bswap32(element < 0 ? ~bits : bits | kSign));
  }
  key.push_back(0);
  return key;
}

tenon_status ParseTypmod(tenon_session* session, const int32_t* numbers, uint32_t count,
                         int32_t* typmod) noexcept try {
  if (count != 1 || numbers[0] < 1 || numbers[0] > kMaxDimensions) {
    return Raise(session, sqlstate::kInvalidParameterValue,
                 Cat("dimensions for type vector must be one number from 1 to ", kMaxDimensions));
  }
  *typmod = numbers[0];
  return TENON_OK;
} catch (...) {
  return RaiseCurrentException(session);
}

void FormatTypmod(int32_t typmod, char* out, size_t capacity) {
  std::snprintf(out, capacity, "vector(%d)", typmod);
}

Bytes ApplyTypmod(Call& call, BytesRef value) {
  const int32_t wanted = call.site().result_typmod;
  const size_t found = Dimensions(View(value));
  if (wanted < 0 || found == static_cast<size_t>(wanted)) return value;
  return call.Fail(sqlstate::kDataException, "expected ", wanted, " dimensions, not ", found);
}

Bytes FromFloats(Call& call, std::string_view stored) {
  const ArrayView array(stored);
  if (array.rank() > 1) return call.Fail(sqlstate::kDataException, "array must be 1-D");
  VectorBuilder builder(call);
  for (uint32_t i = 0; i < array.size(); ++i) {
    if (array.IsNull(i)) {
      return call.Fail(sqlstate::kNullValueNotAllowed, "array must not contain nulls");
    }
    if (!builder.Add(array.At<float>(i))) return {};
  }
  return builder.Finish();
}

// Casts an array of other numbers, by way of the host's cast to real[].
class NumbersCast {
 public:
  explicit NumbersCast(Call& call) {
    to_floats_.OpenCast(call, call.site().arg_types[0], kFloat4ArrayOid, -1, TENON_CAST_EXPLICIT);
  }

  Bytes Run(Call& call, std::string_view array) {
    return to_floats_.Apply(call, array) ? FromFloats(call, to_floats_.result()) : Bytes{};
  }

 private:
  Callee to_floats_;
};

std::string ToFloats(std::string_view stored) {
  ArrayBuilder array(TENON_OID_FLOAT4, sizeof(float));
  for (size_t i = 0; i < Dimensions(stored); ++i) array.AddFixed(Element(stored, i));
  return array.Finish();
}

constexpr ScalarRow kCasts[] = {
    {"array_to_vector", "(float4[]) -> vector", kAssignmentCast, Kernel<FromFloats>},
    {"array_to_vector", "(float8[]) -> vector", kAssignmentCast, Kernel<&NumbersCast::Run>},
    {"array_to_vector", "(int4[]) -> vector", kAssignmentCast, Kernel<&NumbersCast::Run>},
    {"array_to_vector", "(numeric[]) -> vector", kAssignmentCast, Kernel<&NumbersCast::Run>},
    {"vector_to_float4", "(vector) -> float4[]", kImplicitCast, Kernel<ToFloats>},
};

}  // namespace

void RegisterType(Registrar& registrar) {
  registrar.Add(tenon_type{.name = "vector",
                           .width = kVariableWidth,
                           .input = Kernel<Input>,
                           .output = Kernel<Output>,
                           .receive = Kernel<Receive>,
                           .send = Kernel<Send>,
                           .key = Kernel<Key>,
                           .parse_typmod = ParseTypmod,
                           .format_typmod = FormatTypmod,
                           .apply_typmod = Kernel<ApplyTypmod>});
  registrar.Add(kCasts);
}

}  // namespace tenon::vectors

// Making json and jsonb from SQL values.
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "plugins/sqljson/encoder.h"

namespace tenon::sqljson {
namespace {

constexpr TextWriter::Punctuation kSpaced = {", ", " : "};

// A `variadic any` list from argument `first` on, given one by one or as an array.
class Arguments {
 public:
  Arguments(const Call& call, uint32_t first) : call_(call), site_(call.site()), first_(first) {
    if ((site_.flags & TENON_SITE_VARIADIC_ARRAY) != 0 && !call.IsNullArg(first))
      array_.emplace(call.RawArg(first));
  }

  bool is_null_array() const { return (site_.flags & TENON_SITE_VARIADIC_ARRAY) != 0 && !array_; }
  uint32_t size() const { return array_ ? array_->size() : site_.arg_count - first_; }
  Oid type(uint32_t i) const {
    return array_ ? array_->element_type() : site_.arg_types[first_ + i];
  }
  std::optional<std::string_view> operator[](uint32_t i) const {
    if (!array_) return OptionalArg(call_, first_ + i);
    return array_->IsNull(i) ? std::nullopt : std::optional(array_->Raw(i));
  }

 private:
  const Call& call_;
  const tenon_call_site& site_;
  uint32_t first_;
  std::optional<ArrayView> array_;
};

template <typename Document>
class Constructor {
 public:
  Bytes FromValue(Call& call, Raw value) { return Convert(call, value, {}); }
  Bytes FromValueInLines(Call& call, Raw value, bool lines) {
    return Convert(call, value, {lines ? ",\n " : ","});
  }

  Bytes Array(Call& call) { return MakeArray(call, Arguments(call, 0), false); }
  Bytes Object(Call& call) { return MakeObject(call, Arguments(call, 0), false, false); }
  Bytes StandardArray(Call& call, bool absent_on_null) {
    return MakeArray(call, Arguments(call, 1), absent_on_null);
  }
  Bytes StandardObject(Call& call, bool absent_on_null, bool unique) {
    return MakeObject(call, Arguments(call, 2), absent_on_null, unique);
  }

  // Keys and values in turn, in one dimension or in rows of two.
  Bytes FromPairs(Call& call, std::string_view stored) {
    const ArrayView pairs(stored);
    if (pairs.rank() > 2)
      return call.Fail(sqlstate::kArraySubscriptError, "wrong number of array subscripts");
    if (pairs.rank() == 2 && pairs.dimension(1).length != 2)
      return call.Fail(sqlstate::kArraySubscriptError, "array must have two columns");
    if (pairs.size() % 2 != 0)
      return call.Fail(sqlstate::kArraySubscriptError, "array must have even number of elements");
    return Zip(call, pairs, pairs, 2);
  }

  Bytes FromKeysAndValues(Call& call, std::string_view stored_keys,
                          std::string_view stored_values) {
    const ArrayView keys(stored_keys);
    const ArrayView values(stored_values);
    if (keys.rank() > 1 || keys.rank() != values.rank())
      return call.Fail(sqlstate::kArraySubscriptError, "wrong number of array subscripts");
    if (keys.size() != values.size())
      return call.Fail(sqlstate::kArraySubscriptError, "mismatched array dimensions");
    return Zip(call, keys, values, 1);
  }

 private:
  void Start(TextWriter::Punctuation punctuation) {
    if constexpr (kIsBinary<Document>) {
      writer_.Reset();
    } else {
      writer_.Reset(punctuation);
    }
  }
  Bytes Close(Call& call) {
    writer_.End();
    return Finish(call, writer_);
  }
  static Failure NullKey(Call& call, const char* state) {
    return call.Fail(state, "null value not allowed for object key");
  }

  // To a jsonb object, JSON's own null is absent too.
  static bool IsJsonNull(Oid type, std::string_view value) {
    if (!kIsBinary<Document>) return false;
    if (type == kJsonbOid) return Json(value).is(Kind::kNull);
    return type == kJsonOid && value.substr(value.find_first_not_of(" \t\r\n")).starts_with('n');
  }

  Bytes Convert(Call& call, Raw value, TextWriter::Punctuation punctuation) {
    Start(punctuation);
    return encoder_.Write(call, call.site().arg_types[0], value.bytes, writer_)
               ? Finish(call, writer_)
               : Bytes{};
  }

  Bytes MakeArray(Call& call, const Arguments& args, bool absent_on_null) {
    if (args.is_null_array()) return call.Null();
    Start(kSpaced);
    writer_.Begin(Kind::kArray);
    for (uint32_t i = 0; i < args.size(); ++i) {
      if ((args[i] || !absent_on_null) && !encoder_.Write(call, args.type(i), args[i], writer_))
        return {};
    }
    return Close(call);
  }

  Bytes MakeObject(Call& call, const Arguments& args, bool absent_on_null, bool unique) {
    if (args.is_null_array()) return call.Null();
    if (args.size() % 2 != 0)
      return call.Fail(sqlstate::kInvalidParameterValue,
                       "argument list must have even number of elements");
    Start(kSpaced);
    writer_.Begin(Kind::kObject);
    std::unordered_set<std::string> seen;
    for (uint32_t i = 0; i < args.size(); i += 2) {
      const std::optional<std::string_view> stored_key = args[i];
      if (!stored_key)
        return NullKey(call, kIsBinary<Document> ? sqlstate::kInvalidParameterValue
                                                 : sqlstate::kNullValueNotAllowed);
      std::string_view key;
      if (!encoder_.KeyOf(call, args.type(i), *stored_key, key)) return {};
      if (unique && !seen.emplace(key).second) return Report(call, kDuplicateKey);
      if (absent_on_null && (!args[i + 1] || IsJsonNull(args.type(i + 1), *args[i + 1]))) continue;
      writer_.Key(key);
      if (!encoder_.Write(call, args.type(i + 1), args[i + 1], writer_)) return {};
    }
    return Close(call);
  }

  Bytes Zip(Call& call, const ArrayView& keys, const ArrayView& values, uint32_t stride) {
    Start(kSpaced);
    writer_.Begin(Kind::kObject);
    for (uint32_t key = 0; key < keys.size(); key += stride) {
      if (keys.IsNull(key)) return NullKey(call, sqlstate::kNullValueNotAllowed);
      writer_.Key(keys.Raw(key));
      const uint32_t value = key + stride - 1;
      values.IsNull(value) ? writer_.Value(Json()) : writer_.String(values.Raw(value));
    }
    return Close(call);
  }

  typename Flavor<Document>::Writer writer_;
  Encoder encoder_;
};

template <typename Document>
void AddConstructors(Registrar& registrar) {
  using Make = Constructor<Document>;
  constexpr uint32_t kVariadic = kStable | kTakesNulls;
  static constexpr ScalarRow kFunctions[] = {
      {"to_%", "(anyelement) -> %", kStable, Kernel<&Make::FromValue>},
      {"%_build_array", "() -> %", kVariadic, Kernel<&Make::Array>},
      {"%_build_array", "(variadic any) -> %", kVariadic, Kernel<&Make::Array>},
      {"%_build_object", "() -> %", kVariadic, Kernel<&Make::Object>},
      {"%_build_object", "(variadic any) -> %", kVariadic, Kernel<&Make::Object>},
      {"%_object", "(text[]) -> %", kImmutable, Kernel<&Make::FromPairs>},
      {"%_object", "(text[], text[]) -> %", kImmutable, Kernel<&Make::FromKeysAndValues>},
  };
  AddFlavored<Document>(registrar, kFunctions);

  static constexpr ScalarRow kSteps[] = {
      {"sqljson_%_array", "(absent_on_null bool) -> %", kTakesNulls, Kernel<&Make::StandardArray>},
      {"sqljson_%_array", "(absent_on_null bool, variadic any) -> %", kTakesNulls,
       Kernel<&Make::StandardArray>},
      {"sqljson_%_object", "(absent_on_null bool, unique_keys bool) -> %", kTakesNulls,
       Kernel<&Make::StandardObject>},
      {"sqljson_%_object", "(absent_on_null bool, unique_keys bool, variadic any) -> %",
       kTakesNulls, Kernel<&Make::StandardObject>},
      {"sqljson_%_scalar", "(any) -> %", kImmutable, Kernel<&Make::FromValue>},
  };
  for (const ScalarRow& row : kSteps) {
    AddWithStableTwin(
        registrar, {WithType(row.name, Flavor<Document>::kName).c_str(),
                    WithType(row.signature, Flavor<Document>::kName).c_str(), row.flags, row.code});
  }
}

using MakeText = Constructor<TextJson>;

constexpr ScalarRow kTextOnly[] = {
    {"array_to_json", "(anyarray) -> json", kStable, Kernel<&MakeText::FromValue>},
    {"array_to_json", "(anyarray, bool) -> json", kStable, Kernel<&MakeText::FromValueInLines>},
    {"row_to_json", "(record) -> json", kStable, Kernel<&MakeText::FromValue>},
    {"row_to_json", "(record, bool) -> json", kStable, Kernel<&MakeText::FromValueInLines>},
};

}  // namespace

void RegisterConstructors(Registrar& registrar) {
  AddConstructors<Json>(registrar);
  AddConstructors<TextJson>(registrar);
  registrar.Add(kTextOnly);
}

}  // namespace tenon::sqljson

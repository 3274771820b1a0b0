// Taking json and jsonb apart: ->, #>, their text forms, and the functions that list parts.
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/sqljson/document/path_edit.h"
#include "plugins/sqljson/support.h"
#include "tenon/array.h"

namespace tenon::sqljson {
namespace {

// Counts from the end if `index` is negative.
template <typename Document>
std::optional<Document> ElementOf(Document array, int64_t index) {
  if (!array.is(Kind::kArray)) return std::nullopt;
  const int64_t size = array.size();
  if (index < -size || index >= size) return std::nullopt;
  return array[static_cast<uint32_t>(index < 0 ? index + size : index)];
}

template <typename Document>
std::optional<Document> StepInto(Document container, std::string_view step) {
  if (!container.is(Kind::kArray)) return container.Find(step);
  const std::optional<int32_t> index = ParseIndex(step);
  return index ? ElementOf(container, *index) : std::nullopt;
}

// With `kAsText`, a string loses its quotes and JSON's null becomes SQL's.
template <typename Document, bool kAsText>
class Getter {
 public:
  Bytes Field(Call& call, std::string_view stored, std::string_view key) {
    return Give(call, stored, Document(stored).Find(key));
  }

  Bytes Element(Call& call, std::string_view stored, int32_t index) {
    const Document document(stored);
    // A jsonb scalar acts as an array of one.
    if (kIsBinary<Document> && !IsContainer(document.kind()) && (index == 0 || index == -1))
      return Give(call, stored, document);
    return Give(call, stored, ElementOf(document, index));
  }

  Bytes Path(Call& call, std::string_view stored, std::string_view path) {
    const ArrayView steps(path);
    if (steps.has_nulls()) return call.Null();
    std::optional<Document> part = Document(stored);
    for (uint32_t i = 0; part && i < steps.size(); ++i) part = StepInto(*part, steps.Raw(i));
    return Give(call, stored, part);
  }

 private:
  Bytes Give(Call& call, std::string_view stored, std::optional<Document> part) {
    if (!Flavor<Document>::Readable(call, stored)) return {};
    if (!part || (kAsText && part->is(Kind::kNull))) return call.Null();
    return Share(call, kAsText ? part->Unquoted(scratch_) : part->bytes(), stored);
  }

  std::string scratch_;
};

// The subscripts follow as arguments of type int4 or text.
class Subscripts {
 public:
  explicit Subscripts(Call& call) : site_(call.site()) {}

  Bytes Fetch(Call& call, std::string_view stored) {
    std::optional<Json> part = Json(stored);
    for (uint32_t i = 1; part && i < site_.arg_count; ++i) {
      if (site_.arg_types[i] != TENON_OID_INT4) {
        part = StepInto(*part, call.RawArg(i));
        continue;
      }
      const int32_t index = ValueAt<int32_t>(call.arg(i), call.row());
      part = part->is(Kind::kArray) ? ElementOf(*part, index) : part->Find(Cat(index));
    }
    return part ? MakeBytes(part->bytes()) : static_cast<Bytes>(call.Null());
  }

 private:
  const tenon_call_site& site_;
};

template <typename Document>
Bytes TypeOf(std::string_view stored) {
  return MakeBytes(KindName(Document(stored).kind()));
}

template <typename Document>
int32_t ArrayLength(Call& call, std::string_view stored) {
  const Document array(stored);
  if (array.is(Kind::kArray)) return static_cast<int32_t>(array.size());
  return call.Fail(sqlstate::kInvalidParameterValue, "cannot get array length of a ",
                   array.is(Kind::kObject) ? "non-array" : "scalar");
}

enum class Values : uint8_t { kNone, kJson, kText };

// A row for each part of a container: its key, if it has one, and then its value.
template <typename Document, Kind kContainer, Values kValues>
class Parts {
 public:
  static constexpr double kEstimatedRows = 100;

  void Start(Call& call, std::string_view stored) {
    stored_ = stored;
    const Document container(stored);
    cursor_ = Cursor(container);
    if (!container.is(kContainer)) {
      call.Abort(sqlstate::kInvalidParameterValue,
                 Cat("cannot extract ", kContainer == Kind::kArray ? "elements" : "members",
                     " from a JSON ", KindName(container.kind())));
    } else if (kContainer == Kind::kObject || kValues == Values::kText) {
      Flavor<Document>::Readable(call, stored);
    }
  }

  bool Next(Call& call, OutputRow& row) {
    if (!cursor_.Next()) return false;
    const uint32_t column = kContainer == Kind::kObject ? 1 : 0;
    if (column == 1) row.Set(0, Share(call, cursor_.key(), stored_));
    const Document value = cursor_.value();
    if (kValues == Values::kText && value.is(Kind::kNull)) {
      row.SetNull(column);
    } else if (kValues != Values::kNone) {
      row.Set(column,
              Share(call, kValues == Values::kText ? value.Unquoted(scratch_) : value.bytes(),
                    stored_));
    }
    return true;
  }

 private:
  using Cursor = typename Document::Cursor;

  std::string_view stored_;
  Cursor cursor_{Document()};
  std::string scratch_;
};

template <typename Document>
void AddAccess(Registrar& registrar) {
  using AsJson = Getter<Document, false>;
  using AsText = Getter<Document, true>;
  constexpr uint32_t kFlags = kIsBinary<Document> ? kNeverFails : kImmutable;
  static constexpr ScalarRow kScalars[] = {
      {"->", "(%, text) -> %", kFlags, Kernel<&AsJson::Field>},
      {"->>", "(%, text) -> text", kFlags, Kernel<&AsText::Field>},
      {"->", "(%, int4) -> %", kFlags, Kernel<&AsJson::Element>},
      {"->>", "(%, int4) -> text", kFlags, Kernel<&AsText::Element>},
      {"#>", "(%, text[]) -> %", kFlags, Kernel<&AsJson::Path>},
      {"#>>", "(%, text[]) -> text", kFlags, Kernel<&AsText::Path>},
      {"%_object_field", "(from_json %, field_name text) -> %", kFlags, Kernel<&AsJson::Field>},
      {"%_object_field_text", "(from_json %, field_name text) -> text", kFlags,
       Kernel<&AsText::Field>},
      {"%_array_element", "(from_json %, element_index int4) -> %", kFlags,
       Kernel<&AsJson::Element>},
      {"%_array_element_text", "(from_json %, element_index int4) -> text", kFlags,
       Kernel<&AsText::Element>},
      {"%_extract_path", "(from_json %, variadic path_elems text[]) -> %", kFlags,
       Kernel<&AsJson::Path>},
      {"%_extract_path_text", "(from_json %, variadic path_elems text[]) -> text", kFlags,
       Kernel<&AsText::Path>},
      {"%_typeof", "(%) -> text", kNeverFails, Kernel<TypeOf<Document>>},
      {"%_array_length", "(%) -> int4", kImmutable, Kernel<ArrayLength<Document>>},
  };
  static constexpr TableRow kTables[] = {
      {"%_object_keys", "(%) -> setof text", kImmutable,
       TableFunction<Parts<Document, Kind::kObject, Values::kNone>>},
      {"%_each", "(from_json %) -> table(key text, value %)", kImmutable,
       TableFunction<Parts<Document, Kind::kObject, Values::kJson>>},
      {"%_each_text", "(from_json %) -> table(key text, value text)", kImmutable,
       TableFunction<Parts<Document, Kind::kObject, Values::kText>>},
      {"%_array_elements", "(from_json %) -> table(value %)", kImmutable,
       TableFunction<Parts<Document, Kind::kArray, Values::kJson>>},
      {"%_array_elements_text", "(from_json %) -> table(value text)", kImmutable,
       TableFunction<Parts<Document, Kind::kArray, Values::kText>>},
  };
  AddFlavored<Document>(registrar, kScalars);
  AddFlavored<Document>(registrar, kTables);
}

}  // namespace

void RegisterAccess(Registrar& registrar) {
  AddAccess<Json>(registrar);
  AddAccess<TextJson>(registrar);
  registrar.Add(ScalarRow{"jsonb_subscript", "(jsonb, variadic any) -> jsonb", kNeverFails,
                          Kernel<&Subscripts::Fetch>});
}

}  // namespace tenon::sqljson

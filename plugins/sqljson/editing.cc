// Functions that give a changed copy of a document, and assignment to subscripts.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/sqljson/document/path_edit.h"
#include "plugins/sqljson/support.h"
#include "tenon/array.h"

namespace tenon::sqljson {
namespace {

using MaybeText = std::optional<std::string_view>;

class Editing {
 public:
  Bytes Concatenate(Call& call, std::string_view left, std::string_view right) {
    const bool objects = Json(left).is(Kind::kObject) && Json(right).is(Kind::kObject);
    const Kind kind = objects ? Kind::kObject : Kind::kArray;
    builder_.Reset().Begin(kind);
    for (const Json side : {Json(left), Json(right)}) {
      side.is(kind) ? CopyParts(side, [](uint32_t) { return true; }) : builder_.Value(side);
    }
    builder_.End();
    return Finish(call, builder_);
  }

  Bytes DeleteKey(Call& call, std::string_view stored, std::string_view key) {
    return DeleteNamed(call, Json(stored), [&](std::string_view name) { return name == key; });
  }

  Bytes DeleteKeys(Call& call, std::string_view stored, std::string_view keys) {
    if (!ReadSteps(call, keys)) return {};
    std::sort(steps_.begin(), steps_.end());
    return DeleteNamed(call, Json(stored), [&](std::string_view name) {
      return std::binary_search(steps_.begin(), steps_.end(), name);
    });
  }

  Bytes DeleteElement(Call& call, std::string_view stored, int32_t index) {
    const Json array(stored);
    if (array.is(Kind::kObject))
      return call.Fail(sqlstate::kInvalidParameterValue,
                       "cannot delete from object using integer index");
    const int64_t position =
        index < 0 && array.is(Kind::kArray) ? int64_t{index} + array.size() : index;
    return Filter(call, array, [&](uint32_t i) { return i != position; });
  }

  Bytes DeletePath(Call& call, std::string_view stored, std::string_view path) {
    return Edit(call, stored, path, Change::kDelete, Json());
  }
  Bytes Set(Call& call, std::string_view stored, std::string_view path, std::string_view value,
            bool create) {
    return Edit(call, stored, path, create ? Change::kSet : Change::kReplace, Json(value));
  }
  Bytes Insert(Call& call, std::string_view stored, std::string_view path, std::string_view value,
               bool after) {
    return Edit(call, stored, path, after ? Change::kInsertAfter : Change::kInsertBefore,
                Json(value));
  }

  Bytes SetLax(Call& call, MaybeText stored, MaybeText path, MaybeText value,
               std::optional<bool> create, MaybeText treatment) {
    if (!stored || !path || !create) return call.Null();
    if (treatment && (value || treatment == "use_json_null"))
      return Set(call, *stored, *path, value.value_or(Json().bytes()), *create);
    if (treatment == "delete_key") return DeletePath(call, *stored, *path);
    if (treatment == "return_target") return MakeBytes(*stored);
    if (treatment == "raise_exception")
      return call.Fail(sqlstate::kNullValueNotAllowed, "JSON value must not be null");
    return call.Fail(
        sqlstate::kInvalidParameterValue,
        R"(null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception")");
  }

  // The subscripts follow as arguments of type int4 or text.
  Bytes AssignSubscripts(Call& call, MaybeText stored, MaybeText value) {
    const tenon_call_site& site = call.site();
    std::vector<std::string> texts;
    for (uint32_t i = 2; i < site.arg_count; ++i) {
      if (call.IsNullArg(i))
        return call.Fail(sqlstate::kNullValueNotAllowed,
                         "jsonb subscript in assignment must not be null");
      texts.push_back(site.arg_types[i] == TENON_OID_INT4
                          ? Cat(Load<int32_t>(call.RawArg(i).data()))
                          : Cat(call.RawArg(i)));
    }
    steps_.assign(texts.begin(), texts.end());
    const Json source =
        stored ? Json(*stored)
               : Json::Of(site.arg_types[2] == TENON_OID_INT4 ? Kind::kArray : Kind::kObject);
    EditAtPath(source, steps_, Change::kAssign, value ? Json(*value) : Json(), builder_.Reset());
    return Finish(call, builder_);
  }

  Bytes StripNulls(Call& call, std::string_view stored, bool in_arrays) {
    builder_.Reset();
    CopyWithoutNulls(Json(stored), in_arrays);
    return Finish(call, builder_);
  }

 private:
  template <typename Keep>
  void CopyParts(Json container, Keep keep) {
    uint32_t i = 0;
    for (Json::Cursor part(container); part.Next();) {
      if (!keep(i++)) continue;
      container.is(Kind::kObject) ? builder_.Member(part.key(), part.value())
                                  : builder_.Value(part.value());
    }
  }

  template <typename Keep>
  Bytes Filter(Call& call, Json container, Keep keep) {
    if (!IsContainer(container.kind()))
      return call.Fail(sqlstate::kInvalidParameterValue, "cannot delete from scalar");
    builder_.Reset().Begin(container.kind());
    CopyParts(container, keep);
    builder_.End();
    return Finish(call, builder_);
  }

  // An array's names are its strings.
  template <typename Doomed>
  Bytes DeleteNamed(Call& call, Json container, Doomed doomed) {
    return Filter(call, container, [&](uint32_t i) {
      if (container.is(Kind::kObject)) return !doomed(container.key(i));
      return !container[i].is(Kind::kString) || !doomed(container[i].string());
    });
  }

  bool ReadSteps(Call& call, std::string_view stored) {
    const ArrayView path(stored);
    if (path.rank() > 1)
      return call.Fail(sqlstate::kArraySubscriptError, "wrong number of array subscripts");
    steps_.clear();
    for (uint32_t i = 0; i < path.size(); ++i)
      steps_.push_back(path.IsNull(i) ? MaybeText() : path.Raw(i));
    return true;
  }

  Bytes Edit(Call& call, std::string_view stored, std::string_view path, Change change,
             Json value) {
    const Json source(stored);
    if (!ReadSteps(call, path)) return {};
    if (!IsContainer(source.kind())) {
      return call.Fail(sqlstate::kInvalidParameterValue, "cannot ",
                       change == Change::kDelete ? "delete" : "set", " path in scalar");
    }
    if (steps_.empty() || (source.size() == 0 && change < Change::kSet)) return MakeBytes(stored);
    EditAtPath(source, steps_, change, value, builder_.Reset());
    return Finish(call, builder_);
  }

  void CopyWithoutNulls(Json json, bool in_arrays) {
    if (!IsContainer(json.kind())) return builder_.Value(json);
    builder_.Begin(json.kind());
    for (Json::Cursor part(json); part.Next();) {
      if (part.value().is(Kind::kNull) && (in_arrays || json.is(Kind::kObject))) continue;
      if (json.is(Kind::kObject)) builder_.Key(part.key());
      CopyWithoutNulls(part.value(), in_arrays);
    }
    builder_.End();
  }

  Builder builder_;
  Steps steps_;
};

// Holds each key back until its value proves not to be null.
class NullStripper final : public Sink {
 public:
  Bytes Run(Call& call, std::string_view text, bool in_arrays) {
    in_arrays_ = in_arrays && IsContainer(TextJson(text).kind());
    key_.reset();
    writer_.Reset();
    return CheckParsed(call, Parse(text, this), text) ? Finish(call, writer_) : Bytes{};
  }

  void Begin(Kind container) override { Release().Begin(container); }
  void End() override { writer_.End(); }
  void Key(std::string_view key) override { key_ = key; }
  void String(std::string_view text) override { Release().String(text); }
  void Number(std::string_view digits) override { Release().Number(digits); }
  void Value(Json json) override {
    json.is(Kind::kNull) && (key_ || in_arrays_) ? key_.reset() : Release().Value(json);
  }

 private:
  TextWriter& Release() {
    if (key_) writer_.Key(*key_);
    key_.reset();
    return writer_;
  }

  TextWriter writer_;
  std::optional<std::string> key_;
  bool in_arrays_ = false;
};

constexpr ScalarRow kFunctions[] = {
    {"||", "(jsonb, jsonb) -> jsonb", kImmutable, Kernel<&Editing::Concatenate>},
    {"-", "(jsonb, text) -> jsonb", kImmutable, Kernel<&Editing::DeleteKey>},
    {"-", "(jsonb, text[]) -> jsonb", kImmutable, Kernel<&Editing::DeleteKeys>},
    {"-", "(jsonb, int4) -> jsonb", kImmutable, Kernel<&Editing::DeleteElement>},
    {"#-", "(jsonb, text[]) -> jsonb", kImmutable, Kernel<&Editing::DeletePath>},
    {"jsonb_concat", "(jsonb, jsonb) -> jsonb", kImmutable, Kernel<&Editing::Concatenate>},
    {"jsonb_delete", "(jsonb, text) -> jsonb", kImmutable, Kernel<&Editing::DeleteKey>},
    {"jsonb_delete", "(from_json jsonb, variadic path_elems text[]) -> jsonb", kImmutable,
     Kernel<&Editing::DeleteKeys>},
    {"jsonb_delete", "(jsonb, int4) -> jsonb", kImmutable, Kernel<&Editing::DeleteElement>},
    {"jsonb_delete_path", "(jsonb, text[]) -> jsonb", kImmutable, Kernel<&Editing::DeletePath>},
    {"jsonb_set",
     "(jsonb_in jsonb, path text[], replacement jsonb, create_if_missing bool = 'true') -> jsonb",
     kImmutable, Kernel<&Editing::Set>},
    {"jsonb_set_lax",
     "(jsonb_in jsonb, path text[], replacement jsonb, create_if_missing bool = 'true', "
     "null_value_treatment text = 'use_json_null') -> jsonb",
     kTakesNulls, Kernel<&Editing::SetLax>},
    {"jsonb_insert",
     "(jsonb_in jsonb, path text[], replacement jsonb, insert_after bool = 'false') -> jsonb",
     kImmutable, Kernel<&Editing::Insert>},
    {"jsonb_assign", "(jsonb, jsonb, variadic any) -> jsonb", kTakesNulls,
     Kernel<&Editing::AssignSubscripts>},
    {"jsonb_strip_nulls", "(target jsonb, strip_in_arrays bool = 'false') -> jsonb", kImmutable,
     Kernel<&Editing::StripNulls>},
    {"json_strip_nulls", "(target json, strip_in_arrays bool = 'false') -> json", kImmutable,
     Kernel<&NullStripper::Run>},
};

}  // namespace

void RegisterEditing(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::sqljson

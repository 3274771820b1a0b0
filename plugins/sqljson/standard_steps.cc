// The steps that the binder makes of JSON_VALUE, JSON_QUERY, JSON_EXISTS, JSON_TABLE and IS JSON.
// A path step gives an item as a jsonb, which may also be a date, a time or one of two marks.
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/print.h"
#include "plugins/sqljson/encoder.h"
#include "plugins/sqljson/path/evaluator.h"

namespace tenon::sqljson {
namespace {

enum Wrapper : int32_t { kNoWrapper, kConditionalWrapper, kUnconditionalWrapper };

// The first arguments of each are the document, the path and the variables.
class PathSteps {
 public:
  PathSteps() { evaluator_.AllowTimeZone(); }

  // The one scalar, or NULL for JSON's null. The fourth argument says whether no item gives the
  // mark kNoItem instead of NULL.
  void Value(Call& call, Rows rows, Vector& result) {
    const Vector documents = call.arg(0);
    const bool constant = IsConstant(call.arg(1));
    if (rows.empty() || (constant && !evaluator_.Load(call, RawAt(call.arg(1), 0)))) return;
    const Step* root =
        constant && evaluator_.path().first->op == Op::kRoot ? evaluator_.path().first : nullptr;
    auto* const values = Values<Bytes>(result);
    for (const uint32_t row : rows) {
      Json item(View(ValueAt<Bytes>(documents, row)));
      const Step* rest = root != nullptr ? Evaluator::FollowKeys(root->next, item) : nullptr;
      const bool is_found = root != nullptr && rest == nullptr;
      if (is_found && item.kind() > Kind::kNull && item.kind() < Kind::kArray) [[likely]] {
        values[row] = MakeBytes(item.bytes());
        continue;
      }
      call.BeginRow(row);
      if (is_found) {
        values[row] = Scalar(call, item);
      } else if (rest != nullptr && rest->op == Op::kKey && !item.is(Kind::kArray)) {
        values[row] = evaluator_.path().lax
                          ? NoItem(call)
                          : static_cast<Bytes>(Report(call, Evaluator::MissingKey(*rest, item)));
      } else {
        values[row] = AnyValue(call);
      }
      if (call.failed() && !call.SettleRow(result)) return;
    }
  }

  // The fifth argument is a Wrapper.
  Bytes Query(Call& call) {
    if (!Collect(call)) return {};
    const std::vector<Json>& items = evaluator_.items();
    if (items.empty()) return NoItem(call);
    const int32_t wrapper = ValueAt<int32_t>(call.arg(4), call.row());
    if (wrapper == kNoWrapper && items.size() > 1) {
      return call.Fail(sqlstate::kMoreThanOneSqlJsonItem,
                       "JSON path expression in JSON_QUERY must return single item when no wrapper "
                       "is requested");
    }
    const bool wrap = wrapper == kUnconditionalWrapper || items.size() > 1;
    if (!wrap && !IsDateTime(items[0].kind())) return Share(call, items[0].bytes(), call.RawArg(0));
    builder_.Reset();
    if (wrap) builder_.Begin(Kind::kArray);
    for (const Json item : items) builder_.Value(item);
    if (wrap) builder_.End();
    return Finish(call, builder_);
  }

  bool Exists(Call& call, std::string_view document, std::string_view path,
              std::string_view variables) {
    bool found = false;
    if (evaluator_.Load(call, path) &&
        !evaluator_.Exists(call, Json(document), Json(variables), found) && !call.stopped()) {
      Report(call, evaluator_.fault());
    }
    return found;
  }

 private:
  bool Collect(Call& call) {
    if (!evaluator_.Load(call, call.RawArg(1))) return false;
    if (evaluator_.Collect(call, Json(call.RawArg(0)), Json(call.RawArg(2)))) return true;
    if (!call.stopped()) Report(call, evaluator_.fault());
    return false;
  }

  static Bytes NoItem(Call& call) {
    if (ValueAt<bool>(call.arg(3), call.row())) return MakeBytes(Json::Of(Kind::kNoItem).bytes());
    return call.Null();
  }

  Bytes AnyValue(Call& call) {
    if (!Collect(call)) return {};
    const std::vector<Json>& items = evaluator_.items();
    if (items.empty()) return NoItem(call);
    if (items.size() > 1) return NoScalar(call, sqlstate::kMoreThanOneSqlJsonItem);
    return Scalar(call, items[0]);
  }

  static Bytes Scalar(Call& call, Json item) {
    if (IsContainer(item.kind())) return NoScalar(call, sqlstate::kSqlJsonScalarRequired);
    if (item.is(Kind::kNull)) return call.Null();
    return Share(call, item.bytes(), call.RawArg(0));
  }

  static Failure NoScalar(Call& call, const char* state) {
    return Report(call,
                  {state, "JSON path expression in JSON_VALUE must return single scalar item"});
  }

  Evaluator evaluator_;
  Builder builder_;
};

// One level of JSON_TABLE: the items of each path in turn, numbered within their path. The
// arguments are the parent's item, the variables, whether errors are raised, whether to give a row
// of NULLs in place of none, and the paths.
class TableLevel {
 public:
  static constexpr double kEstimatedRows = 10;

  explicit TableLevel(Call& call) : paths_(call.site().arg_count - kFirstPath) {
    for (Evaluator& path : paths_) path.AllowTimeZone();
  }

  void Start(Call& call, std::optional<std::string_view> parent,
             std::optional<std::string_view> variables, bool raise_errors, bool pad) {
    path_ = 0;
    next_ = 0;
    pad_ = pad;
    counts_.clear();
    if (!parent || !variables) return;
    parent_ = *parent;
    for (Evaluator& path : paths_) {
      if (!path.Load(call, call.RawArg(kFirstPath + counts_.size()))) return;
      const bool ok = path.Collect(call, Json(parent_), Json(*variables));
      if (!ok && raise_errors && !call.stopped()) Report(call, path.fault());
      if (call.failed()) return;
      counts_.push_back(ok ? path.items().size() : 0);
    }
  }

  bool Next(Call& call, OutputRow& row) {
    for (; path_ < counts_.size(); ++path_, next_ = 0) {
      if (next_ == counts_[path_]) continue;
      const Json item = paths_[path_].items()[next_++];
      if (IsDateTime(item.kind())) builder_.Reset().Value(item);
      row.SetAll(Share(call, (IsDateTime(item.kind()) ? builder_.json() : item).bytes(), parent_),
                 static_cast<int32_t>(next_), static_cast<int32_t>(path_));
      pad_ = false;
      return true;
    }
    for (uint32_t column = 0; pad_ && column < 3; ++column) row.SetNull(column);
    return std::exchange(pad_, false);
  }

 private:
  static constexpr uint32_t kFirstPath = 4;

  std::deque<Evaluator> paths_;
  std::vector<size_t> counts_;
  Builder builder_;
  std::string_view parent_;
  size_t path_ = 0;
  size_t next_ = 0;
  bool pad_ = false;
};

// PASSING: the arguments are names and values in turn.
class Variables {
 public:
  Bytes Make(Call& call) {
    const tenon_call_site& site = call.site();
    builder_.Reset(Builder::Duplicates::kKeepFirst).Begin(Kind::kObject);
    for (uint32_t i = 0; i + 1 < site.arg_count; i += 2) {
      builder_.Key(OptionalArg(call, i).value_or(""));
      if (!encoder_.WriteItem(call, site.arg_types[i + 1], OptionalArg(call, i + 1), builder_))
        return {};
    }
    builder_.End();
    return Finish(call, builder_);
  }

  // After the path come names and values in turn, of which only the values' types count.
  bool PathIsStable(Call& call, std::optional<std::string_view> text) {
    const tenon_call_site& site = call.site();
    builder_.Reset(Builder::Duplicates::kKeepFirst).Begin(Kind::kObject);
    for (uint32_t i = 1; i + 1 < site.arg_count; i += 2) {
      builder_.Key(OptionalArg(call, i).value_or(""));
      builder_.Verbatim(Json::Of(DateTimeKind(site.arg_types[i + 1])));
    }
    builder_.End();
    Path path;
    return text && !ParsePath(*text, path) && DependsOnTimeZone(path, builder_.json());
  }

 private:
  Encoder encoder_;
  Builder builder_;
};

template <Kind kMark>
bool IsMark(std::string_view item) {
  return Json(item).is(kMark);
}
Bytes FailureMark() { return MakeBytes(Json::Of(Kind::kFailed).bytes()); }

Failure BadSyntax(Call& call, const char* type, std::string_view text) {
  if (call.Caught()) return {};
  return call.Abort(sqlstate::kInvalidTextRepresentation,
                    Cat("invalid input syntax for type ", type, ": \"", text, '"'));
}

// A string that starts with a letter, and cannot be NaN or an infinity.
bool IsWord(Json item) {
  if (!item.is(Kind::kString)) return false;
  const std::string_view text = item.string();
  const std::string_view start = text.substr(0, 3);
  return calendar::IsAlpha(calendar::Peek(text)) && !calendar::SameIgnoringCase(start, "nan") &&
         !calendar::SameIgnoringCase(start, "inf");
}

// The shortcuts give NULL for an item that has to go by way of its text. They know the commonest
// errors themselves, so that ON ERROR costs little more than a result.
template <typename T>
T ExactInteger(Call& call, std::string_view stored) {
  const char* type = sizeof(T) == 2 ? "smallint" : sizeof(T) == 4 ? "integer" : "bigint";
  const Json item(stored);
  const Bytes number = item.stored_number();
  if (!item.is(Kind::kNumber) || decimal::FormByte(number) != 0) [[unlikely]] {
    if (IsWord(item)) return BadSyntax(call, type, item.string());
    return call.Null();
  }
  const int64_t value = decimal::LoadSmall(number).coefficient;
  if (std::in_range<T>(value)) return static_cast<T>(value);
  if (call.Caught()) return 0;
  return call.Abort(sqlstate::kNumericValueOutOfRange,
                    Cat("value \"", value, "\" is out of range for type ", type));
}
Bytes ExactNumeric(Call& call, std::string_view stored) {
  const Json item(stored);
  if (item.is(Kind::kNumber)) return item.stored_number();
  return IsWord(item) ? BadSyntax(call, "numeric", item.string()) : call.Null();
}
bool ExactBool(Call& call, std::string_view stored) {
  return IsBoolean(Json(stored).kind()) ? Json(stored).is(Kind::kTrue)
                                        : static_cast<bool>(call.Null());
}

class Items {
 public:
  // As the output function of the item's SQL type writes it.
  Bytes Text(Call& call, std::string_view stored) {
    const Json item(stored);
    return item.is(Kind::kString) ? MakeBytes(item.string()) : OtherText(call, item);
  }
  Bytes Unquoted(Call& call, std::string_view stored) {
    return Share(call, Json(stored).Unquoted(buffer_), stored);
  }
  Bytes Jsonb(Call& call, std::string_view stored) {
    builder_.Reset().Value(Json(stored));
    return Finish(call, builder_);
  }

 private:
  Bytes OtherText(Call& call, Json item) {
    if (IsBoolean(item.kind())) return MakeBytes(item.is(Kind::kTrue) ? "t" : "f");
    if (!IsDateTime(item.kind())) return call.Copy(item.Text(buffer_));
    const calendar::Context& context = context_.Get(call);
    const DateTime value = item.datetime();
    buffer_.clear();
    switch (item.kind()) {
      case Kind::kDate:
        calendar::PrintDate(buffer_, static_cast<calendar::Date>(value.value), context.style,
                            context.order);
        break;
      case Kind::kTimestamp:
        calendar::PrintTimestamp(buffer_, value.value, context);
        break;
      case Kind::kTimestampTz:
        calendar::PrintTimestampTz(buffer_, value.value, context);
        break;
      default:
        calendar::PrintTime(buffer_, value.value);
        if (item.is(Kind::kTimeTz)) calendar::PrintOffset(buffer_, value.offset);
    }
    return call.Copy(buffer_);
  }

  std::string buffer_;
  Builder builder_;
  calendar::ContextCache context_;
};

// `shape` is "value", "scalar", "array" or "object".
bool HasShape(Kind kind, std::string_view shape) {
  return shape == "value" || shape == (IsContainer(kind) ? KindName(kind) : "scalar");
}
bool JsonbIs(std::string_view stored, std::string_view shape) {
  return HasShape(Json(stored).kind(), shape);
}
bool TextIs(Call& call, std::string_view text, std::string_view shape, bool unique_keys) {
  if (!HasShape(TextJson(text).kind(), shape)) return false;
  UniqueKeyCheck check;
  const Fault fault = Parse(text, unique_keys ? &check : nullptr).fault;
  return fault.message == kTooDeep.message ? static_cast<bool>(Report(call, fault)) : !fault;
}

Bytes ParseUnique(Call& call, BytesRef text) {
  UniqueKeyCheck check;
  CheckParsed(call, Parse(View(text), &check), View(text));
  return text;
}

constexpr ScalarRow kPathSteps[] = {
    {"sqljson_value", "(jsonb, jsonpath, jsonb, bool) -> jsonb", kImmutable,
     BatchKernel<&PathSteps::Value>},
    {"sqljson_query", "(jsonb, jsonpath, jsonb, bool, int4) -> jsonb", kImmutable,
     Kernel<&PathSteps::Query>},
    {"sqljson_exists", "(jsonb, jsonpath, jsonb) -> bool", kImmutable, Kernel<&PathSteps::Exists>},
};

constexpr ScalarRow kOtherSteps[] = {
    {"sqljson_variables", "(variadic any) -> jsonb", kTakesNulls, Kernel<&Variables::Make>},
    {"sqljson_path_is_stable", "(jsonpath) -> bool", kTakesNulls, Kernel<&Variables::PathIsStable>},
    {"sqljson_path_is_stable", "(jsonpath, variadic any) -> bool", kTakesNulls,
     Kernel<&Variables::PathIsStable>},
    {"sqljson_failure", "() -> jsonb", kNeverFails, Kernel<FailureMark>},
    {"sqljson_is_failure", "(jsonb) -> bool", kNeverFails, Kernel<IsMark<Kind::kFailed>>},
    {"sqljson_is_empty", "(jsonb) -> bool", kNeverFails, Kernel<IsMark<Kind::kNoItem>>},
    {"sqljson_item_int2", "(jsonb) -> int2", kImmutable, Kernel<ExactInteger<int16_t>>},
    {"sqljson_item_int4", "(jsonb) -> int4", kImmutable, Kernel<ExactInteger<int32_t>>},
    {"sqljson_item_int8", "(jsonb) -> int8", kImmutable, Kernel<ExactInteger<int64_t>>},
    {"sqljson_item_numeric", "(jsonb) -> numeric", kImmutable, Kernel<ExactNumeric>},
    {"sqljson_item_bool", "(jsonb) -> bool", kNeverFails, Kernel<ExactBool>},
    {"sqljson_item_text", "(jsonb) -> text", kNeverFails, Kernel<&Items::Text>},
    {"sqljson_item_jsonb", "(jsonb) -> jsonb", kNeverFails, Kernel<&Items::Jsonb>},
    {"sqljson_unquote", "(jsonb) -> text", kNeverFails, Kernel<&Items::Unquoted>},
    {"sqljson_is", "(jsonb, text, bool) -> bool", kNeverFails, Kernel<JsonbIs>},
    {"sqljson_is", "(text, text, bool) -> bool", kImmutable, Kernel<TextIs>},
    {"sqljson_parse_unique", "(text) -> json", kImmutable, Kernel<ParseUnique>},
};

}  // namespace

void RegisterStandardSteps(Registrar& registrar) {
  for (const ScalarRow& row : kPathSteps) AddWithStableTwin(registrar, row);
  registrar.Add(kOtherSteps);
  registrar.Add(TableRow{
      "sqljson_table",
      "(jsonb, jsonb, bool, bool, variadic any) -> table(item jsonb, ordinal int4, path int4)",
      kStable | kTakesNulls, TableFunction<TableLevel>});
}

}  // namespace tenon::sqljson

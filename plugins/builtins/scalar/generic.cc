// Functions of values of any type, and void.
#include <algorithm>
#include <cmath>
#include <optional>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/group_buffer.h"
#include "plugins/builtins/topics.h"
#include "tenon/array.h"

namespace tenon::builtins {
namespace {

using Void = uint8_t;

Void VoidInput(std::string_view /*text*/) { return 0; }
Bytes VoidOutput(Void /*nothing*/) { return {}; }

Void Sleep(Call& call, double seconds) {
  constexpr double kLongestSeconds = 1e9;
  if (seconds > 0) {
    const auto micros = static_cast<int64_t>(std::ceil(std::min(seconds, kLongestSeconds) * 1e6));
    call.Check(host->session->sleep(call.session(), micros));
  }
  return 0;
}

// The host drops the rows whose argument is NULL, so this serves count(x) as well as count(*).
struct Count {
  void Add() { ++rows; }
  bool Remove() {
    --rows;
    return true;
  }
  void Merge(const Count& other) { rows += other.rows; }
  int64_t Finish() const { return rows; }

  int64_t rows;
};

tenon_status CountRows(tenon_call* call, void* state, const Vector* const* args, tenon_rows rows,
                       const Vector* groups) {
  if (!IsConstant(*groups))
    return Aggregate<&Count::Finish>.update(call, state, args, rows, groups);
  static_cast<Count*>(ValueAt<void*>(*groups, 0))->rows += rows.count;
  return TENON_OK;
}

constexpr tenon_aggregate kCount = [] {
  tenon_aggregate count = Aggregate<&Count::Finish>;
  count.update = CountRows;
  return count;
}();

struct AnyValue {
  void Add(Call& call, Raw value) {
    if (!seen) seen = first.Assign(call, value.bytes);
  }
  void Merge(Call& call, const AnyValue& other) {
    if (other.seen) Add(call, {other.first.view()});
  }
  Raw Finish(Call& call) const {
    if (!seen) return call.Null();
    return {first.view()};
  }

  GroupBuffer first;
  bool seen;
};

template <bool kNulls>
int32_t CountArguments(Call& call) {
  const tenon_call_site& site = call.site();
  int32_t count = 0;
  if ((site.flags & TENON_SITE_VARIADIC_ARRAY) == 0) {
    for (uint32_t i = 0; i < site.arg_count; ++i) count += call.IsNullArg(i) == kNulls ? 1 : 0;
    return count;
  }
  if (call.IsNullArg(0)) return call.Null();
  const ArrayView array(call.RawArg(0));
  for (uint32_t i = 0; i < array.size(); ++i) count += array.IsNull(i) == kNulls ? 1 : 0;
  return count;
}

// GREATEST and LEAST. Every argument has the result's type.
class Chooser {
 public:
  explicit Chooser(Call& call) : count_(call.site().arg_count) {
    const tenon_call_site& site = call.site();
    if (std::count(site.arg_types, site.arg_types + count_, site.arg_types[0]) != count_) {
      call.Abort(sqlstate::kDatatypeMismatch, "the arguments must all be of one type");
      return;
    }
    key_.OpenOperation(call, TENON_OP_KEY, site.result_type);
  }

  template <bool kGreatest>
  Raw Choose(Call& call) {
    std::optional<Raw> best;
    for (uint32_t i = 0; i < count_; ++i) {
      if (call.IsNullArg(i)) continue;
      if (!key_.Apply(call, call.RawArg(i))) return {};
      if (best && (kGreatest ? key_.result() <= best_key_ : key_.result() >= best_key_)) continue;
      best = Raw{call.RawArg(i)};
      best_key_ = key_.result();
    }
    if (!best) return call.Null();
    return *best;
  }

 private:
  uint32_t count_;
  Callee key_;
  std::string best_key_;
};

struct InputError {
  std::string message;
  std::string detail;
  std::string hint;
  std::string sqlstate;
};

// Why `text` is no value of the named type. Empty if it is one, or if the call has failed.
std::optional<InputError> TryInput(Call& call, std::string_view text, std::string_view type_name) {
  tenon_session* session = call.session();
  Oid type = 0;
  int32_t typmod = -1;
  TypeInfo info;
  Callee input;
  if (!call.Check(host->types->parse_name(session, Slice(type_name), &type, &typmod)) ||
      !call.Describe(type, info) || !input.OpenOperation(call, TENON_OP_INPUT, type, typmod)) {
    return std::nullopt;
  }
  Bytes argument = MakeBytes(text);
  Bytes value{};
  uint8_t not_null = 0;
  uint8_t value_is_null = 0;
  const Vector arg{&argument, &not_null, 0, kVariableWidth, 0, 0};
  const Vector* args[] = {&arg};
  Vector result{&value, &value_is_null, kEveryRow, info.width, 0, 0};
  tenon_row_errors errors = RowErrors();
  if (host->functions->invoke(input.handle(), args, Rows::First(1), &result, &errors) == TENON_OK) {
    return std::nullopt;
  }
  if (errors.failed_row == TENON_NO_ROW) {
    call.Check(TENON_FAILED);
    return std::nullopt;
  }
  const tenon_report& report = *host->session->error(session);
  InputError error{std::string(View(report.message)), std::string(View(report.detail)),
                   std::string(View(report.hint)), std::string(report.sqlstate, 5)};
  host->session->clear_error(session);
  return error;
}

bool InputIsValid(Call& call, std::string_view text, std::string_view type_name) {
  return !TryInput(call, text, type_name);
}

class InputErrorInfo {
 public:
  static constexpr double kEstimatedRows = 1;

  void Start(Call& call, std::string_view text, std::string_view type_name) {
    pending_ = TryInput(call, text, type_name).value_or(InputError{});
  }
  bool Next(OutputRow& row) {
    if (!pending_) return false;
    uint32_t column = 0;
    for (const std::string* field :
         {&pending_->message, &pending_->detail, &pending_->hint, &pending_->sqlstate}) {
      field->empty() ? row.SetNull(column) : row.Set(column, *field);
      ++column;
    }
    pending_.reset();
    return true;
  }

 private:
  std::optional<InputError> pending_;
};

int32_t StoredSize(Raw value) { return static_cast<int32_t>(value.bytes.size()); }

constexpr char kChoice[] = "(anyelement, variadic any) -> anyelement";

constexpr ScalarRow kFunctions[] = {
    {"greatest", kChoice, kTakesNulls, Kernel<&Chooser::Choose<true>>},
    {"greatest", "(anyelement) -> anyelement", kTakesNulls, Kernel<&Chooser::Choose<true>>},
    {"least", kChoice, kTakesNulls, Kernel<&Chooser::Choose<false>>},
    {"least", "(anyelement) -> anyelement", kTakesNulls, Kernel<&Chooser::Choose<false>>},
    {"num_nulls", "(variadic any) -> int4", kTakesNulls, Kernel<CountArguments<true>>},
    {"num_nonnulls", "(variadic any) -> int4", kTakesNulls, Kernel<CountArguments<false>>},
    {"pg_column_size", "(any) -> int4", kStable | kNeverFails, Kernel<StoredSize>},
    {"pg_input_is_valid", "(text, text) -> bool", kStable, Kernel<InputIsValid>},
    {"pg_sleep", "(float8) -> void", kVolatile, Kernel<Sleep>},
};

constexpr AggregateRow kAggregates[] = {
    {"count", "() -> int8", kImmutable, kCount},
    {"count", "(any) -> int8", kImmutable, kCount},
    {"any_value", "(anyelement) -> anyelement", kImmutable, Aggregate<&AnyValue::Finish>},
};

}  // namespace

void RegisterGeneric(Registrar& registrar) {
  registrar.Add(tenon_type{.name = "void",
                           .oid = TENON_OID_VOID,
                           .width = sizeof(Void),
                           .category = 'P',
                           .client_length = 4,
                           .input = Kernel<VoidInput>,
                           .output = Kernel<VoidOutput>,
                           .receive = Kernel<VoidInput>,
                           .send = Kernel<VoidOutput>});
  registrar.Add(kFunctions);
  registrar.Add(kAggregates);
  registrar.Add(TableRow{"pg_input_error_info",
                         "(value text, type_name text) -> "
                         "table(message text, detail text, hint text, sql_error_code text)",
                         kStable, TableFunction<InputErrorInfo>});
}

}  // namespace tenon::builtins

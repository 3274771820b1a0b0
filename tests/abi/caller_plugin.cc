// A plugin that uses the tables of types and functions, and shows the outcome through SQL.
#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "tenon/plugin.h"

namespace tenon::caller {
namespace {

class Shout {
 public:
  explicit Shout(Call& call) {
    constexpr Oid kText[] = {TENON_OID_TEXT};
    upper_.OpenFunction(call, "upper", kText);
  }
  Raw Run(Call& call, std::string_view text) {
    return {upper_.Apply(call, text) ? upper_.result() : ""};
  }

 private:
  Callee upper_;
};

// The text of the first argument after a cast, or the SQLSTATE of the error in its value.
std::string CastTo(Call& call, Raw value, std::string_view type_name, int32_t context) {
  Oid type = 0;
  int32_t typmod = -1;
  Callee cast;
  Callee output;
  if (!call.Check(host->types->parse_name(call.session(), Slice(type_name), &type, &typmod)) ||
      !cast.OpenCast(call, call.site().arg_types[0], type, typmod, context) ||
      !output.OpenOperation(call, TENON_OP_OUTPUT, type)) {
    return "";
  }
  Call trial(call.handle());
  if (!cast.Apply(trial, value.bytes)) {
    std::string sqlstate = host->session->error(call.session())->sqlstate;
    host->session->clear_error(call.session());
    return sqlstate;
  }
  return output.Apply(call, cast.result()) ? std::string(output.result()) : "";
}

// Runs an operation of two arguments with no tenon_row_errors, or with one of this size.
int64_t Operate(Call& call, Raw, int64_t, int32_t operation, std::optional<int32_t> errors_size) {
  Callee callee;
  if (!callee.OpenOperation(call, operation, call.site().arg_types[0])) return 0;
  std::vector<int64_t> values(kBatchRows);
  std::vector<uint8_t> nulls(kBatchRows);
  Vector result{values.data(), nulls.data(), kEveryRow, sizeof(int64_t)};
  const Vector* args[] = {&call.arg(0), &call.arg(1)};
  tenon_row_errors errors[2] = {{.size = static_cast<uint32_t>(errors_size.value_or(0))}};
  call.Check(host->functions->invoke(callee.handle(), args, Rows::Only(call.row()), &result,
                                     errors_size ? errors : nullptr));
  return values[call.row()];
}

// Describes a record type and its fields' types, and only then reads the descriptions.
std::string Outline(Call& call, Raw) {
  const tenon_type_info* record = nullptr;
  if (!call.Check(host->types->describe(call.session(), call.site().arg_types[0], &record))) {
    return "";
  }
  std::vector<const tenon_type_info*> types;
  for (const tenon_member* field : std::span(record->members, record->member_count)) {
    if (!call.Check(host->types->describe(call.session(), field->type, &types.emplace_back()))) {
      return "";
    }
  }
  std::string outline = record->name;
  for (size_t i = 0; i < types.size(); ++i) {
    outline += Cat(", ", record->members[i]->name, " ", types[i]->name);
  }
  return outline;
}

template <tenon_slice (*Read)(tenon_slice, uint32_t)>
Raw Part(Call& call, std::string_view container, int32_t position) {
  const tenon_slice part = Read(Slice(container), position);
  if (part.data == nullptr) return call.Null();
  return {View(part)};
}

// Each thread of a statement has a site of its own.
std::atomic<int32_t> sites_made = 0;
struct CountedSite {
  CountedSite() { ++sites_made; }
  bool Run(int32_t) const { return true; }
};
int32_t TakeSiteCount() { return sites_made.exchange(0); }

// A sum that counts its removals, and cannot undo a negative number.
struct MovingSum {
  void Add(int32_t value) { sum += value; }
  bool Remove(int32_t value) {
    sum -= value;
    ++removals;
    return value >= 0;
  }
  int32_t Sum() const { return sum; }
  int32_t Removals() const { return removals; }

  int32_t sum;
  int32_t removals;
};

constexpr ScalarRow kFunctions[] = {
    {"shout", "(text) -> text", kImmutable, Kernel<&Shout::Run>},
    {"cast_to", "(any, text, int4) -> text", kStable, Kernel<CastTo>},
    {"operate", "(any, int8, int4, int4) -> int8", kTakesNulls, Kernel<Operate>},
    {"outline", "(any) -> text", kStable, Kernel<Outline>},
    {"element_bytes", "(anyarray, int4) -> bytea", kImmutable, Kernel<Part<tenon_array_element>>},
    {"field_bytes", "(record, int4) -> bytea", kImmutable, Kernel<Part<tenon_record_field>>},
    {"anywhere", "(int4) -> bool", kStable, Kernel<&CountedSite::Run>},
    {"at_home", "(int4) -> bool", kStable | kParallelUnsafe, Kernel<&CountedSite::Run>},
    {"take_site_count", "() -> int4", kVolatile, Kernel<TakeSiteCount>},
};

constexpr AggregateRow kAggregates[] = {
    {"moving_sum", "(int4) -> int4", kImmutable, Aggregate<&MovingSum::Sum>},
    {"removals", "(int4) -> int4", kImmutable, Aggregate<&MovingSum::Removals>},
};

void Init(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(kAggregates);
}

}  // namespace
}  // namespace tenon::caller

TENON_PLUGIN(tenon::caller::Init, .abi_version = 1, .name = "caller", .version = "1")

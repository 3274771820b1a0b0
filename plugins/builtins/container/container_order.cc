// Comparisons, min and max of arrays and records.
#include <compare>
#include <cstring>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/container/records.h"
#include "plugins/builtins/topics.h"
#include "tenon/record.h"

namespace tenon::builtins {
namespace {

using Verdict = bool (*)(std::partial_ordering);

// The keys of a call site's first argument.
class Keys {
 public:
  explicit Keys(Call& call) { key_.OpenOperation(call, TENON_OP_KEY, call.site().arg_types[0]); }

  // Valid until the next call. Empty if the call has failed.
  std::string_view Of(Call& call, std::string_view stored) {
    return key_.Apply(call, stored) ? key_.result() : std::string_view();
  }

 private:
  Callee key_;
};

class ArrayComparer {
 public:
  explicit ArrayComparer(Call& call) : keys_(call) {}

  template <Verdict Holds>
  bool Test(Call& call, std::string_view a, std::string_view b) {
    first_ = keys_.Of(call, a);
    return !call.failed() && Holds(first_.compare(keys_.Of(call, b)) <=> 0);
  }

 private:
  Keys keys_;
  std::string first_;
};

// Compares field by field, so that a field without an order matters only if it is reached. With
// `kByImage` it compares stored forms, which every type has.
template <bool kByImage>
class RecordComparer {
 public:
  template <Verdict Holds>
  bool Test(Call& call, std::string_view a, std::string_view b) {
    return Holds(Compare(call, RecordView(a), RecordView(b)) <=> 0);
  }

 private:
  int Compare(Call& call, const RecordView& a, const RecordView& b) {
    if (!ListFields(call, a.type(), a_fields_) || !ListFields(call, b.type(), b_fields_)) return 0;
    for (size_t i = 0; i < std::min(a_fields_.size(), b_fields_.size()); ++i) {
      const Field& x = a_fields_[i];
      const Field& y = b_fields_[i];
      if (x.type != y.type) return Dissimilar(call, x.type, y.type, i + 1);
      if (!kByImage && keys_.For(call, x.type) == nullptr) return 0;
      int order = int{a.IsNull(x.place)} - int{b.IsNull(y.place)};
      if (order == 0 && !a.IsNull(x.place))
        order = CompareField(call, x, a.Raw(x.place), b.Raw(y.place));
      if (order != 0 || call.failed()) return order;
    }
    if (a_fields_.size() == b_fields_.size()) return 0;
    return call.Fail(sqlstate::kDatatypeMismatch,
                     "cannot compare record types with different numbers of columns");
  }

  int CompareField(Call& call, const Field& field, std::string_view a, std::string_view b) {
    if (kByImage) {
      if (field.width == kVariableWidth || field.width > sizeof(uint64_t)) return a.compare(b);
      return std::string(a.rbegin(), a.rend()).compare(std::string(b.rbegin(), b.rend()));
    }
    first_ = keys_.Apply(call, field.type, a).value_or("");
    return call.failed() ? 0 : first_.compare(keys_.Apply(call, field.type, b).value_or(""));
  }

  static Failure Dissimilar(Call& call, Oid a, Oid b, size_t column) {
    TypeInfo a_info;
    TypeInfo b_info;
    if (!call.Describe(a, a_info) || !call.Describe(b, b_info)) return {};
    return call.Fail(sqlstate::kDatatypeMismatch, "cannot compare dissimilar column types ",
                     a_info.name, " and ", b_info.name, " at record column ", column);
  }

  TypeCalls keys_{TENON_OP_KEY};
  std::vector<Field> a_fields_;
  std::vector<Field> b_fields_;
  std::string first_;
};

template <typename Comparer>
void AddOperators(Registrar& registrar, std::string_view prefix, const char* signature,
                  uint32_t flags) {
  const auto add = [&](std::string_view name, const tenon_kernel& kernel) {
    registrar.Add(ScalarRow{Cat(prefix, name).c_str(), signature, flags, kernel});
  };
  add("=", Kernel<&Comparer::template Test<std::is_eq>>);
  add("<>", Kernel<&Comparer::template Test<std::is_neq>>);
  add("<", Kernel<&Comparer::template Test<std::is_lt>>);
  add("<=", Kernel<&Comparer::template Test<std::is_lteq>>);
  add(">", Kernel<&Comparer::template Test<std::is_gt>>);
  add(">=", Kernel<&Comparer::template Test<std::is_gteq>>);
}

template <Verdict Wins>
struct KeyedExtreme {
  using Site = Keys;

  void Add(Call& call, std::string_view value) {
    const std::string_view key = SiteState<Site>(call).Of(call, value);
    if (call.failed() || (!best.empty() && !Wins(key.compare(best_key.view()) <=> 0))) return;
    if (best_key.Assign(call, key)) best.Assign(call, value);
  }
  void Merge(Call& call, const KeyedExtreme& other) {
    if (!other.best.empty()) Add(call, other.best.view());
  }
  Bytes Finish(Call& call) const {
    if (best.empty()) return call.Null();
    return call.Copy(best.view());
  }

  GroupBuffer best;
  GroupBuffer best_key;
};

constexpr AggregateRow kExtremes[] = {
    {"min", "($) -> $", kImmutable, Aggregate<&KeyedExtreme<std::is_lteq>::Finish>},
    {"max", "($) -> $", kImmutable, Aggregate<&KeyedExtreme<std::is_gteq>::Finish>},
};

}  // namespace

void RegisterContainerOrder(Registrar& registrar) {
  AddOperators<ArrayComparer>(registrar, "", "(anyarray, anyarray) -> bool", TENON_FN_KEY_ORDER);
  AddOperators<RecordComparer<false>>(registrar, "", "(record, record) -> bool",
                                      TENON_FN_KEY_ORDER);
  AddOperators<RecordComparer<true>>(registrar, "*", "(record, record) -> bool", kImmutable);
  AddFor(registrar, "anyarray", kExtremes);
  AddFor(registrar, "record", kExtremes);
}

}  // namespace tenon::builtins

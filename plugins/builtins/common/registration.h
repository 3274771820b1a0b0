// Registers the families of rows that every ordered type has.
#ifndef PLUGINS_BUILTINS_COMMON_REGISTRATION_H_
#define PLUGINS_BUILTINS_COMMON_REGISTRATION_H_

#include <compare>
#include <string>
#include <string_view>
#include <type_traits>

#include "plugins/builtins/common/group_buffer.h"
#include "tenon/plugin.h"

namespace tenon::builtins {

// Adds rows in whose signatures `$` stands for `type`.
template <typename Row, size_t kCount>
void AddFor(Registrar& registrar, std::string_view type, const Row (&rows)[kCount]) {
  for (Row row : rows) {
    std::string signature;
    for (const char c : std::string_view(row.signature)) {
      c == '$' ? Append(signature, type) : Append(signature, c);
    }
    row.signature = signature.c_str();
    registrar.Add(row);
  }
}

// Adds a cast. One that has a kernel is also a function, under the name of its result type.
inline void AddCast(Registrar& registrar, std::string_view from, const char* to, uint32_t flags,
                    const tenon_kernel& kernel = {}) {
  const std::string signature = Cat('(', from, ") -> ", to);
  registrar.Add(ScalarRow{to, signature.c_str(), flags, kernel});
  if (kernel.run != nullptr) {
    registrar.Add(ScalarRow{to, signature.c_str(), flags & kNeverFails, kernel});
  }
}

// An ordering says how two types compare:
//   using Left, Right                         kernel parameters
//   static std::weak_ordering Order(a, b)
//   static bool Equal(a, b)                   agrees with Order, and may be quicker
template <typename A, typename B = A>
struct NaturalOrdering {
  using Left = A;
  using Right = B;
  static std::weak_ordering Order(A a, B b) { return a <=> b; }
  static bool Equal(A a, B b) { return a == b; }
};

template <typename Ordering>
struct Comparisons {
  using Left = typename Ordering::Left;
  using Right = typename Ordering::Right;
  static bool Equal(Left a, Right b) { return Ordering::Equal(a, b); }
  static bool NotEqual(Left a, Right b) { return !Ordering::Equal(a, b); }
  static bool Less(Left a, Right b) { return std::is_lt(Ordering::Order(a, b)); }
  static bool AtMost(Left a, Right b) { return std::is_lteq(Ordering::Order(a, b)); }
  static bool Greater(Left a, Right b) { return std::is_gt(Ordering::Order(a, b)); }
  static bool AtLeast(Left a, Right b) { return std::is_gteq(Ordering::Order(a, b)); }
};

// The kernel of a test that cannot fail. Where the rows have no gaps, its loop is one that the
// compiler turns into vector instructions.
template <auto Test, typename Left, typename Right>
tenon_status TestRows(tenon_call* call, void* state, const Vector* const* args, tenon_rows rows,
                      Vector* result) {
  if constexpr (std::is_arithmetic_v<Left> && std::is_arithmetic_v<Right>) {
    if (Rows(rows).dense() && !IsConstant(*args[0])) {
      const Left* const left = Values<Left>(*args[0]);
      const Right* const right = Values<Right>(*args[1]);
      const auto test_against = [left, count = rows.count, out = Values<bool>(*result)](auto at) {
        for (uint32_t row = 0; row < count; ++row) out[row] = Test(left[row], at(row));
      };
      IsConstant(*args[1]) ? test_against([only = *right](uint32_t) { return only; })
                           : test_against([right](uint32_t row) { return right[row]; });
      return TENON_OK;
    }
  }
  return Kernel<Test>.run(call, state, args, rows, result);
}

template <typename Ordering, auto Test>
inline constexpr tenon_kernel kComparison = {
    .run = TestRows<Test, typename Ordering::Left, typename Ordering::Right>};

// Adds =, <>, <, <=, > and >=, which must agree with the types' keys.
template <typename Ordering>
void AddComparisons(Registrar& registrar, std::string_view left, std::string_view right) {
  using Operators = Comparisons<Ordering>;
  static constexpr ScalarRow kRows[] = {
      {"=", "($) -> bool", kKeyOrder, kComparison<Ordering, Operators::Equal>},
      {"<>", "($) -> bool", kKeyOrder, kComparison<Ordering, Operators::NotEqual>},
      {"<", "($) -> bool", kKeyOrder, kComparison<Ordering, Operators::Less>},
      {"<=", "($) -> bool", kKeyOrder, kComparison<Ordering, Operators::AtMost>},
      {">", "($) -> bool", kKeyOrder, kComparison<Ordering, Operators::Greater>},
      {">=", "($) -> bool", kKeyOrder, kComparison<Ordering, Operators::AtLeast>},
  };
  AddFor(registrar, Cat(left, ", ", right), kRows);
}

// The group of min or max. Of equal values it keeps the last, or with `kKeepsFirst` the first.
template <typename Ordering, bool kMax, bool kKeepsFirst>
class Extreme {
 public:
  using Value = std::remove_cvref_t<typename Ordering::Left>;

  void Add(Call& call, const Value& value) {
    if (seen_) {
      const auto order = kMax ? Ordering::Order(value, best_) : Ordering::Order(best_, value);
      if (kKeepsFirst ? std::is_lteq(order) : std::is_lt(order)) return;
    }
    seen_ = true;
    best_ = value;
    if constexpr (kVariable) {
      if (!IsInline(value) && buffer_.Assign(call, View(value))) best_ = MakeBytes(buffer_.view());
    }
  }
  void Merge(Call& call, const Extreme& other) {
    if (other.seen_) Add(call, other.best_);
  }
  Value Finish(Call& call) const {
    if (!seen_) return call.Null();
    if constexpr (kVariable) return call.Copy(View(best_));
    return best_;
  }

 private:
  static constexpr bool kVariable = std::is_same_v<Value, Bytes>;
  struct Nothing {};

  Value best_;
  [[no_unique_address]] std::conditional_t<kVariable, GroupBuffer, Nothing> buffer_;
  bool seen_;
};

template <typename Ordering, bool kKeepsFirst = false>
void AddMinMax(Registrar& registrar, std::string_view type) {
  static constexpr AggregateRow kRows[] = {
      {"min", "($) -> $", kImmutable, Aggregate<&Extreme<Ordering, false, kKeepsFirst>::Finish>},
      {"max", "($) -> $", kImmutable, Aggregate<&Extreme<Ordering, true, kKeepsFirst>::Finish>},
  };
  AddFor(registrar, type, kRows);
}

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_REGISTRATION_H_

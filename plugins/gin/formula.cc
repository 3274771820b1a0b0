#include "plugins/gin/formula.h"

#include <algorithm>
#include <span>
#include <utility>

#include "plugins/gin/key_sink.h"

namespace tenon::gin {
namespace {

// A condition past either limit is left to the recheck.
constexpr size_t kMaxTerms = size_t{1} << 15;
constexpr uint32_t kMaxDepth = 1024;

// The method's side of tenon_gin_query, for one condition.
class FormulaBuilder final : private KeySink, private tenon_gin_query {
 public:
  explicit FormulaBuilder(const tenon_index& index)
      : KeySink(index.session),
        tenon_gin_query{sizeof(tenon_gin_query), 0, nullptr, AddKeyless, Combine<true>,
                        Combine<false>},
        index_(index) {
    keys = this;
  }

  tenon_status Build(const tenon_scan_key& condition, Formula& formula) {
    const tenon_gin_support* support = nullptr;
    column_ = condition.column;
    TENON_TRY(FindSupport(index_, column_, support));
    TENON_TRY(support->extract_query(condition.strategy, condition.argument, this));
    if (!too_large_) {
      if (stack_.size() != 1) return Unbalanced();
      formula.term = std::move(stack_[0].term);
    }
    // Without a term, not even the rows with NULL are left out.
    formula.recheck = recheck != 0 || has_digest_ || formula.term == nullptr;
    return TENON_OK;
  }

 private:
  struct Operand {
    std::unique_ptr<Term> term;  // Null for "true".
    uint32_t depth = 0;
  };

  static tenon_status AddKeyless(tenon_gin_query* query) {
    auto& self = *static_cast<FormulaBuilder*>(query);
    return pages::Guarded(self.session,
                          [&] { return self.Take(MakeKey(self.column_, KeyKind::kKeyless)); });
  }

  template <bool kAll>
  static tenon_status Combine(tenon_gin_query* query, uint32_t count) {
    auto& self = *static_cast<FormulaBuilder*>(query);
    return pages::Guarded(self.session, [&] { return self.Reduce(kAll, count); });
  }

  tenon_status Take(std::string key) override {
    has_digest_ |= KindOf(key) == KeyKind::kDigest;
    if (!too_large_) Push({HasKey(pages::File(index_.file), std::move(key))});
    return TENON_OK;
  }

  tenon_status Reduce(bool all, uint32_t count) {
    if (too_large_) return TENON_OK;
    if (count > stack_.size()) return Unbalanced();
    Terms terms;
    Operand result;
    for (Operand& operand : std::span(stack_).last(count)) {
      result.depth = std::max(result.depth, operand.depth + 1);
      if (operand.term != nullptr) terms.push_back(std::move(operand.term));
    }
    stack_.resize(stack_.size() - count);
    if (all && !terms.empty()) {
      result.term = AllOf(std::move(terms));
    } else if (!all && terms.size() == count) {
      result.term = AnyOf(std::move(terms));
    }
    Push(std::move(result));
    return TENON_OK;
  }

  void Push(Operand operand) {
    too_large_ = ++pushed_ > kMaxTerms || operand.depth > kMaxDepth;
    stack_.push_back(std::move(operand));
  }

  tenon_status Unbalanced() const {
    return Raise(session, sqlstate::kInternalError,
                 Cat("operator class ", Quoted(index_.columns[column_].operator_class->name),
                     " made a malformed query"));
  }

  const tenon_index& index_;
  std::vector<Operand> stack_;
  size_t pushed_ = 0;
  bool too_large_ = false;
  bool has_digest_ = false;
};

}  // namespace

tenon_status MakeFormula(const tenon_index& index, std::span<const tenon_scan_key> conditions,
                         Formula& formula) {
  formula = {};
  Terms terms;
  for (const tenon_scan_key& condition : conditions) {
    Formula part;
    TENON_TRY(FormulaBuilder(index).Build(condition, part));
    formula.recheck |= part.recheck;
    if (part.term != nullptr) terms.push_back(std::move(part.term));
  }
  if (terms.empty()) return TENON_OK;
  formula.term = AllOf(std::move(terms));
  if (formula.recheck) formula.term->AllowExtraRows();
  return TENON_OK;
}

}  // namespace tenon::gin

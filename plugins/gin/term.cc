#include "plugins/gin/term.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plugins/gin/tree.h"

namespace tenon::gin {
namespace {

// Reads one segment at a time, so that a far target skips those before it.
class KeyTerm final : public Term {
 public:
  KeyTerm(pages::File file, std::string key) : file_(file), key_(std::move(key)) {}

  tenon_status Seek(RowId target) override {
    for (;;) {
      SkipBelow(target);
      if (next_ < rows_.size() || unread_ == kEndOfRows || target == kEndOfRows) break;
      TENON_TRY(ReadSegment(std::max(target, unread_)));
    }
    row_ = next_ < rows_.size() ? rows_[next_] : kEndOfRows;
    return TENON_OK;
  }

  tenon_status Measure(Survey& survey, Extent& extent) const override {
    Extent& total = survey.total;
    if (survey.lookups == Survey::kMaxLookups) {
      const double rows = total.rows / survey.lookups;
      extent = {rows, total.segments / survey.lookups, rows};
      return TENON_OK;
    }
    TENON_TRY(MeasureKey(file_, key_, extent));
    extent.rows = std::min(extent.rows, survey.table_rows);
    ++survey.lookups;
    total.rows += extent.rows;
    total.segments += extent.segments;
    return TENON_OK;
  }

 private:
  // Most targets are near.
  void SkipBelow(RowId target) {
    constexpr size_t kNearRows = 4;
    const size_t near = std::min(next_ + kNearRows, rows_.size());
    while (next_ < near && rows_[next_] < target) ++next_;
    if (next_ < near) return;
    const RowSpan rest = RowSpan(rows_).subspan(next_);
    next_ += std::lower_bound(rest.begin(), rest.end(), target) - rest.begin();
  }

  // Positions never descend, and a leaf that is unchanged has lost none of its range.
  bool IsInLastLeaf(std::string_view position) const {
    return last_leaf_.view.bytes != nullptr && pages::IsValid(last_leaf_.view) &&
           (last_leaf_.fence.empty() || position < last_leaf_.fence);
  }

  // Reads the segment that would have `from`, or else the next one in that leaf, if any.
  tenon_status ReadSegment(RowId from) {
    const std::string position = MakePosition(key_, from);
    Place& place = last_leaf_;
    for (;;) {
      if (!IsInLastLeaf(position)) TENON_TRY(Descend(file_, position, 0, place));
      const pages::OptimisticReads reads;
      const Node leaf(place.view.bytes);
      const auto has_key = [&](uint32_t i) {
        return i < leaf.count() && leaf.record(i).key() == key_;
      };
      uint32_t index = leaf.UpperBound(position);
      if (index > 0 && has_key(index - 1)) --index;
      rows_.clear();
      next_ = 0;
      const bool is_sound = !has_key(index) || UnpackSegment(leaf.record(index++), rows_);
      const std::string_view after =
          index < leaf.count() ? leaf.record(index).position() : place.fence;
      unread_ = !after.empty() && KeyOf(after) == key_ ? RowOf(after) : kEndOfRows;
      if (!pages::IsValid(place.view)) continue;
      return is_sound && !leaf.damaged() && unread_ > from ? TENON_OK
                                                           : Malformed(file_, place.page);
    }
  }

  pages::File file_;
  const std::string key_;
  Place last_leaf_;
  std::vector<RowId> rows_;
  size_t next_ = 0;
  RowId unread_ = 0;  // The key has no row between `rows_` and this one.
};

// Each term in turn must agree to the target, or else raises it and starts the round anew. Those
// that have raised it most go first, so a common key is only asked about rows that the rare have.
class Conjunction final : public Term {
 public:
  explicit Conjunction(Terms terms) {
    for (auto& term : terms) members_.push_back({std::move(term)});
  }

  tenon_status Seek(RowId target) override {
    target = std::max(target, row_);
    for (size_t i = 0; i < members_.size() && target != kEndOfRows;) {
      Member& member = members_[i];
      if (i > 0 && member.rounds_off > 0) {
        --member.rounds_off;
        ++i;
        continue;
      }
      TENON_TRY(member.term->Seek(target));
      const RowId row = member.term->row();
      member.stride += (static_cast<double>(row - target) - member.stride) * kStrideWeight;
      const bool agrees = i == 0 || row == target;
      target = row;
      if (i > 0 && may_trust_) {
        member.trust = agrees ? std::min(2 * member.trust + 1, kMaxTrust) : 0;
        member.rounds_off = member.trust / 2;
      }
      if (!agrees) MoveForward(i);
      i = agrees ? i + 1 : 0;
    }
    row_ = target;
    return TENON_OK;
  }

  void AllowExtraRows() override {
    may_trust_ = true;
    for (const Member& member : members_) member.term->AllowExtraRows();
  }

  // The keys of one value seldom are independent, so each further term counts half as much as the
  // one before. Of a term's segments, no more are read than the rarest term has rows.
  tenon_status Measure(Survey& survey, Extent& extent) const override {
    std::vector<Extent> parts(members_.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      TENON_TRY(members_[i].term->Measure(survey, parts[i]));
    }
    std::sort(parts.begin(), parts.end(),
              [](const Extent& a, const Extent& b) { return a.rows < b.rows; });
    extent = {.rows = survey.table_rows};
    double weight = 1;
    for (const Extent& part : parts) {
      extent.rows *= std::pow(part.rows / survey.table_rows, weight);
      weight /= 2;
      const double share_read = std::min(1.0, (parts[0].rows + 1) / std::max(1.0, part.segments));
      extent.segments += share_read * part.segments;
      extent.decoded_rows += share_read * part.decoded_rows;
    }
    return TENON_OK;
  }

 private:
  static constexpr double kStrideWeight = 0.125;
  static constexpr uint32_t kMaxTrust = 127;

  struct Member {
    std::unique_ptr<Term> term;
    double stride = 0;  // A moving average of how far it raises a target.
    // Where extra rows are allowed, a term that keeps agreeing is asked less and less often.
    uint32_t trust = 0;
    uint32_t rounds_off = 0;
  };

  void MoveForward(size_t i) {
    for (; i > 0 && members_[i].stride > members_[i - 1].stride; --i) {
      std::swap(members_[i], members_[i - 1]);
    }
  }

  std::vector<Member> members_;
  bool may_trust_ = false;
};

// Keeps its terms as a heap, with the lowest row on top.
class Disjunction final : public Term {
 public:
  explicit Disjunction(Terms terms) : terms_(std::move(terms)) {}

  tenon_status Seek(RowId target) override {
    const auto is_later = [](const auto& a, const auto& b) { return a->row() > b->row(); };
    if (!std::exchange(started_, true)) {
      for (const auto& term : terms_) TENON_TRY(term->Seek(target));
      std::make_heap(terms_.begin(), terms_.end(), is_later);
    }
    while (!terms_.empty() && terms_.front()->row() < target) {
      std::pop_heap(terms_.begin(), terms_.end(), is_later);
      TENON_TRY(terms_.back()->Seek(target));
      std::push_heap(terms_.begin(), terms_.end(), is_later);
    }
    row_ = terms_.empty() ? kEndOfRows : terms_.front()->row();
    return TENON_OK;
  }

  void AllowExtraRows() override {
    for (const auto& term : terms_) term->AllowExtraRows();
  }

  tenon_status Measure(Survey& survey, Extent& extent) const override {
    extent = {};
    for (const auto& term : terms_) {
      Extent part;
      TENON_TRY(term->Measure(survey, part));
      extent.rows += part.rows * (1 - extent.rows / survey.table_rows);
      extent.segments += part.segments;
      extent.decoded_rows += part.decoded_rows;
    }
    return TENON_OK;
  }

 private:
  Terms terms_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Term> HasKey(pages::File file, std::string key) {
  return std::make_unique<KeyTerm>(file, std::move(key));
}

std::unique_ptr<Term> AllOf(Terms terms) {
  if (terms.size() == 1) return std::move(terms[0]);
  return std::make_unique<Conjunction>(std::move(terms));
}

std::unique_ptr<Term> AnyOf(Terms terms) {
  if (terms.size() == 1) return std::move(terms[0]);
  return std::make_unique<Disjunction>(std::move(terms));
}

}  // namespace tenon::gin

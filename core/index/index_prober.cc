#include "core/index/index_prober.h"

#include <algorithm>

namespace tenon {
namespace {

// Keys with more matches than this on average are left to scans, whose descents then matter little.
constexpr size_t kProbedRowsPerKey = 16;

}  // namespace

StatusOr<std::unique_ptr<IndexProber>> IndexProber::Open(OpenIndex& index, const Heap* heap) {
  std::unique_ptr<IndexProber> prober(new IndexProber(index, heap));
  ASSIGN_OR_RETURN(
      prober->scan_,
      IndexScan::Open(index, heap != nullptr ? ScanKind::kIndexOnly : ScanKind::kPlain, heap));
  prober->rows_.resize(kBatchRows);
  prober->owners_.resize(kBatchRows);
  prober->all_visible_.resize(kBatchRows);
  return prober;
}

Status IndexProber::Start(std::span<const tenon_slice> prefixes) {
  prefixes_ = prefixes;
  next_ = taken_ = count_ = 0;
  scanning_ = false;
  // One key has nothing to overlap with, and a scan marks dead entries.
  if (index_.method().probe == nullptr || prefixes.size() <= 1) {
    results_.assign(prefixes.size(), {.count = TENON_PROBE_NEEDS_SCAN});
    return OkStatus();
  }
  results_.resize(prefixes.size());
  probed_rows_.resize(std::max(probed_rows_.size(), prefixes.size() * kProbedRowsPerKey));
  return index_.Returned(index_.method().probe(&index_, prefixes.data(), prefixes.size(),
                                               results_.data(), probed_rows_.data(),
                                               probed_rows_.size()));
}

void IndexProber::SkipCurrent() {
  ++next_;
  taken_ = 0;
  scanning_ = false;
}

Status IndexProber::Next(uint32_t limit) {
  count_ = 0;
  if (next_ == prefixes_.size()) return OkStatus();
  if (results_[next_].count == TENON_PROBE_NEEDS_SCAN) return TakeScanned(limit);
  TakeProbed(limit);
  return OkStatus();
}

void IndexProber::TakeProbed(uint32_t limit) {
  const uint32_t first = next_;
  const uint32_t end = std::min<size_t>(prefixes_.size(), size_t{first} + limit);
  while (next_ < end && count_ < limit && results_[next_].count != TENON_PROBE_NEEDS_SCAN) {
    const tenon_probe_result& result = results_[next_];
    const uint32_t start = count_;
    for (; taken_ < result.count && count_ < limit; ++taken_, ++count_) {
      rows_[count_] = probed_rows_[result.first + taken_];
      owners_[count_] = next_;
    }
    if (heap_ != nullptr) {
      FindAllVisible(*heap_, rows().subspan(start), result.leaf, all_visible_.data() + start);
    }
    if (taken_ == result.count) SkipCurrent();
  }
  RelationCounters& counters = index_.counters();
  counters.scans += next_ - first;
  counters.rows_read += count_;
}

Status IndexProber::TakeScanned(uint32_t limit) {
  if (!scanning_) {
    scan_->ranges().Clear();
    scan_->ranges().AddKeyPrefix(View(prefixes_[next_]));
    scan_->Start(/*backward=*/false);
  }
  if (!std::exchange(scanning_, true) || taken_ == scan_->rows().size()) {
    ASSIGN_OR_RETURN(const bool found, scan_->Next());
    taken_ = 0;
    if (!found) {
      SkipCurrent();
      return OkStatus();
    }
  }
  count_ = std::min<size_t>(limit, scan_->rows().size() - taken_);
  std::copy_n(scan_->rows().begin() + taken_, count_, rows_.begin());
  std::fill_n(owners_.begin(), count_, next_);
  if (heap_ != nullptr) std::copy_n(scan_->all_visible() + taken_, count_, all_visible_.begin());
  taken_ += count_;
  return OkStatus();
}

void IndexProber::MarkDead(size_t first, std::span<const uint32_t> positions) {
  if (scanning_) scan_->MarkDead(taken_ - count_ + first, positions);
}

}  // namespace tenon

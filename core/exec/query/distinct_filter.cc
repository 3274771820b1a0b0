#include "core/exec/query/distinct_filter.h"

#include <algorithm>
#include <utility>

namespace tenon {

StatusOr<std::unique_ptr<DistinctFilter>> DistinctFilter::Open(SessionContext& session,
                                                               const ExprList& args,
                                                               bool has_groups) {
  std::vector<TypeRef> types = TypesOf(args);
  if (has_groups) types.push_back(kInt4Type);
  ASSIGN_OR_RETURN(KeyHasher hasher, KeyHasher::Open(session, types));
  return std::make_unique<DistinctFilter>(std::move(hasher), args.size());
}

DistinctFilter::DistinctFilter(KeyHasher hasher, size_t arg_count)
    : hasher_(std::move(hasher)), seen_(hasher_.widths()), columns_(arg_count + 1, &groups_) {}

void DistinctFilter::Clear() {
  seen_.Clear();
  is_growing_ = true;
}

StatusOr<Rows> DistinctFilter::Unseen(Columns args, uint32_t* groups, Rows rows) {
  std::copy(args.begin(), args.end(), columns_.begin());
  groups_.values = groups;
  RETURN_IF_ERROR(hasher_.Prepare(columns_, rows));
  if (is_growing_) return seen_.InsertUnseen(hasher_, rows);
  uint32_t numbers[kBatchRows];
  seen_.Find(hasher_, rows, numbers);
  return ChooseRows(rows, unseen_, [&](uint32_t row) { return numbers[row] == KeyTable::kAbsent; });
}

}  // namespace tenon

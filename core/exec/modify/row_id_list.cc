#include "core/exec/modify/row_id_list.h"

namespace tenon {
namespace {

constexpr size_t kBlockBytes = RowIdList::kBlockIds * sizeof(RowId);

}  // namespace

Status RowIdList::Append(Storage& storage, RowId id) {
  if (tail_.size() == kBlockIds) {
    if (file_ == nullptr) file_ = std::make_unique<TempFile>(storage);
    RETURN_IF_ERROR(file_->Append({reinterpret_cast<const char*>(tail_.data()), kBlockBytes}));
    tail_.clear();
  }
  tail_.push_back(id);
  return OkStatus();
}

StatusOr<RowId> RowIdList::At(size_t position) const {
  if (position >= spilled()) return tail_[position - spilled()];
  if (const size_t number = position / kBlockIds; number != block_number_) {
    block_.resize(kBlockIds);
    block_number_ = SIZE_MAX;
    RETURN_IF_ERROR(
        file_->Read(number * kBlockBytes, {reinterpret_cast<char*>(block_.data()), kBlockBytes}));
    block_number_ = number;
  }
  return block_[position % kBlockIds];
}

}  // namespace tenon

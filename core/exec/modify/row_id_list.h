#ifndef TENON_CORE_EXEC_MODIFY_ROW_ID_LIST_H_
#define TENON_CORE_EXEC_MODIFY_ROW_ID_LIST_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/status.h"
#include "core/heap/row_id.h"
#include "core/storage/temp_file.h"

namespace tenon {

// A list of row ids that keeps all but its last block in a temporary file. Read it in order.
class RowIdList {
 public:
  static constexpr size_t kBlockIds = 8192;

  // 53100 if the disk is full.
  Status Append(Storage& storage, RowId id);
  StatusOr<RowId> At(size_t position) const;

  size_t size() const { return spilled() + tail_.size(); }
  bool empty() const { return size() == 0; }

 private:
  size_t spilled() const { return file_ == nullptr ? 0 : file_->size() / sizeof(RowId); }

  std::unique_ptr<TempFile> file_;
  std::vector<RowId> tail_;
  mutable std::vector<RowId> block_;  // The one that was last read back.
  mutable size_t block_number_ = SIZE_MAX;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_ROW_ID_LIST_H_

#ifndef TENON_CORE_STORAGE_TEMP_FILE_H_
#define TENON_CORE_STORAGE_TEMP_FILE_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

class DataFile;
class Storage;

// Scratch space for a sort or a hash table that spills. It is not on disk until written to, shares
// the bounded set of descriptors, and goes with this object or at the next start. Unbuffered: use
// blocks of tens of kilobytes. Reads may run in parallel; a full disk is 53100.
class TempFile {
 public:
  explicit TempFile(Storage& storage);
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;
  ~TempFile();

  Status Append(std::string_view bytes);
  // The range must have been written.
  Status Read(uint64_t offset, std::span<char> into) const;
  uint64_t size() const { return size_; }

 private:
  std::shared_ptr<DataFile> file_;
  uint64_t size_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_TEMP_FILE_H_

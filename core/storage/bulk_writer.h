#ifndef TENON_CORE_STORAGE_BULK_WRITER_H_
#define TENON_CORE_STORAGE_BULK_WRITER_H_

#include <string>

#include "core/base/status.h"
#include "core/storage/data_file.h"

namespace tenon {

// Fills an empty file that the current transaction created, past the pool and the log. A small
// file is logged instead, which saves its sync. Nobody may read the file until Finish.
class BulkWriter {
 public:
  explicit BulkWriter(DataFile& file) : file_(file) {}

  // The next page number, from 0. One that is never written reads as zeros.
  PageNumber Allocate() { return page_count_++; }
  // `image` is kPageSize bytes, whose header is ignored. Any order will do; ascending is fastest.
  Status Write(PageNumber page, const char* image);
  // Afterwards the pages are as safe as logged ones, and the file has them.
  Status Finish();

 private:
  Status AdvanceWindowPast(PageNumber page);
  Status WriteWindow(PageNumber pages);
  Status LogWrittenPages();

  DataFile& file_;
  PageNumber page_count_ = 0;
  PageNumber window_start_ = 0;  // The pages before it have been written to the file.
  std::string window_;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_BULK_WRITER_H_

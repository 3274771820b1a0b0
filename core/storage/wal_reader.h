#ifndef TENON_CORE_STORAGE_WAL_READER_H_
#define TENON_CORE_STORAGE_WAL_READER_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/file_system.h"
#include "core/storage/wal_format.h"

namespace tenon {

// Reads the log after a stop or a crash.
class WalReader {
 public:
  WalReader(FileSystem& system, const WalIdentity& identity, Lsn start)
      : system_(system), identity_(identity), position_(start) {}

  // The next record's payload, valid until the next call, or nothing at the first bad record.
  StatusOr<std::optional<std::string_view>> Next();
  // Just past the last record read.
  Lsn position() const { return position_; }

  // Once Next has found a bad record: XX001 if a later one, or `known_durable`, proves that it had
  // been durable. Otherwise it is the tail that a crash left, and the records after it are erased.
  Status FinishTail(Lsn known_durable);
  Status Damaged(Lsn position) const;

 private:
  // Missing parts of the log read as zeros.
  StatusOr<const char*> Bytes(Lsn position, size_t size);
  StatusOr<std::optional<RecordHeader>> ReadRecord(Lsn position);
  Status FindStrays(Lsn start, Lsn end, std::vector<Lsn>& strays);
  Status Erase(const std::vector<Lsn>& strays);

  FileSystem& system_;
  const WalIdentity& identity_;
  Lsn position_;
  Lsn bad_record_end_ = 0;
  Lsn window_start_ = 0;
  std::string window_;
  std::optional<uint64_t> last_synced_segment_;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_WAL_READER_H_

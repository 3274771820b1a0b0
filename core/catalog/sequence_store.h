// The positions of sequences, which change outside transactions.
#ifndef TENON_CORE_CATALOG_SEQUENCE_STORE_H_
#define TENON_CORE_CATALOG_SEQUENCE_STORE_H_

#include <cstdint>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/storage/page.h"

namespace tenon {

class CatalogView;
class Storage;
class Transaction;

struct SequencePosition {
  int64_t last_value = 1;
  bool is_called = false;  // If not, `last_value` itself comes next.
  int64_t reserved = 0;    // How many more values the stored position covers.
};

// One sequence's position. Its page holds one that is some way ahead, so that few calls write and
// no value is given twice after a crash. Thread-safe.
class SequenceCounter {
 public:
  SequenceCounter(std::shared_ptr<DataFile> file, SequencePosition position)
      : file_(std::move(file)), position_(position) {}

  // Values from `first` to `last`, by the sequence's increment.
  struct Run {
    int64_t first;
    int64_t last;
  };
  // Up to `sequence.cache` values; 2200H at the end. The transaction's commit makes them durable.
  StatusOr<Run> Take(const Sequence& sequence, Transaction& transaction);
  Status Set(SequencePosition position, Transaction& transaction);
  SequencePosition position() const;
  // Gives up the values that are reserved, so that a restart skips none.
  Status SaveExactPosition();

 private:
  Status Write(int64_t last_value, bool is_called) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  const std::shared_ptr<DataFile> file_;
  mutable absl::Mutex mu_;
  SequencePosition position_ ABSL_GUARDED_BY(mu_);
  Lsn written_at_ ABSL_GUARDED_BY(mu_) = 0;
};

// The counters, by file. Thread-safe. Callers hold a lock on the sequence.
class SequenceStore {
 public:
  explicit SequenceStore(Storage& storage) : storage_(storage) {}

  // A new file for Sequence::file.
  StatusOr<FileId> Create(Transaction& transaction, SequencePosition position);
  StatusOr<std::shared_ptr<SequenceCounter>> Open(const Sequence& sequence);
  void Forget(FileId file);
  Status SaveExactPositions();

 private:
  Storage& storage_;
  absl::Mutex mu_;
  absl::flat_hash_map<FileId, std::shared_ptr<SequenceCounter>> counters_ ABSL_GUARDED_BY(mu_);
};

// nextval, currval, lastval and setval for one session, with their locks and privileges.
class SessionSequences {
 public:
  explicit SessionSequences(CatalogView& catalog) : catalog_(catalog) {}

  // Whoever may write a table may take values from its identity columns' sequences.
  StatusOr<int64_t> Next(Oid sequence);
  StatusOr<int64_t> Current(Oid sequence);
  StatusOr<int64_t> Last();
  Status Set(Oid sequence, int64_t value, bool is_called);
  // For reading the sequence as a table.
  StatusOr<SequencePosition> Position(Oid sequence);
  // DISCARD SEQUENCES.
  void Discard();

 private:
  struct Entry {
    Ref<Sequence> sequence;
    std::shared_ptr<SequenceCounter> counter;
    uint64_t catalog_version = 0;  // At which `sequence` was current.
    bool has_current = false;
    int64_t current = 0;
    int64_t cached_until = 0;  // The session owns the values after `current`, up to this one.
  };

  // The role must hold one of `any_of`, unless that is 0.
  StatusOr<Entry*> Open(Oid sequence, Privileges any_of);
  Status CheckWritable(const Sequence& sequence, std::string_view function) const;

  CatalogView& catalog_;
  absl::flat_hash_map<Oid, Entry> entries_;
  Oid last_used_ = kNoOid;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_SEQUENCE_STORE_H_

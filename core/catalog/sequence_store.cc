#include "core/catalog/sequence_store.h"

#include <algorithm>

#include "core/catalog/catalog.h"
#include "core/catalog/privileges.h"
#include "core/storage/atomic_change.h"
#include "core/storage/data_file.h"
#include "core/storage/storage.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// How many values a write covers beyond those that it was for; a crash skips at most as many.
constexpr int64_t kValuesAhead = 32;

// At the start of page 0.
struct StoredPosition {
  static constexpr uint32_t kMagic = 0x31514553;  // "SEQ1"
  uint32_t magic;
  uint32_t is_called;
  int64_t last_value;
};
static_assert(sizeof(StoredPosition) == 16);

StatusOr<Lsn> WritePosition(Storage& storage, const WriteGuard& page, int64_t last_value,
                            bool is_called) {
  AtomicChange change(storage);
  change.Initialize(page);
  change.WriteValue(page, kPageHeaderSize,
                    StoredPosition{StoredPosition::kMagic, is_called, last_value});
  RETURN_IF_ERROR(change.Commit());
  return change.lsn();
}

// How many of `wanted` steps from `value` stay within the sequence's limits.
int64_t StepsLeft(const Sequence& sequence, int64_t value, int64_t wanted) {
  const __int128 limit = sequence.increment > 0 ? sequence.max : sequence.min;
  return static_cast<int64_t>(
      std::clamp<__int128>((limit - value) / sequence.increment, 0, wanted));
}

int64_t Step(const Sequence& sequence, int64_t value, int64_t steps) {
  return static_cast<int64_t>(value + static_cast<__int128>(sequence.increment) * steps);
}

bool WritesItsTable(const CatalogView& catalog, const Sequence& sequence) {
  const Ref<Table> table =
      sequence.is_identity ? catalog.Find<Table>(sequence.owned_by.oid) : nullptr;
  return table && (PrivilegesOn(catalog, catalog.role(), *table) &
                   (kInsertPrivilege | kUpdatePrivilege)) != 0;
}

}  // namespace

Status SequenceCounter::Write(int64_t last_value, bool is_called) {
  ASSIGN_OR_RETURN(const WriteGuard page, file_->LockForWrite(0));
  ASSIGN_OR_RETURN(written_at_, WritePosition(file_->storage(), page, last_value, is_called));
  return OkStatus();
}

StatusOr<SequenceCounter::Run> SequenceCounter::Take(const Sequence& sequence,
                                                     Transaction& transaction) {
  absl::MutexLock lock(&mu_);
  const bool ascends = sequence.increment > 0;
  int64_t first = position_.last_value;
  if (position_.is_called && StepsLeft(sequence, first, 1) == 1) {
    first += sequence.increment;
  } else if (position_.is_called && sequence.cycles) {
    first = ascends ? sequence.min : sequence.max;
  } else if (position_.is_called) {
    return SqlError(sqlstate::kSequenceGeneratorLimitExceeded, "nextval: reached ",
                    ascends ? "maximum" : "minimum", " value of sequence ", Quoted(sequence.name),
                    " (", ascends ? sequence.max : sequence.min, ")");
  }
  const int64_t more = StepsLeft(sequence, first, sequence.cache - 1);
  const int64_t last = Step(sequence, first, more);
  int64_t reserved = position_.reserved - 1 - more;
  if (reserved < 0) {
    reserved = StepsLeft(sequence, last, kValuesAhead);
    RETURN_IF_ERROR(Write(Step(sequence, last, reserved), true));
  }
  position_ = {last, true, reserved};
  transaction.FlushAtCommit(written_at_);
  return Run{first, last};
}

Status SequenceCounter::Set(SequencePosition position, Transaction& transaction) {
  absl::MutexLock lock(&mu_);
  RETURN_IF_ERROR(Write(position.last_value, position.is_called));
  position_ = {position.last_value, position.is_called};
  transaction.FlushAtCommit(written_at_);
  return OkStatus();
}

SequencePosition SequenceCounter::position() const {
  absl::MutexLock lock(&mu_);
  return position_;
}

Status SequenceCounter::SaveExactPosition() {
  absl::MutexLock lock(&mu_);
  if (position_.reserved == 0) return OkStatus();
  position_.reserved = 0;
  return Write(position_.last_value, position_.is_called);
}

StatusOr<FileId> SequenceStore::Create(Transaction& transaction, SequencePosition position) {
  ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> file, transaction.CreateFile());
  ASSIGN_OR_RETURN(const WriteGuard page, file->Extend());
  RETURN_IF_ERROR(WritePosition(storage_, page, position.last_value, position.is_called).status());
  return file->id();
}

StatusOr<std::shared_ptr<SequenceCounter>> SequenceStore::Open(const Sequence& sequence) {
  const auto id = static_cast<FileId>(sequence.file);
  absl::MutexLock lock(&mu_);
  if (const auto known = counters_.find(id); known != counters_.end()) return known->second;
  ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> file, storage_.OpenFile(id));
  ASSIGN_OR_RETURN(const ReadGuard page, file->LockForRead(0));
  const auto stored = Load<StoredPosition>(page.bytes() + kPageHeaderSize);
  if (stored.magic != StoredPosition::kMagic) return file->Corrupt(0, "it is no sequence's page");
  return counters_[id] = std::make_shared<SequenceCounter>(
             file, SequencePosition{stored.last_value, stored.is_called != 0});
}

void SequenceStore::Forget(FileId file) {
  absl::MutexLock lock(&mu_);
  counters_.erase(file);
}

Status SequenceStore::SaveExactPositions() {
  absl::MutexLock lock(&mu_);
  for (const auto& [file, counter] : counters_) RETURN_IF_ERROR(counter->SaveExactPosition());
  return OkStatus();
}

StatusOr<SessionSequences::Entry*> SessionSequences::Open(Oid sequence, Privileges any_of) {
  RETURN_IF_ERROR(
      catalog_.transaction().Lock(LockTag::Relation(sequence), LockMode::kRowExclusive));
  catalog_.Refresh();
  Entry* entry = &entries_[sequence];
  if (entry->catalog_version != catalog_.version()) {
    const Ref<CatalogObject> object = catalog_.FindObject(sequence);
    const Ref<Sequence> current = RefAs<Sequence>(object);
    if (!current || current->database != catalog_.database()) {
      entries_.erase(sequence);
      if (object && !current) {
        return SqlError(sqlstate::kWrongObjectType, Quoted(object->name), " is not a sequence");
      }
      return SqlError(sqlstate::kUndefinedTable, "sequence with OID ", sequence, " does not exist");
    }
    if (current->temporary && current->schema != catalog_.temp_schema()) {
      return NotSupported("using a temporary sequence of another session");
    }
    if (!entry->sequence || entry->sequence->file != current->file) {
      ASSIGN_OR_RETURN(entry->counter, catalog_.catalog().sequences().Open(*current));
      entry->cached_until = entry->current;
    }
    entry->sequence = current;
    entry->catalog_version = catalog_.version();
  }
  if (any_of != 0 && (PrivilegesOn(catalog_, catalog_.role(), *entry->sequence) & any_of) == 0) {
    return CheckPrivileges(catalog_, catalog_.role(), *entry->sequence, any_of);
  }
  return entry;
}

Status SessionSequences::CheckWritable(const Sequence& sequence, std::string_view function) const {
  if (sequence.temporary || !catalog_.transaction().read_only()) return OkStatus();
  return SqlError(sqlstate::kReadOnlySqlTransaction, "cannot execute ", function,
                  "() in a read-only transaction");
}

StatusOr<int64_t> SessionSequences::Next(Oid sequence) {
  ASSIGN_OR_RETURN(Entry* const entry, Open(sequence, 0));
  if (!IsSuperuser(catalog_, catalog_.role()) && !WritesItsTable(catalog_, *entry->sequence)) {
    RETURN_IF_ERROR(Open(sequence, kUsagePrivilege | kUpdatePrivilege).status());
  }
  RETURN_IF_ERROR(CheckWritable(*entry->sequence, "nextval"));
  if (entry->current != entry->cached_until) {
    entry->current += entry->sequence->increment;
  } else {
    ASSIGN_OR_RETURN(const SequenceCounter::Run run,
                     entry->counter->Take(*entry->sequence, catalog_.transaction()));
    entry->current = run.first;
    entry->cached_until = run.last;
    entry->has_current = true;
  }
  last_used_ = sequence;
  return entry->current;
}

StatusOr<int64_t> SessionSequences::Current(Oid sequence) {
  ASSIGN_OR_RETURN(const Entry* entry, Open(sequence, kUsagePrivilege | kSelectPrivilege));
  if (entry->has_current) return entry->current;
  return SqlError(sqlstate::kObjectNotInPrerequisiteState, "currval of sequence ",
                  Quoted(entry->sequence->name), " is not yet defined in this session");
}

StatusOr<int64_t> SessionSequences::Last() {
  if (catalog_.Find<Sequence>(last_used_)) return Current(last_used_);
  return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                  "lastval is not yet defined in this session");
}

Status SessionSequences::Set(Oid sequence, int64_t value, bool is_called) {
  ASSIGN_OR_RETURN(Entry* const entry, Open(sequence, kUpdatePrivilege));
  const Sequence& limits = *entry->sequence;
  RETURN_IF_ERROR(CheckWritable(limits, "setval"));
  if (value < limits.min || value > limits.max) {
    return SqlError(sqlstate::kNumericValueOutOfRange, "setval: value ", value,
                    " is out of bounds for sequence ", Quoted(limits.name), " (", limits.min, "..",
                    limits.max, ")");
  }
  RETURN_IF_ERROR(entry->counter->Set({value, is_called}, catalog_.transaction()));
  if (is_called) {
    entry->current = value;
    entry->has_current = true;
  }
  entry->cached_until = entry->current;
  return OkStatus();
}

StatusOr<SequencePosition> SessionSequences::Position(Oid sequence) {
  ASSIGN_OR_RETURN(const Entry* entry, Open(sequence, kSelectPrivilege | kUsagePrivilege));
  return entry->counter->position();
}

void SessionSequences::Discard() {
  entries_.clear();
  last_used_ = kNoOid;
}

}  // namespace tenon

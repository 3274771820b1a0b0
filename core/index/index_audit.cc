// Compares an index with its table by sorting the entries that it has and those that it should
// have together, by row.
#include "core/index/callbacks.h"
#include "core/index/index_maintenance.h"

namespace tenon {
namespace {

// A row's record from the table sorts before those from the index.
enum class Origin : char { kTable = 0, kIndex = 1 };

class Auditor {
 public:
  Auditor(OpenIndex& index, Heap& heap)
      : index_(index),
        heap_(heap),
        compares_keys_(index.method().Has(TENON_INDEX_RETURNS_KEYS)),
        sorter_(index.context(), index.context().settings().maintenance_work_mem_kb * 1024) {}

  Status Add(const tenon_index_entries& entries, Origin origin) {
    for (uint32_t i = 0; i < entries.count; ++i) {
      const uint64_t row = __builtin_bswap64(entries.rows[i]);
      sort_key_.assign(reinterpret_cast<const char*>(&row), sizeof row);
      sort_key_.push_back(static_cast<char>(origin));
      contents_.clear();
      if (compares_keys_ && entries.keys != nullptr) {
        contents_.append(View(entries.keys[i])).append(View(entries.payloads[i]));
      } else if (origin == Origin::kTable && !index_.has_key_bytes() &&
                 IsNull(*entries.columns[0], entries.positions.ids[i])) {
        contents_ = kOptional;
      }
      RETURN_IF_ERROR(sorter_.Add(sort_key_, contents_));
    }
    return index_.context().CheckInterrupt();
  }

  Status Compare() {
    RETURN_IF_ERROR(sorter_.Finish());
    for (;;) {
      RETURN_IF_ERROR(index_.context().CheckInterrupt());
      ASSIGN_OR_RETURN(const bool found, sorter_.Next());
      const RowId row = found ? __builtin_bswap64(Load<uint64_t>(sorter_.key().data())) : kNoRow;
      if (row != expected_row_ || !found) {
        if (awaits_entry_) return Fault(expected_row_, "has no entry");
        if (!found) return OkStatus();
      }
      if (static_cast<Origin>(sorter_.key().back()) == Origin::kIndex) {
        RETURN_IF_ERROR(CheckEntry(row));
      } else {
        expected_row_ = row;
        contents_.assign(sorter_.payload());
        awaits_entry_ = compares_keys_ || contents_ != kOptional;
      }
    }
  }

 private:
  // Stands for the contents of a NULL, which a method without key bytes need not index.
  static constexpr std::string_view kOptional = "?";

  Status CheckEntry(RowId row) {
    if (row != expected_row_) {
      ASSIGN_OR_RETURN(const EntryStatus status,
                       heap_.CheckEntry(index_.context().transaction(), row));
      return status.kind == EntryStatus::kLive ? Fault(row, "should have no entry") : OkStatus();
    }
    if (!std::exchange(awaits_entry_, false) && index_.has_key_bytes()) {
      return Fault(row, "has more than one entry");
    }
    if (compares_keys_ && sorter_.payload() != contents_) {
      return Fault(row, "has an entry with other values");
    }
    return OkStatus();
  }

  Status Fault(RowId row, std::string_view problem) const {
    return index_.Damaged(Cat("row (", PageOf(row), ",", SlotOf(row), ") ", problem));
  }

  OpenIndex& index_;
  Heap& heap_;
  const bool compares_keys_;
  Sorter sorter_;
  std::string sort_key_;
  std::string contents_;
  RowId expected_row_ = UINT64_MAX;
  bool awaits_entry_ = false;
};

}  // namespace

StatusOr<uint64_t> AuditIndex(OpenIndex& index, Heap& heap, IndexRowSource source) {
  if (index.method().check == nullptr) {
    return NotSupported(Cat("checking an index of access method ", Quoted(index.method().name)));
  }
  Auditor auditor(index, heap);
  uint64_t entry_count = 0;
  const auto take = [&](const tenon_index_entries& entries) {
    entry_count += entries.count;
    return auditor.Add(entries, Origin::kIndex);
  };
  tenon_audit audit{index.context(), take};
  RETURN_IF_ERROR(index.Returned(index.method().check(&index, &audit)));

  ASSIGN_OR_RETURN(const auto maker, EntryMaker::Open(index));
  for (;;) {
    ASSIGN_OR_RETURN(const IndexRows rows, source());
    if (rows.batch.rows.empty()) break;
    ASSIGN_OR_RETURN(const tenon_index_entries entries, maker->Make(rows));
    RETURN_IF_ERROR(auditor.Add(entries, Origin::kTable));
  }
  RETURN_IF_ERROR(auditor.Compare());
  return entry_count;
}

}  // namespace tenon

#include "core/index/index_writer.h"

#include "core/catalog/catalog_view.h"
#include "core/index/callbacks.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// `count` of the entries, from `first` on. They must have key bytes.
tenon_index_entries Part(tenon_index_entries entries, uint32_t first, uint32_t count) {
  entries.count = count;
  entries.rows += first;
  entries.keys += first;
  entries.payloads += first;
  entries.positions = {entries.positions.ids + first, count};
  return entries;
}

}  // namespace

StatusOr<std::unique_ptr<EntryMaker>> EntryMaker::Open(OpenIndex& index) {
  return Open(index, index.context());
}

StatusOr<std::unique_ptr<EntryMaker>> EntryMaker::Open(OpenIndex& index, SessionContext& session) {
  auto maker = std::make_unique<EntryMaker>();
  if (index.has_key_bytes()) {
    ASSIGN_OR_RETURN(
        EntryEncoder encoder,
        EntryEncoder::Open(session, index.layout(), index.method().Has(TENON_INDEX_RETURNS_KEYS)));
    maker->encoder_.emplace(std::move(encoder));
  }
  return maker;
}

StatusOr<tenon_index_entries> EntryMaker::Make(const IndexRows& rows) {
  const Batch& batch = rows.batch;
  row_ids_.resize(batch.rows.count);
  if (rows.row_ids != nullptr) {
    for (uint32_t i = 0; i < batch.rows.count; ++i) row_ids_[i] = rows.row_ids[batch.rows[i]];
  }
  tenon_index_entries entries{.size = sizeof entries,
                              .count = batch.rows.count,
                              .rows = row_ids_.data(),
                              .columns = batch.columns.data(),
                              .positions = batch.rows};
  if (encoder_) {
    RETURN_IF_ERROR(encoder_->Encode(batch));
    entries.keys = encoder_->keys();
    entries.payloads = encoder_->payloads();
  }
  return entries;
}

StatusOr<std::unique_ptr<IndexWriter>> IndexWriter::Open(OpenIndex& index, const Table& table,
                                                         Heap& heap) {
  std::unique_ptr<IndexWriter> writer(new IndexWriter(index, table, heap));
  ASSIGN_OR_RETURN(writer->maker_, EntryMaker::Open(index));
  return writer;
}

bool IndexWriter::CanConflict(const Batch& batch, uint32_t row) const {
  if (index_.definition().nulls_not_distinct) return true;
  for (const Vector* column : batch.columns.first(index_.column_count)) {
    if (IsNull(*column, row)) return false;
  }
  return true;
}

Status IndexWriter::Insert(const IndexRows& rows, OnDuplicate on_duplicate) {
  noted_.clear();
  const Batch& batch = rows.batch;
  if (batch.rows.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const tenon_index_entries entries, maker_->Make(rows));
  if (!index_.definition().unique) return InsertAll(entries);
  for (uint32_t first = 0, end = 0; first < entries.count; first = end) {
    const bool checked = CanConflict(batch, batch.rows[first]);
    do {
      ++end;
    } while (end < entries.count && CanConflict(batch, batch.rows[end]) == checked);
    const tenon_index_entries run = Part(entries, first, end - first);
    RETURN_IF_ERROR(checked ? InsertUnique(run, on_duplicate) : InsertAll(run));
    if (on_duplicate == OnDuplicate::kStop && !noted_.empty()) break;
  }
  return OkStatus();
}

Status IndexWriter::InsertAll(const tenon_index_entries& entries) {
  uint32_t inserted = 0;
  return index_.Returned(index_.method().insert(&index_, &entries, nullptr, &inserted));
}

Status IndexWriter::InsertUnique(tenon_index_entries entries, OnDuplicate on_duplicate) {
  Transaction& transaction = index_.context().transaction();
  EntryStatus other;
  const auto judge = [&](uint32_t entry, RowId row) -> StatusOr<uint32_t> {
    ASSIGN_OR_RETURN(other, heap_.CheckEntry(transaction, row));
    if (other.kind == EntryStatus::kDead) return TENON_ROW_IS_DEAD;
    if (other.kind == EntryStatus::kDeleted || row == entries.rows[entry]) return TENON_ROW_IS_GONE;
    return TENON_ROW_CONFLICTS;
  };
  tenon_unique_check check{index_.context(), judge};
  while (entries.count > 0) {
    uint32_t inserted = 0;
    RETURN_IF_ERROR(index_.Returned(index_.method().insert(&index_, &entries, &check, &inserted)));
    if (inserted >= entries.count) break;
    entries = Part(entries, inserted, entries.count - inserted);

    bool add_anyway = on_duplicate == OnDuplicate::kNote;
    if (add_anyway || on_duplicate == OnDuplicate::kStop) {
      noted_.push_back(entries.rows[0]);
      if (!add_anyway) break;
    } else if (on_duplicate == OnDuplicate::kFailIfLive) {
      ASSIGN_OR_RETURN(const EntryStatus own, heap_.CheckEntry(transaction, entries.rows[0]));
      add_anyway = own.kind == EntryStatus::kDead || own.kind == EntryStatus::kDeleted;
      if (own.kind == EntryStatus::kInDoubt) other = own;
    }
    if (add_anyway) {
      RETURN_IF_ERROR(InsertAll(Part(entries, 0, 1)));
      entries = Part(entries, 1, entries.count - 1);
    } else if (other.kind == EntryStatus::kInDoubt) {
      RETURN_IF_ERROR(heap_.AwaitEntry(transaction, other));
    } else {
      return Duplicate(entries, 0);
    }
  }
  return OkStatus();
}

StatusOr<std::span<const RowId>> IndexWriter::FindLive(const Batch& row) {
  live_.clear();
  if (!CanConflict(row, row.rows[0])) return live_;
  if (scan_ == nullptr) {
    ASSIGN_OR_RETURN(scan_, IndexScan::Open(index_, ScanKind::kPlain));
  }
  ASSIGN_OR_RETURN(found_key_, maker_->Make({row}));
  for (;;) {
    ASSIGN_OR_RETURN(const bool settled, TryFindLive());
    if (settled) return live_;
  }
}

// False if it must be tried again.
StatusOr<bool> IndexWriter::TryFindLive() {
  Transaction& transaction = index_.context().transaction();
  live_.clear();
  scan_->ranges().Clear();
  scan_->ranges().AddKeyPrefix(View(found_key_.keys[0]));
  scan_->Start(/*backward=*/false);
  std::vector<uint32_t> dead;
  for (;;) {
    ASSIGN_OR_RETURN(const bool found, scan_->Next());
    if (!found) return true;
    dead.clear();
    const size_t live_before = live_.size();
    for (uint32_t i = 0; i < scan_->rows().size(); ++i) {
      ASSIGN_OR_RETURN(const EntryStatus status, heap_.CheckEntry(transaction, scan_->rows()[i]));
      if (status.kind == EntryStatus::kInDoubt) {
        RETURN_IF_ERROR(heap_.AwaitEntry(transaction, status));
        return false;
      }
      if (status.kind == EntryStatus::kLive) live_.push_back(status.row);
      if (status.kind == EntryStatus::kDead) dead.push_back(i);
    }
    // No snapshot guards these rows: had the leaf changed, a slot could have been reused.
    if (live_.size() > live_before && !scan_->leaf_is_unchanged()) return false;
    scan_->MarkDead(0, dead);
  }
}

Status IndexWriter::Duplicate(const tenon_index_entries& entries, uint32_t number) const {
  ASSIGN_OR_RETURN(const std::string key,
                   index_.DescribeKey(table_, entries.keys[number], entries.payloads[number]));
  return UniqueViolation(
      index_.context(), table_, index_.definition(),
      SqlError(sqlstate::kUniqueViolation, "duplicate key value violates unique constraint ",
               Quoted(index_.definition().name))
          .Detail("Key ", key, " already exists."));
}

Status UniqueViolation(SessionContext& session, const Table& table, const Index& index,
                       SqlError error) {
  const std::string schema =
      session.has_catalog() ? session.catalog().SchemaName(table.schema) : "";
  return std::move(error).Table(schema, table.name).Constraint(index.name);
}

}  // namespace tenon

#include "core/exec/index/row_fetcher.h"

namespace tenon {

std::vector<ColumnRef> ColumnsOf(const TableAccess& access) {
  std::vector<ColumnRef> columns;
  columns.reserve(access.columns.size());
  for (const TableScanNode::Source& source : access.columns) columns.push_back(source.ref);
  return columns;
}

RowFetcher::RowFetcher(std::unique_ptr<OpenTable> table, std::span<const uint8_t> widths)
    : table_(std::move(table)),
      reader_(widths),
      table_oid_(sizeof(Oid), Value::Of(table_->table->oid)) {}

StatusOr<std::unique_ptr<RowFetcher>> RowFetcher::Open(
    SessionContext& session, Ref<Table> table, std::span<const TableScanNode::Source> columns) {
  std::vector<uint8_t> widths;
  for (const TableScanNode::Source& source : columns) {
    if (source.column >= 0) widths.push_back(source.ref.type.width);
  }
  ASSIGN_OR_RETURN(auto open_table, OpenTable::Open(session, std::move(table)));
  std::unique_ptr<RowFetcher> fetcher(new RowFetcher(std::move(open_table), widths));
  for (const TableScanNode::Source& source : columns) {
    if (source.column == kRowIdColumn) {
      fetcher->columns_.push_back(&fetcher->reader_.row_ids());
    } else if (source.column == kTableOidColumn) {
      fetcher->columns_.push_back(&fetcher->table_oid_);
    } else {
      fetcher->columns_.push_back(&fetcher->reader_.column(fetcher->stored_columns_.size()));
      fetcher->stored_columns_.push_back(source.column);
    }
  }
  return fetcher;
}

Status RowFetcher::Recheck(Program& recheck, uint32_t rows, Batch& out) const {
  out = batch(rows);
  if (rows == 0) return OkStatus();
  Batch kept;
  RETURN_IF_ERROR(recheck.Run(out, kept));
  out.rows = kept.rows;
  return OkStatus();
}

Status RowFetcher::FindVisible(std::span<const RowId> entries, const uint8_t* all_visible,
                               Rows& positions) {
  doubtful_.clear();
  doubtful_positions_.clear();
  dead_positions_.clear();
  for (size_t i = 0; i < entries.size(); ++i) {
    if (all_visible[i] != 0) continue;
    doubtful_.push_back(entries[i]);
    doubtful_positions_.push_back(i);
  }
  positions = Rows::First(entries.size());
  if (doubtful_.empty()) return OkStatus();

  visible_.assign(all_visible, all_visible + entries.size());
  for (size_t done = 0; done < doubtful_.size();) {
    ASSIGN_OR_RETURN(const HeapReader::Fetched fetched,
                     reader_.Fetch(std::span(doubtful_).subspan(done)));
    const uint16_t* origins = doubtful_positions_.data() + done;
    for (const uint32_t source : reader_.sources().first(fetched.rows))
      visible_[origins[source]] = 1;
    for (const uint32_t dead : reader_.dead_entries()) dead_positions_.push_back(origins[dead]);
    done += fetched.consumed;
  }
  positions_.clear();
  for (size_t i = 0; i < entries.size(); ++i) {
    if (visible_[i] != 0) positions_.push_back(i);
  }
  positions = Rows(positions_.data(), positions_.size());
  return OkStatus();
}

}  // namespace tenon

#ifndef TENON_CORE_ENGINE_CURSOR_H_
#define TENON_CORE_ENGINE_CURSOR_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "core/catalog/relation.h"
#include "core/engine/query_runner.h"
#include "core/heap/row_id.h"
#include "core/runtime/row_buffer.h"
#include "core/sql/parse/ast_utility.h"
#include "core/txn/transaction.h"

namespace tenon {

// A result that is read bit by bit. The operators only run forward, and as far as they must; a
// cursor that scrolls keeps the rows that they gave, on disk past work_mem.
class Cursor final : public RowSink {
 public:
  // An empty cursor, to be filled as a sink.
  explicit Cursor(SessionContext& session) : session_(session) {}
  ~Cursor() override;

  // Starts `runner`, whose parameters are set, under a snapshot that it keeps.
  static StatusOr<std::unique_ptr<Cursor>> Open(SessionContext& session,
                                                std::shared_ptr<QueryRunner> runner, bool scrolls);

  Status Start(ResultEncoder& encoder) override;
  Status Add(const Batch& batch) override { return rows_->Append(batch); }

  bool has_shape() const { return rows_.has_value(); }
  bool scrolls() const { return scrolls_; }
  const ResultShape& shape() const { return shape_; }
  // Null once every row has been read from it.
  const CompiledQuery* running_query() const { return runner_ ? &runner_->query() : nullptr; }

  // Moves as FETCH does, and returns how many rows it passed. Without a sink, that is MOVE.
  StatusOr<uint64_t> Fetch(ast::Fetch::Direction direction, int64_t count, RowSink* sink);

  // The table and id of the row of `table` that it is on: for WHERE CURRENT OF.
  StatusOr<std::pair<Oid, RowId>> CurrentRow(std::string_view name, const Table& table);

  // Reads all the rest, so that the cursor no longer needs its transaction.
  Status Detach() { return ReadAhead(UINT64_MAX); }

 private:
  uint64_t known_rows() const { return discarded_ + rows_->size(); }
  bool is_on_row() const { return position_ >= 1 && position_ <= known_rows(); }

  // Until that many rows are known, or all.
  Status ReadAhead(uint64_t wanted);
  StatusOr<uint64_t> Forward(uint64_t count, RowSink* sink);
  StatusOr<uint64_t> Backward(uint64_t count, RowSink* sink);
  StatusOr<uint64_t> Absolute(int64_t row, RowSink* sink);
  StatusOr<uint64_t> Current(RowSink* sink);
  Status Send(uint64_t first, uint64_t count, RowSink* sink);

  SessionContext& session_;
  std::shared_ptr<QueryRunner> runner_;
  HeldSnapshot snapshot_;
  bool scrolls_ = false;
  std::vector<Oid> position_tables_;
  ResultShape shape_;
  ResultEncoder encoder_{session_, shape_};
  std::optional<RowBuffer> rows_;
  std::optional<RowBuffer::Reader> reader_;
  uint64_t discarded_ = 0;  // Rows before the first of `rows_`.
  uint64_t position_ = 0;   // From 1. 0 is before the first row, and one more than all is after.
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_CURSOR_H_

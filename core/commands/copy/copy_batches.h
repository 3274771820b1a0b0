#ifndef TENON_CORE_COMMANDS_COPY_COPY_BATCHES_H_
#define TENON_CORE_COMMANDS_COPY_COPY_BATCHES_H_

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/catalog/relation.h"
#include "core/commands/copy/copy_reader.h"
#include "core/runtime/function_call.h"

namespace tenon {

// Turns COPY input into batches of typed values.
class CopyBatches {
 public:
  // `table` and `options` must outlive it. `columns` are the positions that the input holds.
  static StatusOr<std::unique_ptr<CopyBatches>> Open(SessionContext& session, const Table& table,
                                                     const std::vector<int>& columns,
                                                     const CopyOptions& options, CopySource source);

  // A batch has a vector for each of the columns, and then for each a bool that asks for its
  // default instead. False at the end. An error comes only after the rows before it.
  StatusOr<bool> Next(Batch& batch);

  uint64_t skipped_rows() const { return skipped_rows_; }

 private:
  struct Input {
    const Column& column;
    VectorCall convert;
    bool force_not_null;
    bool force_null;
    VectorBuffer text{kVariableWidth};
    VectorBuffer wants_default{1};
  };

  CopyBatches(SessionContext& session, const Table& table, size_t column_count,
              const CopyOptions& options, CopySource source);

  Status ReadHeader();
  Status ReadRows();
  Status StoreFields(uint32_t row);
  Status Convert(Input& input);
  Rows RowsWithValues(const Input& input, uint32_t first_row);
  // Takes a row whose value is bad out of the batch: for good, or with all after it.
  void Reject(const Input& input, uint32_t row, const Status& error);
  Status AtLine(Status error, uint64_t line, std::string_view more = {}) const;

  SessionContext& session_;
  const Table& table_;
  const CopyOptions& options_;
  CopyReader reader_;
  std::deque<Input> inputs_;
  std::vector<const Vector*> vectors_;

  Arena memory_;
  std::vector<CopyField> fields_;
  std::vector<uint16_t> rows_;
  std::vector<uint16_t> chosen_rows_;
  uint64_t first_line_ = 0;  // Of row 0.
  uint64_t skipped_rows_ = 0;
  const Column* first_missing_ = nullptr;  // In the last row, if that is short.
  bool at_end_ = false;
  Status next_error_;
};

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_COPY_COPY_BATCHES_H_

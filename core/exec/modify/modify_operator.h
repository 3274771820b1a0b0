#ifndef TENON_CORE_EXEC_MODIFY_MODIFY_OPERATOR_H_
#define TENON_CORE_EXEC_MODIFY_MODIFY_OPERATOR_H_

#include <memory>
#include <vector>

#include "core/exec/modify/recheck.h"
#include "core/exec/operator.h"
#include "core/runtime/row_buffer.h"

namespace tenon {

// What INSERT, UPDATE and DELETE share: it computes the assignments for a batch of input, has the
// rows changed, and then reads back what RETURNING needs.
class ModifyOperator : public Operator {
 public:
  Status Open() override;
  Status Next(uint32_t budget, Batch& out) override;
  void Close() override;

  // Once, before Open.
  virtual Status Build();

 protected:
  struct Version {
    FamilyMember* table = nullptr;  // Null if there is none.
    RowId id = kNoRow;
  };

  ModifyOperator(OperatorBuilder& builder, const ModifyNode& node);

  // Changes `rows` of `input_batch()`, whose assignments have `values`. It ends with all index
  // entries made.
  virtual Status Apply(Columns values, Rows rows) = 0;
  // Counts a changed row. `rechecked` says that `old_version` is newer than the input's.
  void Record(uint32_t input_row, Version old_version, Version new_version, bool rechecked = false);

  const Batch& input_batch() const { return input_batch_; }
  static ExprList ValuesOf(const std::vector<Assignment>& assignments);

  OperatorBuilder& builder_;
  SessionContext& session_;
  const ModifyNode& node_;
  TableFamily family_;

 private:
  struct Change {
    uint32_t input_row;
    bool rechecked;
    Version old_version;
    Version new_version;
  };

  Status Process(Rows rows);
  Status ReadImage(FamilyMember::Image image, const RowImage& columns, Version version,
                   size_t start);
  Status Emit(const Change& change);

  const bool counts_rows_;
  OperatorPtr input_;
  std::unique_ptr<Program> assignments_;
  int volatile_assignments_ = 0;
  uint32_t step_rows_ = kBatchRows;  // Falls if the values of so many rows are too large.
  Batch input_batch_;

  std::vector<Change> changes_;
  size_t emitted_ = 0;
  InputRow returned_input_;
  std::vector<const Vector*>
      sources_;  // The input's columns, then the old row's and the new one's.
  std::vector<size_t> source_of_output_;
  std::vector<const Vector*> output_row_;
  std::unique_ptr<RowChunk> output_;
};

std::unique_ptr<ModifyOperator> MakeInsertOperator(OperatorBuilder& builder,
                                                   const ModifyNode& node);
// For DELETE too.
std::unique_ptr<ModifyOperator> MakeUpdateOperator(OperatorBuilder& builder,
                                                   const ModifyNode& node);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_MODIFY_OPERATOR_H_

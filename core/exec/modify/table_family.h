#ifndef TENON_CORE_EXEC_MODIFY_TABLE_FAMILY_H_
#define TENON_CORE_EXEC_MODIFY_TABLE_FAMILY_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "core/exec/modify/table_writer.h"
#include "core/sql/tree/modification.h"

namespace tenon {

// One table of a TableFamily. What it needs is opened on first use.
class FamilyMember {
 public:
  // The sets of columns that an operator reads back.
  enum class Image : uint8_t { kInput, kOld, kNew };

  FamilyMember(SessionContext& session, const Table& root, Ref<Table> table);

  const Table& table() const { return *table_; }
  StatusOr<TableWriter*> writer();
  // For locking rows, which needs no indexes or constraints.
  StatusOr<HeapWriter*> locker();

  // A row of the root's columns in this table's order, with null for those that the root lacks.
  // It lasts until the next call.
  Columns FromRoot(Columns root_columns);
  // The position of a column of the root; a system column stays as it is.
  int PositionOf(int root_column) const {
    return root_column < 0 ? root_column : own_positions_[root_column];
  }

  // Constants for `columns` of the root, which must always be the same for one `image`.
  StatusOr<Columns> Read(Image image, const RowImage& columns, RowId version);
  // This table's parts of indexes of the root, which must always be the same.
  std::span<const Oid> MapIndexes(std::span<const Oid> root_indexes);

 private:
  friend class TableFamily;
  Status Open();

  SessionContext& session_;
  const Ref<Table> table_;
  const std::vector<int> own_positions_;
  uint64_t catalog_version_;
  uint64_t statement_ = 0;  // The last one that locked the table.
  std::unique_ptr<OpenTable> open_;
  std::unique_ptr<TableWriter> writer_;
  std::unique_ptr<HeapWriter> locker_;
  std::unique_ptr<PartitionFinder> finder_;
  std::array<std::unique_ptr<VersionReader>, 3> readers_;
  std::vector<const Vector*> columns_;
  std::vector<Oid> indexes_;
  std::vector<uint64_t> routes_;  // Partition << 16 | row.
  std::vector<uint16_t> routed_rows_;
};

// A table and those of its children and partitions that a statement touches, each locked and opened
// when it first does. The caller has locked the root. It serves one statement after another.
class TableFamily {
 public:
  TableFamily(SessionContext& session, Ref<Table> root, LockMode mode);

  void BeginStatement();
  // Closes members if too many are open, so pointers to them last only until this or the above.
  void BeginBatch();

  FamilyMember& root() { return root_; }
  StatusOr<FamilyMember*> Find(Oid table);

  // Gives `take` the rows, in the root's columns, of each table that is to hold some. 23514 if a
  // row has no partition.
  using Taker = absl::FunctionRef<Status(FamilyMember&, Rows)>;
  Status Route(Columns columns, Rows rows, Taker take);
  // Routes rows and inserts them. Sets `ids[r]`, and `tables[r]` unless that is null.
  Status Insert(Columns columns, Rows rows, RowId* ids, FamilyMember** tables);
  bool is_partitioned() const { return root_.table().is_partitioned(); }

 private:
  Status RouteBelow(FamilyMember& parent, Columns columns, Rows rows, Taker take);

  SessionContext& session_;
  const LockMode mode_;
  FamilyMember root_;
  std::unique_ptr<RowChecker> root_bounds_;
  uint64_t statement_ = 1;
  absl::flat_hash_map<Oid, std::unique_ptr<FamilyMember>> members_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_TABLE_FAMILY_H_

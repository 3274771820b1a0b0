#ifndef TENON_CORE_EXEC_QUERY_GROUP_TABLE_H_
#define TENON_CORE_EXEC_QUERY_GROUP_TABLE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/exec/query/accumulator.h"
#include "core/exec/query/key_table.h"
#include "core/exec/query/spill.h"
#include "core/runtime/key_encoder.h"
#include "core/runtime/sorter.h"

namespace tenon {

// The groups of an AggregateNode in memory, for one thread.
class GroupTable {
 public:
  // The expressions whose values `Add` takes: the keys, then what the aggregates read.
  static ExprList InputsOf(const AggregateNode& node);

  static StatusOr<std::unique_ptr<GroupTable>> Open(SessionContext& session,
                                                    const AggregateNode& node);
  GroupTable(SessionContext& session, const AggregateNode& node, KeyHasher hasher);

  // Without keys, one group remains.
  void Clear();

  // With `overflow` no group is added: rows that would need one go there.
  Status Add(const Batch& batch, SpilledRows* overflow);

  bool can_merge() const;
  // The groups may then point into `other`'s memory.
  Status MergeFrom(const GroupTable& other);

  // After the last row: runs the aggregates that waited for theirs in order.
  Status Complete();
  // Groups `first` and on, as their keys and then the results. They last until the next call.
  Status Read(uint32_t first, uint32_t count, Batch& out);

  uint32_t size() const { return static_cast<uint32_t>(groups_.size()); }
  size_t memory_bytes() const;

 private:
  // For DISTINCT and ORDER BY: the arguments, sorted by group and then by their keys.
  struct SortedInput {
    SortedInput(SessionContext& session, KeyEncoder keys, const AggregateCall& aggregate);
    KeyEncoder encoder;
    Sorter sorter;
    RowChunk rows;
  };
  // One piece of each group, which several results may share.
  struct State {
    const AggregateCall* aggregate;
    size_t offset;
    size_t first_input;
    size_t result;  // The one whose accumulator updates it.
    std::unique_ptr<SortedInput> sorted;
  };
  struct Result {
    Accumulator accumulator;
    size_t offset;
    VectorBuffer values;
  };

  Status AddAggregate(const AggregateCall& aggregate, size_t& next_input);
  void InsertGroups(Columns keys, Rows rows);
  void AddGroups(uint32_t count);
  const Vector& PointersTo(const State& state, Rows rows);
  Status Defer(State& state, Columns inputs, Rows rows);
  Status Replay(State& state);

  SessionContext& session_;
  const AggregateNode& node_;
  KeyHasher hasher_;
  KeyTable keys_;
  std::unique_ptr<ColumnStore> key_values_;  // Only if `keys_` holds key bytes for some.
  Arena memory_;
  std::vector<char*> groups_;
  size_t group_bytes_ = 0;
  std::vector<State> states_;
  std::deque<Result> results_;

  uint32_t numbers_[kBatchRows];
  uint16_t found_[kBatchRows];
  uint16_t chosen_[kBatchRows];
  VectorBuffer pointers_{sizeof(void*)};
  std::string key_;
  std::string payload_;
  std::vector<const Vector*> columns_;
  ColumnStore::Window window_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_GROUP_TABLE_H_

#ifndef TENON_CORE_EXEC_QUERY_GROUP_TABLE_H_
#define TENON_CORE_EXEC_QUERY_GROUP_TABLE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/exec/query/accumulator.h"
#include "core/exec/query/distinct_filter.h"
#include "core/exec/query/key_table.h"
#include "core/exec/query/short_key_cache.h"
#include "core/exec/query/spill.h"
#include "core/runtime/key_encoder.h"
#include "core/runtime/sorter.h"

namespace tenon {

// The groups of an AggregateNode in memory, for one thread.
class GroupTable {
 public:
  using GroupsByPart = std::vector<std::vector<uint32_t>>;

  // The expressions whose values `Add` takes: the keys, then what the aggregates read.
  static ExprList InputsOf(const AggregateNode& node);

  static StatusOr<std::unique_ptr<GroupTable>> Open(SessionContext& session,
                                                    const AggregateNode& node);
  GroupTable(SessionContext& session, const AggregateNode& node, KeyHasher hasher);

  // Without keys, one group remains.
  void Clear();

  // With `overflow` no group is added: rows that would need one go there.
  Status Add(const Batch& batch, SpilledRows* overflow);

  bool can_merge() const { return can_merge_; }
  // Adds all of another table's groups, or those with these numbers.
  Status MergeFrom(const GroupTable& other);
  Status MergeFrom(const GroupTable& other, std::span<const uint32_t> groups);
  // The groups' numbers, by the part that their rows would have on disk.
  GroupsByPart Divide();

  // After the last row: runs the aggregates that waited for theirs in order.
  Status Complete();
  // Groups `first` and on, as their keys and then the results. They last until the next call.
  Status Read(uint32_t first, uint32_t count, Batch& out);

  uint32_t size() const { return size_; }
  size_t memory_bytes() const;

 private:
  // For DISTINCT and ORDER BY: the arguments, sorted by group and then by their keys.
  struct SortedInput {
    SortedInput(SessionContext& session, KeyEncoder keys, const AggregateCall& aggregate);
    KeyEncoder encoder;
    Sorter sorter;
    RowChunk rows;
    // If their order does not matter, distinct arguments that fit in this are not sorted.
    std::unique_ptr<DistinctFilter> filter;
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

  static constexpr uint32_t kBlockGroups = 64;
  // With no more groups than this, each is given its rows of a batch at once.
  static constexpr uint32_t kFewGroups = 8;

  char* Group(uint32_t number) const {
    return blocks_[number / kBlockGroups] + number % kBlockGroups * group_bytes_;
  }
  const ColumnStore& key_values() const {
    return key_values_ != nullptr ? *key_values_ : keys_.keys();
  }

  Status AddAggregate(const AggregateCall& aggregate, size_t& next_input);
  void InsertGroups(Columns keys, Rows rows);
  void InsertFewGroups(Columns keys, Rows rows);
  void AddGroups(uint32_t count);
  void FindGroups(Rows rows);
  const Vector& PointersTo(const State& state, Rows rows);
  Status UpdateGroupByGroup(const Batch& batch);
  Status Update(State& state, const Batch& batch, char* only_group);
  Status Defer(State& state, Columns inputs, Rows rows);
  Status Replay(State& state);

  SessionContext& session_;
  const AggregateNode& node_;
  KeyHasher hasher_;
  KeyTable keys_;
  std::unique_ptr<ColumnStore> key_values_;  // Only if `keys_` holds key bytes for some.
  std::unique_ptr<ShortKeyCache> short_keys_;
  Arena memory_;
  std::vector<char*> blocks_;
  uint32_t size_ = 0;
  bool can_merge_ = true;
  size_t sorted_count_ = 0;  // Of states.
  size_t group_bytes_ = 0;
  std::vector<State> states_;
  std::deque<Result> results_;

  uint32_t numbers_[kBatchRows];
  char* row_groups_[kBatchRows];
  std::vector<uint16_t> rows_by_group_;
  uint16_t found_[kBatchRows];
  uint16_t chosen_[kBatchRows];
  VectorBuffer pointers_{sizeof(void*)};
  std::string key_;
  std::string payload_;
  std::vector<const Vector*> columns_;
  std::deque<VectorBuffer> merged_keys_;
  ColumnStore::Window window_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_GROUP_TABLE_H_

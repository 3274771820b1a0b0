#include "core/exec/query/group_table.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "core/exec/query/scope.h"
#include "core/exec/query/sorted_rows.h"

namespace tenon {
namespace {

ExprList KeysOf(const AggregateNode& node) {
  ExprList keys;
  for (const AggregateNode::Key& key : node.keys) keys.push_back(key.expr);
  return keys;
}

bool IsSorted(const AggregateCall& aggregate) {
  return aggregate.distinct || !aggregate.order.empty();
}

bool SharesState(const AggregateCall& a, const AggregateCall& b) {
  const Function& x = *a.call->function;
  const Function& y = *b.call->function;
  const auto same = [](const ExprPtr& p, const ExprPtr& q) {
    return p == nullptr || q == nullptr ? p == q : SameExpr(*p, *q) && !p->Has(Expr::kIsVolatile);
  };
  return x.aggregate.update == y.aggregate.update && x.data == y.data && x.flags == y.flags &&
         x.aggregate.group_bytes == y.aggregate.group_bytes &&
         x.aggregate.state.prepare == nullptr && !IsSorted(a) && !IsSorted(b) &&
         same(a.filter, b.filter) &&
         std::equal(a.call->args.begin(), a.call->args.end(), b.call->args.begin(),
                    b.call->args.end(), same);
}

}  // namespace

ExprList GroupTable::InputsOf(const AggregateNode& node) {
  ExprList inputs = KeysOf(node);
  for (const AggregateCall& aggregate : node.aggregates)
    inputs = Concatenated(std::move(inputs), tenon::InputsOf(aggregate));
  return inputs;
}

GroupTable::SortedInput::SortedInput(SessionContext& session, KeyEncoder keys,
                                     const AggregateCall& aggregate)
    : encoder(std::move(keys)), sorter(session, 0), rows(WidthsOf(aggregate.call->args)) {}

GroupTable::GroupTable(SessionContext& session, const AggregateNode& node, KeyHasher hasher)
    : session_(session), node_(node), hasher_(std::move(hasher)), keys_(hasher_.widths()) {
  for (size_t i = 0; i < node.keys.size() && key_values_ == nullptr; ++i) {
    if (!hasher_.keeps_value(i))
      key_values_ = std::make_unique<ColumnStore>(WidthsOf(KeysOf(node)));
  }
}

StatusOr<std::unique_ptr<GroupTable>> GroupTable::Open(SessionContext& session,
                                                       const AggregateNode& node) {
  ASSIGN_OR_RETURN(KeyHasher hasher, KeyHasher::Open(session, TypesOf(KeysOf(node))));
  auto table = std::make_unique<GroupTable>(session, node, std::move(hasher));
  size_t next_input = node.keys.size();
  for (const AggregateCall& aggregate : node.aggregates)
    RETURN_IF_ERROR(table->AddAggregate(aggregate, next_input));
  return table;
}

Status GroupTable::AddAggregate(const AggregateCall& aggregate, size_t& next_input) {
  ASSIGN_OR_RETURN(Accumulator accumulator, Accumulator::Open(session_, *aggregate.call, memory_));
  auto state = std::find_if(states_.begin(), states_.end(), [&](const State& other) {
    return SharesState(*other.aggregate, aggregate);
  });
  if (state == states_.end()) {
    state = states_.insert(state, {&aggregate, group_bytes_, next_input, results_.size()});
    group_bytes_ += accumulator.group_bytes();
  }
  if (IsSorted(aggregate)) {
    std::vector<SortKey> keys = aggregate.order;
    for (size_t i = 0; aggregate.distinct && i < aggregate.call->args.size(); ++i)
      keys.push_back({aggregate.call->args[i]});
    ASSIGN_OR_RETURN(KeyEncoder encoder, OpenKeyEncoder(session_, keys));
    state->sorted = std::make_unique<SortedInput>(session_, std::move(encoder), aggregate);
    ++sorted_count_;
    // What can be merged from several threads takes its rows in any order.
    if (aggregate.order.empty() && accumulator.can_merge()) {
      ASSIGN_OR_RETURN(state->sorted->filter,
                       DistinctFilter::Open(session_, aggregate.call->args, !node_.keys.empty()));
    }
  }
  can_merge_ = can_merge_ && !IsSorted(aggregate) && accumulator.can_merge();
  next_input += tenon::InputsOf(aggregate).size();
  results_.push_back(
      {std::move(accumulator), state->offset,
       VectorBuffer(aggregate.result.type.width, node_.keys.empty() ? 1 : kBatchRows)});
  return OkStatus();
}

void GroupTable::Clear() {
  memory_.Reset();
  blocks_.clear();
  size_ = 0;
  for (State& state : states_) {
    if (state.sorted == nullptr) continue;
    state.sorted->sorter.Reset(session_.work_mem_bytes() / 2 / sorted_count_);
    if (state.sorted->filter != nullptr) state.sorted->filter->Clear();
  }
  if (node_.keys.empty()) return AddGroups(1);
  if (blocks_.capacity() > kBatchRows) blocks_.shrink_to_fit();
  keys_.Clear();
  short_keys_.reset();
  if (key_values_ != nullptr) key_values_->Clear();
}

size_t GroupTable::memory_bytes() const {
  size_t bytes = keys_.memory_bytes() + memory_.used_bytes() + blocks_.capacity() * sizeof(char*) +
                 (key_values_ == nullptr ? 0 : key_values_->memory_bytes());
  for (const State& state : states_) {
    if (state.sorted != nullptr && state.sorted->filter != nullptr)
      bytes += state.sorted->filter->memory_bytes();
  }
  return bytes;
}

void GroupTable::AddGroups(uint32_t count) {
  const size_t block_bytes = (node_.keys.empty() ? 1 : kBlockGroups) * group_bytes_;
  size_ += count;
  while (blocks_.size() * kBlockGroups < size_)
    blocks_.push_back(AllocateGroups(memory_, block_bytes));
}

// For keys that the hasher has normalised.
void GroupTable::InsertGroups(Columns keys, Rows rows) {
  hasher_.Hash(rows);
  const Rows added = keys_.Insert(hasher_, rows, numbers_);
  if (key_values_ != nullptr) key_values_->Append(keys, added);
  AddGroups(added.count);
}

void GroupTable::InsertFewGroups(Columns keys, Rows rows) {
  if (short_keys_ == nullptr) short_keys_ = std::make_unique<ShortKeyCache>(hasher_.widths());
  const Rows unknown = short_keys_->Find(hasher_.keys(), rows, numbers_);
  InsertGroups(keys, unknown);
  short_keys_->Remember(unknown, numbers_);
}

void GroupTable::FindGroups(Rows rows) {
  for (const uint32_t row : rows)
    __builtin_prefetch(row_groups_[row] = Group(numbers_[row]), /*rw=*/1, /*locality=*/2);
}

// After FindGroups.
const Vector& GroupTable::PointersTo(const State& state, Rows rows) {
  char** const pointers = Values<char*>(pointers_);
  const size_t offset = state.offset;
  for (const uint32_t row : rows) pointers[row] = row_groups_[row] + offset;
  return pointers_;
}

Status GroupTable::Add(const Batch& batch, SpilledRows* overflow) {
  Rows rows = batch.rows;
  if (node_.keys.empty()) {
    for (State& state : states_) RETURN_IF_ERROR(Update(state, batch, Group(0)));
    return OkStatus();
  }
  RETURN_IF_ERROR(hasher_.Normalize(batch.columns, rows));
  if (overflow == nullptr && size_ > 0 && size_ <= ShortKeyCache::kMostKeys &&
      rows.count >= kBatchRows / 4 && ShortKeyCache::Suits(hasher_.widths())) {
    InsertFewGroups(batch.columns, rows);
  } else if (overflow == nullptr) {
    InsertGroups(batch.columns, rows);
  } else {
    hasher_.Hash(rows);
    keys_.Find(hasher_, rows, numbers_);
    const auto is_absent = [&](uint32_t row) { return numbers_[row] == KeyTable::kAbsent; };
    RETURN_IF_ERROR(overflow->Add(hasher_, {batch.columns, ChooseRows(rows, chosen_, is_absent)}));
    rows = ChooseRows(rows, found_, std::not_fn(is_absent));
  }
  if (size_ <= kFewGroups && rows.count >= kBatchRows / 4 && sorted_count_ == 0)
    return UpdateGroupByGroup({batch.columns, rows});
  FindGroups(rows);
  for (State& state : states_) RETURN_IF_ERROR(Update(state, {batch.columns, rows}, nullptr));
  return OkStatus();
}

// An aggregate can keep one group in registers, which is several times quicker than in memory.
Status GroupTable::UpdateGroupByGroup(const Batch& batch) {
  rows_by_group_.resize(size_t{kFewGroups} * kBatchRows);
  const auto first_of = [&](size_t group) { return rows_by_group_.data() + group * kBatchRows; };
  uint16_t* ends[kFewGroups];
  for (uint32_t group = 0; group < size_; ++group) ends[group] = first_of(group);
  for (const uint16_t row : batch.rows) *ends[numbers_[row]]++ = row;
  for (State& state : states_) {
    for (uint32_t group = 0; group < size_; ++group) {
      const Rows rows(first_of(group), static_cast<uint32_t>(ends[group] - first_of(group)));
      RETURN_IF_ERROR(Update(state, {batch.columns, rows}, Group(group)));
    }
  }
  return OkStatus();
}

// All the rows are of `only_group`; or, if that is null, of those that FindGroups has found.
Status GroupTable::Update(State& state, const Batch& batch, char* only_group) {
  const AggregateCall& aggregate = *state.aggregate;
  const Columns inputs = batch.columns.subspan(state.first_input);
  const size_t arg_count = aggregate.call->args.size();
  Rows rows = aggregate.filter == nullptr
                  ? batch.rows
                  : RowsWhere(*inputs[arg_count + aggregate.order.size()], batch.rows, chosen_);
  if (state.sorted != nullptr) {
    DistinctFilter* const filter = state.sorted->filter.get();
    if (filter == nullptr) return Defer(state, inputs, rows);
    if (memory_bytes() > HashMemoryBytes(session_) / 10 * 9) filter->StopGrowing();
    ASSIGN_OR_RETURN(rows, filter->Unseen(inputs.first(arg_count), numbers_, rows));
    if (!filter->is_growing()) return Defer(state, inputs, rows);
  }
  Accumulator& accumulator = results_[state.result].accumulator;
  return only_group != nullptr ? accumulator.Update(inputs.data(), rows, only_group + state.offset)
                               : accumulator.Update(inputs.data(), rows, PointersTo(state, rows));
}

Status GroupTable::Defer(State& state, Columns inputs, Rows rows) {
  SortedInput& sorted = *state.sorted;
  const Columns args = inputs.first(state.aggregate->call->args.size());
  const Columns order = inputs.subspan(args.size(), state.aggregate->order.size());
  columns_.assign(order.begin(), order.end());
  columns_.insert(columns_.end(), args.begin(), args.end());
  RETURN_IF_ERROR(sorted.encoder.Encode(columns_, rows));
  for (const uint32_t row : rows) {
    const uint32_t number = node_.keys.empty() ? 0 : __builtin_bswap32(numbers_[row]);
    key_.assign(reinterpret_cast<const char*>(&number), sizeof number)
        .append(sorted.encoder.key(row));
    payload_.clear();
    SerializeRow(args, row, payload_);
    RETURN_IF_ERROR(sorted.sorter.Add(key_, payload_));
  }
  return OkStatus();
}

Status GroupTable::Replay(State& state) {
  Sorter& sorter = state.sorted->sorter;
  RowChunk& rows = state.sorted->rows;
  RETURN_IF_ERROR(sorter.Finish());
  key_.clear();
  for (bool more = true; more;) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    for (rows.Clear(); rows.room() > 0;) {
      ASSIGN_OR_RETURN(more, sorter.Next());
      if (!more) break;
      if (state.aggregate->distinct && sorter.key() == key_) continue;
      if (state.aggregate->distinct) key_ = sorter.key();
      numbers_[rows.size()] = __builtin_bswap32(Load<uint32_t>(sorter.key().data()));
      AppendSorted(sorter, rows);
    }
    const Batch batch = rows.batch();
    FindGroups(batch.rows);
    RETURN_IF_ERROR(results_[state.result].accumulator.Update(batch.columns.data(), batch.rows,
                                                              PointersTo(state, batch.rows)));
    RETURN_IF_ERROR(CheckQueryMemory(session_, memory_bytes()));
  }
  sorter.Reset(0);
  return OkStatus();
}

Status GroupTable::Complete() {
  for (State& state : states_) {
    if (state.sorted != nullptr) RETURN_IF_ERROR(Replay(state));
  }
  return OkStatus();
}

Status GroupTable::MergeFrom(const GroupTable& other) {
  std::vector<uint32_t> all(other.size());
  std::iota(all.begin(), all.end(), 0);
  return MergeFrom(other, all);
}

Status GroupTable::MergeFrom(const GroupTable& other, std::span<const uint32_t> groups) {
  while (merged_keys_.size() < node_.keys.size())
    merged_keys_.emplace_back(key_values().column(merged_keys_.size()).width);
  void* from[kBatchRows];
  for (Rows rows; !groups.empty(); groups = groups.subspan(rows.count)) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    rows = Rows::First(static_cast<uint32_t>(std::min<size_t>(kBatchRows, groups.size())));
    for (const uint32_t row : rows) __builtin_prefetch(other.Group(groups[row]), 0, 2);
    columns_.clear();
    for (VectorBuffer& key : merged_keys_) {
      GatherRows(other.key_values().column(columns_.size()), groups.data(), rows, key);
      columns_.push_back(&key);
    }
    numbers_[0] = 0;
    if (!node_.keys.empty()) {
      RETURN_IF_ERROR(hasher_.Normalize(columns_, rows));
      InsertGroups(columns_, rows);
    }
    FindGroups(rows);
    for (const State& state : states_) {
      for (const uint32_t row : rows) from[row] = other.Group(groups[row]) + state.offset;
      RETURN_IF_ERROR(results_[state.result].accumulator.Merge(
          Values<void*>(PointersTo(state, rows)), from, rows.count));
    }
  }
  return OkStatus();
}

GroupTable::GroupsByPart GroupTable::Divide() {
  GroupsByPart parts(SpilledRows::kParts);
  for (uint32_t first = 0; first < size_; first += kBatchRows) {
    const Batch batch = window_.Over(keys_.keys(), first, std::min(kBatchRows, size_ - first));
    hasher_.SetNormalKeys(batch.columns);
    hasher_.Hash(batch.rows);
    for (const uint32_t row : batch.rows)
      parts[SpilledRows::PartOf(hasher_.hash(row), 0)].push_back(first + row);
  }
  return parts;
}

Status GroupTable::Read(uint32_t first, uint32_t count, Batch& out) {
  const Columns keys = window_.Over(key_values(), first, count).columns;
  columns_.assign(keys.begin(), keys.end());
  void** const pointers = Values<void*>(pointers_);
  for (Result& result : results_) {
    for (uint32_t i = 0; i < count; ++i) pointers[i] = Group(first + i) + result.offset;
    RETURN_IF_ERROR(result.accumulator.Finish(pointers, count, result.values));
    columns_.push_back(&result.values);
  }
  out = {columns_, Rows::First(count)};
  return OkStatus();
}

}  // namespace tenon

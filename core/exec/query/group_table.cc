#include "core/exec/query/group_table.h"

#include <algorithm>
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
  if (node.keys.empty()) pointers_.row_mask = 0;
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
  }
  next_input += tenon::InputsOf(aggregate).size();
  results_.push_back(
      {std::move(accumulator), state->offset,
       VectorBuffer(aggregate.result.type.width, node_.keys.empty() ? 1 : kBatchRows)});
  return OkStatus();
}

void GroupTable::Clear() {
  memory_.Reset();
  groups_.clear();
  for (State& state : states_) {
    if (state.sorted != nullptr) state.sorted->sorter.Reset(session_.work_mem_bytes());
  }
  if (node_.keys.empty()) return AddGroups(1);
  if (groups_.capacity() > 2 * kBatchRows) groups_.shrink_to_fit();
  keys_.Clear();
  if (key_values_ != nullptr) key_values_->Clear();
}

size_t GroupTable::memory_bytes() const {
  return keys_.memory_bytes() + memory_.used_bytes() + groups_.capacity() * sizeof(char*) +
         (key_values_ == nullptr ? 0 : key_values_->memory_bytes());
}

void GroupTable::AddGroups(uint32_t count) {
  if (count == 0) return;
  char* memory = AllocateGroups(memory_, count * group_bytes_);
  for (uint32_t i = 0; i < count; ++i) groups_.push_back(memory + i * group_bytes_);
}

void GroupTable::InsertGroups(Columns keys, Rows rows) {
  const Rows added = keys_.Insert(hasher_, rows, numbers_);
  if (key_values_ != nullptr) key_values_->Append(keys, added);
  AddGroups(added.count);
}

const Vector& GroupTable::PointersTo(const State& state, Rows rows) {
  char** const pointers = Values<char*>(pointers_);
  char* const* const groups = groups_.data();
  const size_t offset = state.offset;
  if (node_.keys.empty()) {
    pointers[0] = groups[0] + offset;
  } else {
    for (const uint32_t row : rows) pointers[row] = groups[numbers_[row]] + offset;
  }
  return pointers_;
}

Status GroupTable::Add(const Batch& batch, SpilledRows* overflow) {
  Rows rows = batch.rows;
  if (!node_.keys.empty()) RETURN_IF_ERROR(hasher_.Prepare(batch.columns, rows));
  if (overflow != nullptr) {
    keys_.Find(hasher_, rows, numbers_);
    uint32_t found = 0;
    uint32_t absent = 0;
    for (const uint16_t row : rows)
      (numbers_[row] == KeyTable::kAbsent ? chosen_[absent++] : found_[found++]) = row;
    RETURN_IF_ERROR(overflow->Add(hasher_, {batch.columns, {chosen_, absent}}));
    rows = {found_, found};
  } else if (!node_.keys.empty()) {
    InsertGroups(batch.columns, rows);
  }

  for (State& state : states_) {
    const AggregateCall& aggregate = *state.aggregate;
    const Columns inputs = batch.columns.subspan(state.first_input);
    const size_t filter = aggregate.call->args.size() + aggregate.order.size();
    const Rows chosen =
        aggregate.filter == nullptr ? rows : RowsWhere(*inputs[filter], rows, chosen_);
    RETURN_IF_ERROR(state.sorted != nullptr
                        ? Defer(state, inputs, chosen)
                        : results_[state.result].accumulator.Update(inputs.data(), chosen,
                                                                    PointersTo(state, chosen)));
  }
  return OkStatus();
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

bool GroupTable::can_merge() const {
  return std::all_of(states_.begin(), states_.end(), [&](const State& state) {
    return state.sorted == nullptr && results_[state.result].accumulator.can_merge();
  });
}

Status GroupTable::MergeFrom(const GroupTable& other) {
  const ColumnStore& keys = other.key_values_ != nullptr ? *other.key_values_ : other.keys_.keys();
  void* from[kBatchRows];
  for (uint32_t first = 0; first < other.size(); first += kBatchRows) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    const Batch batch = window_.Over(keys, first, std::min(kBatchRows, other.size() - first));
    if (!node_.keys.empty()) {
      RETURN_IF_ERROR(hasher_.Prepare(batch.columns, batch.rows));
      InsertGroups(batch.columns, batch.rows);
    }
    for (const State& state : states_) {
      for (const uint32_t row : batch.rows) from[row] = other.groups_[first + row] + state.offset;
      RETURN_IF_ERROR(results_[state.result].accumulator.Merge(
          Values<void*>(PointersTo(state, batch.rows)), from, batch.rows.count));
    }
  }
  return OkStatus();
}

Status GroupTable::Read(uint32_t first, uint32_t count, Batch& out) {
  const Columns keys =
      window_.Over(key_values_ != nullptr ? *key_values_ : keys_.keys(), first, count).columns;
  columns_.assign(keys.begin(), keys.end());
  void** const pointers = Values<void*>(pointers_);
  for (Result& result : results_) {
    for (uint32_t i = 0; i < count; ++i) pointers[i] = groups_[first + i] + result.offset;
    RETURN_IF_ERROR(result.accumulator.Finish(pointers, count, result.values));
    columns_.push_back(&result.values);
  }
  out = {columns_, Rows::First(count)};
  return OkStatus();
}

}  // namespace tenon

#include "core/exec/children/child_walk.h"

#include <algorithm>

#include "core/catalog/catalog_view.h"
#include "core/runtime/session_context.h"
#include "core/txn/lock.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// What is kept of so many children stays in the processor's caches.
constexpr size_t kCachedChildren = 256;
constexpr size_t kFirstRowsBytes = 512;

void PrefetchBytes(const void* start, size_t size) {
  const auto* bytes = static_cast<const char*>(start);
  for (size_t offset = 0; offset < size; offset += 64) __builtin_prefetch(bytes + offset);
  if (bytes != nullptr) __builtin_prefetch(bytes + size - 1);
}

}  // namespace

ChildWalk::ChildWalk(OperatorBuilder& builder, const ChildrenScanNode& node)
    : builder_(builder), session_(builder.session()), node_(node), keys_(session_) {}

Status ChildWalk::Start() {
  if (root_ == nullptr) {
    ASSIGN_OR_RETURN(root_, node_.children->ChooserFor(session_, node_, node_.table));
  }
  pending_.clear();
  peeked_.clear();
  PushChosen(*root_);
  return OkStatus();
}

StatusOr<Child*> ChildWalk::Next() {
  if (peeked_.empty()) return VisitNext();
  StatusOr<Child*> child = std::move(peeked_.front());
  peeked_.pop_front();
  return child;
}

StatusOr<Child*> ChildWalk::Peek(size_t skipped) {
  while (peeked_.size() <= skipped) peeked_.push_back(VisitNext());
  return peeked_[skipped];
}

StatusOr<Child*> ChildWalk::VisitNext() {
  while (!pending_.empty()) {
    const Oid oid = pending_.back();
    pending_.pop_back();
    Child* child = nullptr;
    RETURN_IF_ERROR(Visit(oid, child));
    if (children_.size() > kCachedChildren) PrefetchComing();
    if (child->open != nullptr) return child;
    if (child->chooser != nullptr) PushChosen(*child->chooser);
  }
  return nullptr;
}

// Reaching a table's rows takes a chain of cache misses. So this follows one link each of several
// tables that are still to come.
void ChildWalk::PrefetchComing() const {
  const auto coming = [&](size_t distance) -> const Child* {
    if (distance > pending_.size()) return nullptr;
    const auto found = children_.find(pending_.end()[-static_cast<ptrdiff_t>(distance)]);
    return found == children_.end() ? nullptr : found->second.get();
  };
  const auto coming_table = [&](size_t distance) {
    const Child* child = coming(distance);
    return child == nullptr ? nullptr : child->open.get();
  };
  if (pending_.size() >= 15) children_.prefetch(pending_.end()[-15]);
  if (const Child* child = coming(13)) PrefetchBytes(child, sizeof *child);
  if (const Child* child = coming(11); child != nullptr && child->open != nullptr) {
    PrefetchBytes(child->open.get(), sizeof(OpenTable));
    PrefetchBytes(child->stored_columns.data(), 1);
  }
  if (const OpenTable* table = coming_table(9)) {
    PrefetchBytes(table->heap.get(), 1);
    PrefetchBytes(table->counters.get(), sizeof(SessionCounters::Entry));
    if (table->layout.size() != 0) PrefetchBytes(&table->layout[0], 2 * sizeof(RowLayout::Column));
  }
  if (const OpenTable* table = coming_table(7)) PrefetchBytes(table->heap->rows().data.get(), 128);
  if (const OpenTable* table = coming_table(5)) table->heap->rows().data->PrefetchFirstLink();
  if (const OpenTable* table = coming_table(3)) {
    if (const char* page = table->heap->rows().data->Peek(0)) {
      PrefetchBytes(page, 64);
      PrefetchBytes(page + kPageSize - kFirstRowsBytes, kFirstRowsBytes);
    }
  }
}

// The statement has locked only the root, so a child may have changed until its own lock is held.
Status ChildWalk::Visit(Oid oid, Child*& child) {
  RETURN_IF_ERROR(session_.CheckInterrupt());
  RETURN_IF_ERROR(session_.transaction().Lock(LockTag::Relation(oid), LockMode::kAccessShare));
  CatalogView& catalog = session_.catalog();
  catalog.Refresh();
  std::unique_ptr<Child>& known = children_[oid];
  if (known == nullptr || known->catalog_version != catalog.version()) [[unlikely]] {
    auto loaded = std::make_unique<Child>();
    RETURN_IF_ERROR(Load(oid, *loaded));
    known = std::move(loaded);
  }
  child = known.get();
  return OkStatus();
}

Status ChildWalk::Load(Oid oid, Child& child) {
  child.oid = oid;
  child.catalog_version = session_.catalog().version();
  child.table = session_.catalog().Find<Table>(oid);
  if (child.table == nullptr || !HasColumnsOf(node_, *child.table)) return OkStatus();
  if (child.table->is_partitioned()) {
    ASSIGN_OR_RETURN(child.chooser, node_.children->ChooserFor(session_, node_, child.table));
    return OkStatus();
  }
  ASSIGN_OR_RETURN(child.open, OpenTable::Open(session_, child.table));
  for (const TableScanNode::Source& source : SourcesIn(node_, *child.table)) {
    if (source.column >= 0) child.stored_columns.push_back(static_cast<uint16_t>(source.column));
  }
  return OkStatus();
}

// A value that cannot be computed rules nothing out: the condition fails if a row reaches it.
void ChildWalk::PushChosen(const ChildChooser& chooser) {
  const auto start = static_cast<ptrdiff_t>(pending_.size());
  chooser.Choose(
      [&](const ExprPtr& value, bool elements, std::vector<std::string>& keys) {
        return AppendKeys(value, elements, keys).ok();
      },
      keys_, pending_);
  std::reverse(pending_.begin() + start, pending_.end());
}

Status ChildWalk::AppendKeys(const ExprPtr& value, bool elements, std::vector<std::string>& keys) {
  if (value->kind == ExprKind::kConstant) {
    return keys_.Append(value->type, Constant(value->type.width, value->value), elements, keys);
  }
  if (value->kind == ExprKind::kParameter) {
    ASSIGN_OR_RETURN(const Vector* parameter, builder_.Parameter(value->index));
    return keys_.Append(value->type, *parameter, elements, keys);
  }
  std::unique_ptr<Program>& program = programs_[value];
  if (program == nullptr) {
    ASSIGN_OR_RETURN(program, builder_.Compile({}, {}, {&value, 1}, 1));
  }
  Batch result;
  RETURN_IF_ERROR(program->Run({{}, Rows::First(1)}, result));
  return keys_.Append(value->type, *result.columns[0], elements, keys);
}

}  // namespace tenon

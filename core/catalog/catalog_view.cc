// A view's look-ups of objects.
#include "core/catalog/catalog_view.h"

#include "core/catalog/catalog.h"
#include "core/catalog/catalog_reads.h"
#include "core/catalog/catalog_state.h"
#include "core/catalog/sequence_store.h"
#include "core/txn/transaction.h"

namespace tenon {

LockTag LockTagOf(const CatalogObject& object) {
  return object.As<Relation>() ? LockTag::Relation(object.oid) : LockTag::Object(object.oid);
}

CatalogView::CatalogView(Catalog& catalog, Transaction& transaction, Oid database)
    : catalog_(catalog),
      transaction_(transaction),
      database_(database),
      committed_version_(catalog.committed_version_),
      sequences_(std::make_unique<SessionSequences>(*this)),
      state_(std::make_unique<CatalogState>()) {
  CatchUp();
}

CatalogView::~CatalogView() {
  // The transaction's hooks point here.
  if (has_changes()) transaction_.Abort();
  if (holds_database_)
    transaction_.UnlockSession(LockTag::Object(database_), LockMode::kAccessShare);
}

CatalogView::Recorder::Recorder(const CatalogView& view, CatalogReads& reads)
    : view_(view), reads_(reads) {
  absl::MutexLock lock(&view_.mu_);
  view_.recorders_.push_back(&reads_);
}

CatalogView::Recorder::~Recorder() {
  absl::MutexLock lock(&view_.mu_);
  std::erase(view_.recorders_, &reads_);
}

bool CatalogView::Confirms(const CatalogReads& reads) const {
  absl::ReaderMutexLock lock(&mu_);
  return reads.HoldIn(*state_, version());
}

const Registry& CatalogView::registry() const { return catalog_.registry(); }

Ref<CatalogObject> CatalogView::FindObject(Oid oid) const {
  absl::ReaderMutexLock lock(&mu_);
  Ref<CatalogObject> object = state_->Find(oid);
  for (CatalogReads* reads : recorders_) reads->NoteObject(oid, object);
  return object;
}

Ref<CatalogObject> CatalogView::FindByName(const std::string& name_key) const {
  absl::ReaderMutexLock lock(&mu_);
  Ref<CatalogObject> object = state_->FindByName(name_key);
  for (CatalogReads* reads : recorders_) reads->NoteName(name_key, object);
  return object;
}

StatusOr<Ref<CatalogObject>> CatalogView::Lock(Oid oid, LockMode mode) {
  const Ref<CatalogObject> object = FindObject(oid);
  if (!object) return nullptr;
  RETURN_IF_ERROR(transaction_.Lock(LockTagOf(*object), mode));
  Refresh();
  return FindObject(oid);
}

std::vector<Ref<CatalogObject>> CatalogView::ListObjects(ObjectKind kind) const {
  std::vector<Ref<CatalogObject>> objects;
  absl::ReaderMutexLock lock(&mu_);
  state_->List(kNoOid, kind, objects);
  if (database_ != kNoOid) state_->List(database_, kind, objects);
  for (CatalogReads* reads : recorders_) reads->NoteEverything(version());
  return objects;
}

std::vector<Ref<CatalogObject>> CatalogView::Linked(Oid oid, Link link) const {
  absl::ReaderMutexLock lock(&mu_);
  std::vector<Ref<CatalogObject>> objects = state_->Linked(oid, link, SIZE_MAX);
  for (CatalogReads* reads : recorders_) reads->NoteLinked(oid, link, objects);
  return objects;
}

bool CatalogView::HasLinked(Oid oid, Link link) const {
  absl::ReaderMutexLock lock(&mu_);
  const bool has_any = !state_->Linked(oid, link, 1).empty();
  for (CatalogReads* reads : recorders_) reads->NoteHasLinked(oid, link, has_any);
  return has_any;
}

bool CatalogView::HasConstraintName(Oid schema, std::string_view name) const {
  absl::ReaderMutexLock lock(&mu_);
  for (CatalogReads* reads : recorders_) reads->NoteEverything(version());
  return state_->HasConstraintName(schema, name);
}

std::vector<Ref<Table>> CatalogView::WithDescendants(Oid table) const {
  std::vector<Ref<Table>> tables;
  if (Ref<Table> root = Find<Table>(table)) tables.push_back(std::move(root));
  absl::flat_hash_set<Oid> listed;
  for (size_t i = 0; i < tables.size(); ++i) {
    for (Ref<Table>& child : ChildrenOf(tables[i]->oid)) {
      if (child->parents.size() == 1 || listed.insert(child->oid).second) {
        tables.push_back(std::move(child));
      }
    }
  }
  return tables;
}

Ref<PartitionMap> CatalogView::PartitionsOf(Oid table) const {
  absl::ReaderMutexLock lock(&mu_);
  Ref<PartitionMap> map = state_->Partitions(table);
  for (CatalogReads* reads : recorders_) reads->NotePartitions(table, map);
  return map ? map : std::make_shared<const PartitionMap>();
}

std::vector<ReferencingKey> CatalogView::KeysReferencing(const Table& table) const {
  std::vector<ReferencingKey> keys;
  Ref<Table> ancestor;
  for (const Table* target = &table; target != nullptr; target = ancestor.get()) {
    for (const Ref<Table>& holder : AllAs<Table>(Linked(target->oid, Link::kReferences))) {
      for (const Constraint& constraint : holder->constraints) {
        if (constraint.references.table == target->oid && constraint.parent == kNoOid) {
          keys.push_back({holder, &constraint});
        }
      }
    }
    ancestor = target->is_partition() ? Find<Table>(target->parents.front()) : nullptr;
  }
  return keys;
}

Ref<Statistics> CatalogView::StatisticsOf(Oid relation) const {
  const std::vector<Ref<CatalogObject>> found = Linked(relation, Link::kStatisticsOf);
  return found.empty() ? nullptr : RefAs<Statistics>(found.front());
}

}  // namespace tenon

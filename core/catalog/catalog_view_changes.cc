// How a view's own changes are made, undone and committed, and how it takes in those of others.
#include <algorithm>

#include "absl/hash/hash.h"
#include "core/catalog/catalog.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/catalog/registry.h"
#include "core/catalog/sequence_store.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

LockTag NameLock(const std::string& name_key) {
  return LockTag::Name(absl::Hash<std::string>()(name_key));
}

Status NameTaken(const CatalogObject& object, NameSet set) {
  const auto error = [&](const char* sqlstate, std::string_view kind) {
    return SqlError(sqlstate, kind, " ", Quoted(object.name), " already exists");
  };
  switch (set) {
    case NameSet::kDatabase:
      return error(sqlstate::kDuplicateDatabase, "database");
    case NameSet::kSchema:
      return error(sqlstate::kDuplicateSchema, "schema");
    case NameSet::kRelation:
      return error(sqlstate::kDuplicateTable, "relation");
    case NameSet::kType:
      return error(sqlstate::kDuplicateObject, "type");
    default:
      return error(sqlstate::kDuplicateObject, KindName(object.kind));
  }
}

uint64_t FileOf(const Ref<CatalogObject>& object) {
  return object && object->As<Relation>() ? object->As<Relation>()->file : 0;
}

}  // namespace

void CatalogView::CatchUp() {
  absl::MutexLock lock(&mu_);
  std::shared_ptr<CatalogCommit> taken_in;
  {
    absl::ReaderMutexLock shared(&catalog_.mu_);
    base_version_ = catalog_.committed_version_;
    if (!base_) {
      *state_ = catalog_.committed_;
      version_ = base_version_;
      return;
    }
    taken_in = std::exchange(base_, catalog_.last_commit_);
  }
  // Locks keep those commits and this view's changes to different objects and names.
  for (const CatalogCommit* commit = taken_in.get(); commit != base_.get();) {
    commit = commit->next.get();
    for (const auto& [oid, object] : commit->versions) state_->Set(oid, object);
  }
  version_ = catalog_.NewVersion();
}

Oid CatalogView::NewOid() {
  const Oid oid = catalog_.next_oid_++;
  if (oid >= kFirstPluginTypeOid) Panic("the catalog has run out of object identifiers");
  return oid;
}

void CatalogView::Apply(const Ref<CatalogObject>& from, const Ref<CatalogObject>& to) {
  const CatalogObject& object = to ? *to : *from;
  if (object.As<Schema>() && object.temporary && (!from || !to)) {
    if (to && to->name == Cat("pg_temp_", transaction_.session_number())) temp_schema_ = to->oid;
    if (!to && temp_schema_ == from->oid) temp_schema_ = kNoOid;
  }
  absl::MutexLock lock(&mu_);
  state_->Set(object.oid, to);
  version_ = catalog_.NewVersion();
}

Status CatalogView::Record(Change change) {
  RETURN_IF_ERROR(transaction_.interrupt().Check());
  if (changes_.empty()) {
    {
      absl::MutexLock lock(&mu_);
      absl::ReaderMutexLock shared(&catalog_.mu_);
      *state_ = catalog_.committed_;
      base_ = catalog_.last_commit_;
      base_version_ = catalog_.committed_version_;
    }
    transaction_.BeforeCommit([this] { return WriteChanges(); });
    transaction_.OnCommit([this] { Publish(); });
  }
  transaction_.OnAbort([this] { UndoLastChange(); });
  if (!change.before) created_.insert(change.after->oid);
  Apply(change.before, change.after);
  changes_.push_back(std::move(change));
  return OkStatus();
}

void CatalogView::UndoLastChange() {
  const Change change = std::move(changes_.back());
  changes_.pop_back();
  Apply(change.after, change.before);
  if (!change.before) created_.erase(change.after->oid);
  if (change.after && change.after->As<Sequence>() &&
      FileOf(change.after) != FileOf(change.before)) {
    catalog_.sequences().Forget(static_cast<FileId>(FileOf(change.after)));
  }
  if (changes_.empty()) {
    base_.reset();
    CatchUp();
  }
}

Status CatalogView::WriteChanges() {
  // A heap's users hold a snapshot.
  const HeldSnapshot snapshot = transaction_.HoldLatest();
  written_rows_.clear();
  absl::flat_hash_set<Oid> written;
  absl::flat_hash_set<uint64_t> settled_files = {0};
  for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
    const Oid oid = (change->after ? change->after : change->before)->oid;
    if (!written.insert(oid).second) continue;
    ASSIGN_OR_RETURN(const uint64_t row, catalog_.Write(transaction_, oid, change->after.get()));
    written_rows_.emplace_back(oid, row);
    settled_files.insert(FileOf(change->after));
  }
  for (const Change& change : changes_) {
    const auto file = static_cast<FileId>(FileOf(change.before));
    if (!settled_files.insert(file).second) continue;
    transaction_.DropFileAtCommit(file);
    if (change.before->As<Sequence>()) {
      transaction_.OnCommit([this, file] { catalog_.sequences().Forget(file); });
    }
  }
  return OkStatus();
}

void CatalogView::Publish() {
  auto commit = std::make_shared<CatalogCommit>();
  for (const Change& change : changes_) {
    commit->versions.emplace_back((change.after ? change.after : change.before)->oid, change.after);
  }
  absl::MutexLock lock(&mu_);
  absl::MutexLock shared(&catalog_.mu_);
  for (const CatalogCommit* other = base_->next.get(); other; other = other->next.get()) {
    for (const auto& [oid, object] : other->versions) state_->Set(oid, object);
  }
  for (const auto& [oid, row] : written_rows_) {
    if (state_->Find(oid)) {
      catalog_.rows_[oid] = row;
    } else {
      catalog_.rows_.erase(oid);
    }
  }
  catalog_.committed_ = *state_;
  catalog_.last_commit_->next = commit;
  catalog_.last_commit_ = std::move(commit);
  version_ = base_version_ = catalog_.NewVersion();
  catalog_.committed_version_.store(base_version_, std::memory_order_release);
  base_.reset();
  changes_ = {};
  created_.clear();
  types_.clear();  // The new labels of enums are now committed.
  written_rows_ = {};
}

// Writers of one object may hold table locks that do not conflict, so they queue here as well.
Status CatalogView::LockForWrite(const Ref<CatalogObject>& current) {
  if (created_.contains(current->oid)) return OkStatus();
  RETURN_IF_ERROR(transaction_.Lock(LockTag::Name(current->oid), LockMode::kExclusive));
  Refresh();
  if (FindObject(current->oid) == current) return OkStatus();
  return SqlError(sqlstate::kSerializationFailure, KindName(current->kind), " ",
                  Quoted(current->name), " was changed concurrently");
}

Status CatalogView::ClaimNames(const CatalogObject& object, const CatalogObject* before) {
  if (before && before->name == object.name && before->schema == object.schema) return OkStatus();
  for (const std::string& key : NameKeysOf(object)) {
    RETURN_IF_ERROR(transaction_.Lock(NameLock(key), LockMode::kExclusive));
    Refresh();
    if (FindByName(key)) return NameTaken(object, static_cast<NameSet>(key.front()));
  }
  return OkStatus();
}

Status CatalogView::LockNeededObjects(const CatalogObject& object, const CatalogObject* before) {
  absl::flat_hash_set<Oid> settled = {kFirstSuperuser, object.oid};
  for (const Oid alias : AliasesOf(object)) settled.insert(alias);
  if (before != nullptr) {
    for (const Dependency& old : DependenciesOf(*before)) settled.insert(old.needs.oid);
  }
  for (const Dependency& dependency : DependenciesOf(object)) {
    const Oid oid = dependency.needs.oid;
    if (oid >= kFirstPluginTypeOid || created_.contains(oid) || !settled.insert(oid).second)
      continue;
    ASSIGN_OR_RETURN(const Ref<CatalogObject> needed, Lock(oid, LockMode::kAccessShare));
    if (!needed && !registry().FindType(oid)) {
      return SqlError(sqlstate::kUndefinedObject, KindName(object.kind), " ", Quoted(object.name),
                      " needs an object that was dropped concurrently");
    }
  }
  return OkStatus();
}

Status CatalogView::PutObject(Ref<CatalogObject> object) {
  Ref<CatalogObject> before = FindObject(object->oid);
  if (before) RETURN_IF_ERROR(LockForWrite(before));
  RETURN_IF_ERROR(ClaimNames(*object, before.get()));
  RETURN_IF_ERROR(LockNeededObjects(*object, before.get()));
  return Record({std::move(before), std::move(object)});
}

Status CatalogView::Remove(Oid oid) {
  Ref<CatalogObject> before = FindObject(oid);
  if (!before) return OkStatus();
  RETURN_IF_ERROR(LockForWrite(before));
  return Record({std::move(before), nullptr});
}

Status CatalogView::RemoveWithContents(Oid oid) {
  RETURN_IF_ERROR(Lock(oid, LockMode::kAccessExclusive).status());
  for (const Link link : {Link::kInDatabase, Link::kInSchema, Link::kStatisticsOf}) {
    for (const Ref<CatalogObject>& inner : Linked(oid, link)) {
      RETURN_IF_ERROR(RemoveWithContents(inner->oid));
    }
  }
  return Remove(oid);
}

StatusOr<Oid> CatalogView::EnsureTempSchema() {
  if (temp_schema_ != kNoOid) return temp_schema();
  const Ref<SqlDatabase> database = Find<SqlDatabase>(database_);
  if ((PrivilegesOn(*this, role_, *database) & kTemporaryPrivilege) == 0) {
    return SqlError(sqlstate::kInsufficientPrivilege,
                    "permission denied to create temporary tables in database ",
                    Quoted(database->name));
  }
  Schema schema;
  schema.oid = NewOid();
  schema.database = database_;
  schema.name = Cat("pg_temp_", transaction_.session_number());
  schema.owner = kFirstSuperuser;
  schema.temporary = true;
  // An earlier session of this number may have failed to clean up.
  if (const Ref<Schema> leftover = FindSchema(schema.name)) {
    RETURN_IF_ERROR(RemoveWithContents(leftover->oid));
  }
  RETURN_IF_ERROR(Put(schema));
  return schema.oid;
}

}  // namespace tenon

#include "core/catalog/catalog.h"

#include "core/catalog/encoding.h"
#include "core/catalog/sequence_store.h"
#include "core/heap/heap_reader.h"
#include "core/heap/heap_writer.h"
#include "core/heap/store.h"
#include "core/heap/vacuum.h"

namespace tenon {
namespace {

constexpr int64_t kDeadRowsWorthAVacuum = 200;
// Anonymous record types are never freed, and clients choose their shapes.
constexpr size_t kMaxRecordTypeBytes = 128 << 20;

// A row is one value: an encoded object.
const RowLayout& ObjectRowLayout() {
  static const RowLayout* const layout = new RowLayout(std::vector<HeapColumn>(1));
  return *layout;
}

Schema MakeSchemaForAll(Oid oid, std::string name, Oid owner) {
  Schema schema;
  schema.oid = oid;
  schema.name = std::move(name);
  schema.owner = owner;
  schema.has_grants = true;
  schema.grants = {{owner, owner, kUsagePrivilege | kCreatePrivilege},
                   {kPublicRole, owner, kUsagePrivilege}};
  return schema;
}

}  // namespace

CatalogCommit::~CatalogCommit() {
  // A loop, as the list may be too long for destructors to recurse along it.
  std::shared_ptr<CatalogCommit> later = std::move(next);
  while (later && later.use_count() == 1) later = std::move(later->next);
}

Schema MakePublicSchema(Oid oid, const SqlDatabase& database) {
  Schema schema = MakeSchemaForAll(oid, "public", database.owner);
  schema.database = database.oid;
  schema.comment = "standard public schema";
  return schema;
}

Catalog::Catalog(DataStore& store, const Registry& registry)
    : store_(store),
      registry_(registry),
      sequences_(std::make_unique<SequenceStore>(store.storage())),
      last_commit_(std::make_shared<CatalogCommit>()) {}

Catalog::~Catalog() = default;

StatusOr<std::unique_ptr<Catalog>> Catalog::Open(DataStore& store, const Registry& registry) {
  std::unique_ptr<Catalog> catalog(new Catalog(store, registry));
  ASSIGN_OR_RETURN(catalog->heap_, store.OpenHeap(DataStore::kRootHeap));
  Interrupt interrupt;
  Transaction transaction(store.transactions(), interrupt);
  for (const auto step : {&Catalog::Load, &Catalog::Bootstrap, &Catalog::DropLeftovers}) {
    transaction.Begin();
    transaction.BeginStatement();
    RETURN_IF_ERROR((*catalog.*step)(transaction));
    if (transaction.active()) RETURN_IF_ERROR(transaction.Commit());
  }
  return catalog;
}

Status Catalog::Close() { return sequences_->SaveExactPositions(); }

Status Catalog::Load(Transaction& transaction) {
  absl::MutexLock lock(&mu_);
  for (const auto& [oid, name] : {std::pair(kPgCatalogSchema, "pg_catalog"),
                                  std::pair(kInformationSchema, "information_schema")}) {
    committed_.Set(oid, std::make_shared<Schema>(MakeSchemaForAll(oid, name, kFirstSuperuser)));
  }
  const uint8_t widths[] = {kVariableWidth};
  const uint16_t columns[] = {0};
  HeapReader reader(widths);
  reader.Bind(*heap_, ObjectRowLayout(), columns, transaction.snapshot());
  reader.StartScan();
  Oid last_oid = kFirstUserOid - 1;
  for (;;) {
    ASSIGN_OR_RETURN(const uint32_t count, reader.Next());
    if (count == 0) break;
    for (uint32_t row = 0; row < count; ++row) {
      ASSIGN_OR_RETURN(const Ref<CatalogObject> object, DecodeObject(RawAt(reader.column(0), row)));
      committed_.Set(object->oid, object);
      rows_[object->oid] = ValueAt<uint64_t>(reader.row_ids(), row);
      last_oid = std::max(last_oid, object->oid);
      for (const Oid alias : AliasesOf(*object)) last_oid = std::max(last_oid, alias);
    }
  }
  next_oid_ = last_oid + 1;
  return OkStatus();
}

Status Catalog::Bootstrap(Transaction& transaction) {
  CatalogView view(*this, transaction);
  if (view.FindObject(kFirstSuperuser)) return OkStatus();
  Role role;
  role.oid = kFirstSuperuser;
  role.name = "postgres";
  role.superuser = role.can_login = role.can_create_databases = role.can_create_roles = true;
  RETURN_IF_ERROR(view.Put(role));
  SqlDatabase database;
  database.oid = kFirstDatabase;
  database.name = "postgres";
  database.owner = role.oid;
  RETURN_IF_ERROR(view.Put(database));
  RETURN_IF_ERROR(view.Put(MakePublicSchema(kFirstPublicSchema, database)));
  return transaction.Commit();
}

Status Catalog::DropLeftovers(Transaction& transaction) {
  CatalogView view(*this, transaction);
  for (const Ref<SqlDatabase>& database : view.List<SqlDatabase>()) {
    for (const Ref<CatalogObject>& schema : view.Linked(database->oid, Link::kInDatabase)) {
      if (schema->temporary) RETURN_IF_ERROR(view.RemoveWithContents(schema->oid));
    }
  }
  return transaction.Commit();
}

StatusOr<std::unique_ptr<CatalogView>> Catalog::Connect(Transaction& transaction,
                                                        std::string_view database) {
  CatalogView outside(*this, transaction);
  for (;;) {
    const Ref<SqlDatabase> found = outside.FindDatabase(database);
    if (!found) {
      return SqlError(sqlstate::kInvalidCatalogName, "database ", Quoted(database),
                      " does not exist");
    }
    if (!found->allows_connections) {
      return SqlError(sqlstate::kObjectNotInPrerequisiteState, "database ", Quoted(database),
                      " is not currently accepting connections");
    }
    RETURN_IF_ERROR(
        transaction.Lock(LockTagOf(*found), LockMode::kAccessShare, LockScope::kSession));
    auto view = std::make_unique<CatalogView>(*this, transaction, found->oid);
    view->holds_database_ = true;
    if (view->FindObject(found->oid) == found) return view;
    outside.Refresh();
  }
}

StatusOr<uint64_t> Catalog::Write(Transaction& transaction, Oid oid, const CatalogObject* object) {
  HeapWriter writer(transaction, *heap_, ObjectRowLayout());
  std::optional<RowId> old_row;
  {
    absl::MutexLock lock(&mu_);
    if (const auto stored = rows_.find(oid); stored != rows_.end()) old_row = stored->second;
  }
  if (old_row) {
    ASSIGN_OR_RETURN(const RowOutcome outcome, writer.Delete(*old_row));
    if (outcome.kind != RowOutcome::kDone) {
      return SqlError(sqlstate::kSerializationFailure, "catalog object ", oid,
                      " was changed concurrently");
    }
    ++dead_rows_;
  }
  if (object == nullptr) return 0;
  const Constant value(kVariableWidth, Value::FromRaw(EncodeObject(*object)));
  const Vector* const columns[] = {&value};
  RowId row = kNoRow;
  RETURN_IF_ERROR(writer.Insert(columns, Rows::First(1), &row));
  return row;
}

Status Catalog::Vacuum(Transaction& transaction, bool force) {
  if (!force && dead_rows_ < kDeadRowsWorthAVacuum) return OkStatus();
  if (!transaction.TryLock(LockTag::Object(kNoOid), LockMode::kExclusive)) return OkStatus();
  dead_rows_ = 0;
  VacuumOptions options;
  options.poll = [&] { return transaction.interrupt().Check(); };
  ASSIGN_OR_RETURN(const VacuumResult result, VacuumHeap(transaction, *heap_, options));
  dead_rows_ += result.unremovable_rows;
  return OkStatus();
}

Ref<Type> MakeArrayType(const Type& element) {
  return std::make_shared<const Type>(Type{.oid = element.array_type,
                                           .schema = element.schema,
                                           .name = Cat('_', element.name),
                                           .kind = TypeKind::kArray,
                                           .category = 'A',
                                           .flags = element.flags & TENON_TYPE_COLLATABLE,
                                           .element = element.ref()});
}

StatusOr<Ref<Type>> Catalog::InternRecordType(std::span<const Field> fields) {
  std::string shape;
  for (const Field& field : fields) {
    Append(shape, field.name, '\0', field.type.oid, field.dropped ? '-' : ' ', field.type.typmod,
           ' ', int{field.type.width}, '\0');
  }
  absl::MutexLock lock(&records_mu_);
  if (const auto known = records_by_shape_.find(shape); known != records_by_shape_.end()) {
    return known->second;
  }
  if (record_bytes_ > kMaxRecordTypeBytes) {
    return SqlError(sqlstate::kProgramLimitExceeded,
                    "too many different anonymous record types since the server started");
  }
  record_bytes_ += 2 * (shape.size() + sizeof(Type)) + fields.size_bytes();
  const auto oid = static_cast<Oid>(kFirstTransientTypeOid + record_types_.size());
  const auto type = std::make_shared<const Type>(Type{.oid = oid,
                                                      .name = "record",
                                                      .kind = TypeKind::kRecord,
                                                      .category = 'P',
                                                      .array_type = oid + 1,
                                                      .fields = {fields.begin(), fields.end()}});
  record_types_.insert(record_types_.end(), {type, MakeArrayType(*type)});
  records_by_shape_.emplace(std::move(shape), type);
  return type;
}

Ref<Type> Catalog::FindRecordType(Oid oid) const {
  absl::ReaderMutexLock lock(&records_mu_);
  const size_t position = oid - kFirstTransientTypeOid;
  return position < record_types_.size() ? record_types_[position] : nullptr;
}

}  // namespace tenon

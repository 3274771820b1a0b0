#include "core/exec/modify/table_family.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"

namespace tenon {
namespace {

// Each takes some tens of kilobytes.
constexpr size_t kMaxOpenMembers = 2048;

}  // namespace

FamilyMember::FamilyMember(SessionContext& session, const Table& root, Ref<Table> table)
    : session_(session),
      table_(std::move(table)),
      own_positions_(MapColumnsByName(root, *table_)),
      catalog_version_(session.catalog().version()),
      columns_(table_->columns.size()) {}

Status FamilyMember::Open() {
  if (open_ == nullptr) {
    ASSIGN_OR_RETURN(open_, OpenTable::Open(session_, table_));
  }
  return OkStatus();
}

StatusOr<TableWriter*> FamilyMember::writer() {
  if (writer_ == nullptr) [[unlikely]] {
    RETURN_IF_ERROR(Open());
    ASSIGN_OR_RETURN(writer_, TableWriter::Open(session_, *open_));
  }
  return writer_.get();
}

StatusOr<HeapWriter*> FamilyMember::locker() {
  if (locker_ == nullptr) [[unlikely]] {
    RETURN_IF_ERROR(Open());
    locker_ = std::make_unique<HeapWriter>(session_.transaction(), *open_->heap, open_->layout);
  }
  return locker_.get();
}

Columns FamilyMember::FromRoot(Columns root_columns) {
  for (size_t i = 0; i < root_columns.size(); ++i) {
    if (own_positions_[i] != kNoColumn) columns_[own_positions_[i]] = root_columns[i];
  }
  return columns_;
}

StatusOr<Columns> FamilyMember::Read(Image image, const RowImage& columns, RowId version) {
  std::unique_ptr<VersionReader>& reader = readers_[static_cast<size_t>(image)];
  if (reader == nullptr) {
    RETURN_IF_ERROR(Open());
    std::vector<int> positions;
    for (const TableScanNode::Source& source : columns)
      positions.push_back(PositionOf(source.column));
    reader = std::make_unique<VersionReader>(*open_, std::move(positions));
  }
  RETURN_IF_ERROR(reader->Read(version));
  return reader->values();
}

std::span<const Oid> FamilyMember::MapIndexes(std::span<const Oid> root_indexes) {
  if (!indexes_.empty() || root_indexes.empty()) return indexes_;
  const CatalogView& catalog = session_.catalog();
  for (const Ref<Index>& own : catalog.IndexesOf(table_->oid)) {
    for (Ref<Index> index = own; index != nullptr; index = catalog.Find<Index>(index->parent)) {
      if (std::find(root_indexes.begin(), root_indexes.end(), index->oid) == root_indexes.end()) {
        continue;
      }
      indexes_.push_back(own->oid);
      break;
    }
  }
  return indexes_;
}

TableFamily::TableFamily(SessionContext& session, Ref<Table> root, LockMode mode)
    : session_(session), mode_(mode), root_(session, *root, root) {}

void TableFamily::BeginStatement() {
  ++statement_;
  if (root_.writer_ != nullptr) root_.writer_->Abandon();
}

void TableFamily::BeginBatch() {
  if (members_.size() > kMaxOpenMembers) members_.clear();
}

StatusOr<FamilyMember*> TableFamily::Find(Oid oid) {
  if (oid == root_.table().oid) return &root_;
  const auto found = members_.find(oid);
  FamilyMember* member = found == members_.end() ? nullptr : found->second.get();
  if (member != nullptr && member->statement_ == statement_) return member;

  // Only the root was locked when the plan was checked, so a child may have changed since.
  CatalogView& catalog = session_.catalog();
  RETURN_IF_ERROR(session_.transaction().Lock(LockTag::Relation(oid), mode_));
  catalog.Refresh();
  if (member == nullptr || member->catalog_version_ != catalog.version()) {
    Ref<Table> table = catalog.Find<Table>(oid);
    if (table == nullptr) {
      return SqlError(sqlstate::kUndefinedTable, "a child of relation ", Quoted(root_.table().name),
                      " was dropped concurrently");
    }
    member =
        (members_[oid] = std::make_unique<FamilyMember>(session_, root_.table(), std::move(table)))
            .get();
  }
  if (member->writer_ != nullptr) member->writer_->Abandon();
  member->statement_ = statement_;
  return member;
}

Status TableFamily::RouteBelow(FamilyMember& parent, Columns columns, Rows rows, Taker take) {
  if (!parent.table().is_partitioned()) return take(parent, rows);
  if (parent.finder_ == nullptr) {
    ASSIGN_OR_RETURN(parent.finder_, PartitionFinder::Open(session_, parent.table_, root_.table()));
  }
  RETURN_IF_ERROR(parent.finder_->ComputeKeys(columns, rows));
  std::vector<uint64_t>& routes = parent.routes_;
  routes.clear();
  Status unrouted;
  for (const uint16_t row : rows) {
    const Oid partition = parent.finder_->PartitionOf(row);
    if (partition == kNoOid) {
      unrouted = parent.finder_->NoPartitionError(row);
      break;
    }
    routes.push_back(uint64_t{partition} << 16 | row);
  }
  if (!std::is_sorted(routes.begin(), routes.end())) std::sort(routes.begin(), routes.end());
  for (size_t next = 0; next < routes.size();) {
    const auto partition = static_cast<Oid>(routes[next] >> 16);
    std::vector<uint16_t>& group = parent.routed_rows_;
    group.clear();
    for (; next < routes.size() && routes[next] >> 16 == partition; ++next) {
      group.push_back(static_cast<uint16_t>(routes[next]));
    }
    ASSIGN_OR_RETURN(FamilyMember* const child, Find(partition));
    RETURN_IF_ERROR(RouteBelow(*child, columns, Rows(group.data(), group.size()), take));
  }
  return unrouted;
}

Status TableFamily::Route(Columns columns, Rows rows, Taker take) {
  if (is_partitioned() && root_.table().is_partition()) {
    if (root_bounds_ == nullptr) {
      ASSIGN_OR_RETURN(root_bounds_, RowChecker::Open(session_, root_.table_));
    }
    RETURN_IF_ERROR(root_bounds_->Complete(columns, rows));
    ASSIGN_OR_RETURN(const int stray, root_bounds_->FindRowOutOfBounds(rows));
    if (stray >= 0) return root_bounds_->OutOfBoundsError(stray);
  }
  return RouteBelow(root_, columns, rows, take);
}

Status TableFamily::Insert(Columns columns, Rows rows, RowId* ids, FamilyMember** tables) {
  return Route(columns, rows, [&](FamilyMember& member, Rows share) -> Status {
    ASSIGN_OR_RETURN(TableWriter* const writer, member.writer());
    if (tables != nullptr) {
      for (const uint16_t row : share) tables[row] = &member;
    }
    return writer->Insert(member.FromRoot(columns), share, is_partitioned(), ids);
  });
}

}  // namespace tenon

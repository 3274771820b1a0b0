// Enums and composite types.
#include "absl/container/flat_hash_set.h"
#include "core/commands/column_definition.h"
#include "core/commands/statements.h"
#include "core/commands/stored_expressions.h"

namespace tenon {
namespace {

// Ranks never change, so neighbours start far apart. At least 20 labels can be added between two,
// and about 90 that all name the same neighbour.
constexpr int64_t kRankStep = int64_t{1} << 40;
constexpr size_t kMaxLabels = 100000;

Status CheckLabel(const std::string& label, size_t count) {
  if (count > kMaxLabels) {
    return SqlError(sqlstate::kProgramLimitExceeded, "an enum can have at most ", kMaxLabels,
                    " labels");
  }
  if (label.size() <= kMaxNameBytes) return OkStatus();
  return SqlError(sqlstate::kInvalidName, "invalid enum label ", Quoted(label))
      .Detail("Labels must be ", kMaxNameBytes, " bytes or less.");
}

Status LabelExists(const std::string& label) {
  return SqlError(sqlstate::kDuplicateObject, "enum label ", Quoted(label), " already exists");
}

StatusOr<size_t> FindLabel(const Enum& type, const std::string& label) {
  for (size_t i = 0; i < type.members.size(); ++i) {
    if (type.members[i].label == label) return i;
  }
  return SqlError(sqlstate::kInvalidParameterValue, Quoted(label),
                  " is not an existing enum label");
}

// For a new member that is to come at `position`. Labels are often added one after another, each
// before or after the same neighbour, so it takes only a small part of the gap, on the far side.
StatusOr<int64_t> ChooseRank(const Enum& type, size_t position, bool before_neighbor) {
  constexpr int64_t kShareOfGap = 4;
  if (type.members.empty()) return 0;
  if (position == 0) return type.members.front().rank - kRankStep;
  if (position == type.members.size()) return type.members.back().rank + kRankStep;
  const int64_t low = type.members[position - 1].rank;
  const int64_t high = type.members[position].rank;
  if (high - low < 2) {
    return SqlError(sqlstate::kProgramLimitExceeded, "there is no room for another label between ",
                    Quoted(type.members[position - 1].label), " and ",
                    Quoted(type.members[position].label));
  }
  const int64_t step = std::max<int64_t>(1, (high - low) / kShareOfGap);
  return before_neighbor ? low + step : high - step;
}

}  // namespace

Status CreateEnum(Ddl& ddl, const ast::CreateEnum& statement) {
  Enum type;
  RETURN_IF_ERROR(Place(ddl, type, statement.name));
  type.array_type = ddl.catalog.NewOid();
  absl::flat_hash_set<std::string> labels;
  for (const std::string& label : statement.labels) {
    RETURN_IF_ERROR(CheckLabel(label, statement.labels.size()));
    if (!labels.insert(label).second) return LabelExists(label);
    type.members.push_back(
        {ddl.catalog.NewOid(), label, static_cast<int64_t>(labels.size()) * kRankStep});
  }
  return ddl.catalog.Put(std::move(type));
}

Status AlterEnum(Ddl& ddl, const ast::AlterEnum& statement) {
  ASSIGN_OR_RETURN(const Ref<CatalogObject> object, LockOwnedType(ddl, statement.name));
  RETURN_IF_ERROR(RequireKind(*object, ObjectKind::kEnum));
  Enum type = *object->As<Enum>();
  RETURN_IF_ERROR(CheckLabel(statement.label, type.members.size() + 1));
  const bool is_taken = FindLabel(type, statement.label).ok();
  if (statement.old_label) {
    ASSIGN_OR_RETURN(const size_t position, FindLabel(type, *statement.old_label));
    if (is_taken) return LabelExists(statement.label);
    type.members[position].label = statement.label;
    ASSIGN_OR_RETURN(const std::vector<Oid> users, LockUsersOf(ddl, type));
    RETURN_IF_ERROR(RenameWithin(ddl, users, [&] { return ddl.catalog.Put(type); }));
    return CheckViewsSurviveRename(ddl, *statement.old_label);
  }
  if (is_taken) return ddl.FailUnless(statement.if_not_exists, LabelExists(statement.label));
  size_t position = type.members.size();
  if (statement.neighbor) {
    ASSIGN_OR_RETURN(position, FindLabel(type, *statement.neighbor));
    if (!statement.before_neighbor) ++position;
  }
  ASSIGN_OR_RETURN(const int64_t rank, ChooseRank(type, position, statement.before_neighbor));
  type.members.insert(type.members.begin() + static_cast<ptrdiff_t>(position),
                      {ddl.catalog.NewOid(), statement.label, rank});
  return ddl.catalog.Put(std::move(type));
}

Status CreateComposite(Ddl& ddl, const ast::CreateComposite& statement) {
  CompositeType type;
  RETURN_IF_ERROR(Place(ddl, type, statement.name));
  if (ddl.catalog.FindTypeDefinition(type.schema, type.name)) {
    return SqlError(sqlstate::kDuplicateObject, "type ", Quoted(type.name), " already exists");
  }
  AddRowType(ddl, type);
  for (const ast::ColumnDefinition& attribute : statement.attributes) {
    ASSIGN_OR_RETURN(const TypeRef attribute_type, ResolveColumnType(ddl, attribute));
    RETURN_IF_ERROR(AppendColumn(
        type,
        {.name = attribute.name, .type = attribute_type, .collation = attribute.collation.name}));
  }
  return ddl.catalog.Put(std::move(type));
}

}  // namespace tenon

#include "core/sql/bind/scope.h"

#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"

namespace tenon::binding {
namespace {

bool IsVisible(const Scope& owner, const ScopeItem& item) {
  return !item.lateral_only || owner.in_lateral;
}

Status CheckLateral(const ScopeItem& item, int offset) {
  if (!item.lateral_only || !item.lateral_forbidden) return OkStatus();
  return SqlError(sqlstate::kInvalidColumnReference,
                  "invalid reference to FROM-clause entry for table ", Quoted(item.name))
      .Detail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
      .At(offset);
}

SqlError AmbiguousColumn(std::string_view name, int offset) {
  return SqlError(sqlstate::kAmbiguousColumn, "column reference ", Quoted(name), " is ambiguous")
      .At(offset);
}

// Null if there is none.
StatusOr<const ScopeColumn*> ColumnOfItem(const ScopeItem& item, std::string_view name,
                                          int offset) {
  const ScopeColumn* found = nullptr;
  for (const ScopeColumn& column : item.columns) {
    if (column.name != name || (found != nullptr && column.position < kNoColumn)) continue;
    if (found != nullptr) return AmbiguousColumn(name, offset);
    found = &column;
  }
  return found;
}

// The item that all but the last `skipped` names of `reference` stand for.
StatusOr<const ScopeItem*> QualifyingItem(Scope& scope, const ast::ColumnRef& reference,
                                          size_t skipped) {
  const ast::NameList& names = reference.names;
  const size_t count = names.size() - skipped;
  if (count > 3) {
    return SqlError(sqlstate::kSyntaxError, "improper qualified name (too many dotted names)");
  }
  if (count == 3) {
    const Ref<SqlDatabase> database = scope.context.catalog.FindDatabase(names[0]);
    if (database == nullptr || database->oid != scope.context.catalog.database()) {
      return NotSupported("a reference to another database");
    }
  }
  ASSIGN_OR_RETURN(const ScopeItem* item, FindItem(scope, count > 1 ? names[count - 2] : "",
                                                   names[count - 1], reference.offset));
  if (item != nullptr) return item;
  return SqlError(sqlstate::kUndefinedTable, "missing FROM-clause entry for table ",
                  Quoted(names[count - 1]));
}

SqlError UndefinedColumn(std::string_view name, std::string_view shown) {
  if (name == "xmin" || name == "xmax" || name == "cmin" || name == "cmax") {
    return NotSupported(Cat("the system column ", name));
  }
  return SqlError(sqlstate::kUndefinedColumn, "column ", shown, " does not exist");
}

StatusOr<ExprPtr> BindBareName(Scope& scope, const std::string& name, int offset) {
  if (scope.domain_value != nullptr && name == "value") return scope.domain_value;
  ASSIGN_OR_RETURN(const ExprPtr column, FindColumn(scope, name, offset));
  if (column != nullptr) return column;
  ASSIGN_OR_RETURN(const ScopeItem* item, FindItem(scope, "", name, offset));
  if (item == nullptr) return UndefinedColumn(name, Quoted(name));
  return WholeRow(scope, *item, offset);
}

StatusOr<ExprPtr> RowOfColumns(Scope& scope, const ScopeItem& item, int offset) {
  Context& context = scope.context;
  const bool is_typed = item.relation != nullptr && item.relation->row_type != kNoOid;
  ExprList fields;
  std::vector<std::string> names;
  if (is_typed) {
    for (const Column& column : item.relation->columns) fields.push_back(MakeNull(column.type));
  }
  for (const ScopeColumn& column : item.columns) {
    if (!column.in_star) continue;
    (is_typed ? fields[column.position] : fields.emplace_back()) =
        UseColumn(scope, item, column, offset);
    names.push_back(column.name);
  }
  if (!is_typed) return MakeRecord(context, std::move(fields), names);
  return MakeExpr(ExprKind::kRecord, TypeRef{item.relation->row_type}, std::move(fields));
}

}  // namespace

StatusOr<ExprPtr> FindColumn(Scope& scope, std::string_view name, int offset,
                             bool this_level_only) {
  for (Scope* level = &scope; level != nullptr; level = this_level_only ? nullptr : level->parent) {
    ExprPtr found;
    for (const auto& item : level->items) {
      if (!item->columns_visible || !IsVisible(*level, *item)) continue;
      ASSIGN_OR_RETURN(const ScopeColumn* column, ColumnOfItem(*item, name, offset));
      if (column == nullptr) continue;
      if (found != nullptr) return AmbiguousColumn(name, offset);
      RETURN_IF_ERROR(CheckLateral(*item, offset));
      found = UseColumn(scope, *item, *column, offset);
    }
    if (found != nullptr) return found;
  }
  return nullptr;
}

StatusOr<const ScopeItem*> FindItem(Scope& scope, std::string_view schema, std::string_view name,
                                    int offset) {
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    const ScopeItem* found = nullptr;
    for (const auto& item : level->items) {
      if (item->name != name || !item->name_visible || !IsVisible(*level, *item) ||
          (!schema.empty() && item->schema != schema)) {
        continue;
      }
      if (found != nullptr) {
        return SqlError(sqlstate::kAmbiguousAlias, "table reference ", Quoted(name),
                        " is ambiguous")
            .At(offset);
      }
      RETURN_IF_ERROR(CheckLateral(*item, offset));
      found = item.get();
    }
    if (found != nullptr) return found;
  }
  return nullptr;
}

ExprPtr UseColumn(Scope& scope, const ScopeItem& item, const ScopeColumn& column, int offset) {
  Context& context = scope.context;
  if (item.checks_select) {
    context.UseRelation(item.relation->oid, LockMode::kAccessShare, kSelectPrivilege);
  }
  context.NeedType(column.value->type.oid);
  if (context.defined_view != nullptr) {
    // A virtual generated column is in no scan.
    if (item.relation != nullptr && column.position >= 0)
      context.UseObject({item.relation->oid, column.position});
    ForEachColumn(*column.value, [&](const Expr& each) {
      const ColumnInfo info = context.InfoOf(each.index);
      if (info.table != kNoOid && info.column >= 0) context.UseObject({info.table, info.column});
    });
  }
  return Located(column.value, offset);
}

StatusOr<ExprPtr> WholeRow(Scope& scope, const ScopeItem& item, int offset) {
  if (item.whole_row != nullptr) return item.whole_row;
  ASSIGN_OR_RETURN(const ExprPtr row, RowOfColumns(scope, item, offset));
  if (!item.may_be_padded) return row;
  if (item.presence == nullptr) {
    scope.context.needs_padding_marks = true;
    return row;
  }
  return MakeExpr(ExprKind::kCase, row->type,
                  {MakeIsNull(item.presence), MakeNull(row->type), row});
}

StatusOr<ExprPtr> BindColumnRef(Scope& scope, const ast::ColumnRef& reference) {
  const int offset = reference.offset;
  if (!reference.star && reference.names.size() == 1) {
    return BindBareName(scope, reference.names[0], offset);
  }
  ASSIGN_OR_RETURN(const ScopeItem* item, QualifyingItem(scope, reference, reference.star ? 0 : 1));
  if (reference.star) return WholeRow(scope, *item, offset);
  const std::string& name = reference.names.back();
  ASSIGN_OR_RETURN(const ScopeColumn* column, ColumnOfItem(*item, name, offset));
  if (column != nullptr) return UseColumn(scope, *item, *column, offset);
  ASSIGN_OR_RETURN(const ExprPtr row, WholeRow(scope, *item, offset));
  ASSIGN_OR_RETURN(const ExprPtr call, CallAsField(scope, name, row, offset));
  if (call != nullptr) return call;
  return UndefinedColumn(name, Cat(item->name, '.', name));
}

StatusOr<std::vector<ScopeColumn>> ExpandStar(Scope& scope, const ast::ColumnRef& star) {
  std::vector<const ScopeItem*> items;
  if (!star.names.empty()) {
    ASSIGN_OR_RETURN(items.emplace_back(), At(star.offset, QualifyingItem(scope, star, 0)));
  } else {
    for (const auto& item : scope.items) {
      if (item->columns_visible) items.push_back(item.get());
    }
  }
  if (items.empty()) {
    return SqlError(sqlstate::kSyntaxError, "SELECT * with no tables specified is not valid")
        .At(star.offset);
  }
  std::vector<ScopeColumn> columns;
  for (const ScopeItem* item : items) {
    for (const ScopeColumn& column : item->columns) {
      if (!column.in_star) continue;
      columns.push_back({column.name, UseColumn(scope, *item, column, star.offset)});
    }
  }
  return columns;
}

Status ApplyAlias(const ast::Alias& alias, ScopeItem& item) {
  if (!alias.name.empty()) {
    item.name = alias.name;
    item.schema.clear();
  }
  size_t renamed = 0;
  for (ScopeColumn& column : item.columns) {
    if (column.in_star && renamed < alias.columns.size()) column.name = alias.columns[renamed++];
  }
  if (renamed == alias.columns.size()) return OkStatus();
  return SqlError(sqlstate::kInvalidColumnReference, "table ", Quoted(item.name), " has ", renamed,
                  " columns available but ", alias.columns.size(), " columns specified");
}

Status CheckNameConflicts(const ScopeItems& present, const ScopeItems& added) {
  for (const auto& item : added) {
    if (!item->name_visible || item->name.empty()) continue;
    for (const auto& other : present) {
      const bool schemas_differ =
          !item->schema.empty() && !other->schema.empty() && item->schema != other->schema;
      if (other->name_visible && other->name == item->name && !schemas_differ) {
        return SqlError(sqlstate::kDuplicateAlias, "table name ", Quoted(item->name),
                        " specified more than once");
      }
    }
  }
  return OkStatus();
}

StatusOr<std::shared_ptr<ScopeItem>> RelationItem(Context& context, const Relation& relation,
                                                  const RowImage& image) {
  auto item = std::make_shared<ScopeItem>();
  item->name = relation.name;
  item->schema = context.catalog.SchemaName(relation.schema);
  item->relation = &relation;
  for (const TableScanNode::Source& source : image) {
    const bool is_system = source.column < 0;
    const std::string name = !is_system                      ? relation.columns[source.column].name
                             : source.column == kRowIdColumn ? "ctid"
                                                             : "tableoid";
    item->columns.push_back({name, MakeColumn(source.ref), source.column, !is_system});
  }
  size_t place = 0;
  for (size_t position = 0; position < relation.columns.size(); ++position) {
    const Column& column = relation.columns[position];
    if (column.dropped) continue;
    const bool is_present =
        place < item->columns.size() && item->columns[place].position == static_cast<int>(position);
    if (column.generated == Generated::kVirtual && !is_present) {
      Scope scope(context, nullptr);
      scope.items = {item};
      ASSIGN_OR_RETURN(ExprPtr value, BindStoredText(scope, column.default_value));
      ASSIGN_OR_RETURN(value, Coerce(context, value, column.type, CastContext::kAssignment));
      item->columns.insert(item->columns.begin() + static_cast<ptrdiff_t>(place),
                           {column.name, value, static_cast<int>(position)});
    }
    ++place;
  }
  return item;
}

RowImage NewRowImage(Scope& scope, const Relation& relation, bool system_columns) {
  RowImage image;
  const auto add = [&](int position, TypeRef type) {
    image.push_back(
        {position, scope.context.NewColumn(
                       type, {.level = scope.level, .table = relation.oid, .column = position})});
  };
  for (size_t position = 0; position < relation.columns.size(); ++position) {
    const Column& column = relation.columns[position];
    if (column.dropped || column.generated == Generated::kVirtual) continue;
    add(static_cast<int>(position), column.type);
  }
  if (system_columns) {
    add(kRowIdColumn, kTidType);
    add(kTableOidColumn, kOidType);
  }
  return image;
}

Status CheckReadsNoRow(const Scope& scope, const Expr& expr, std::string_view construct) {
  Status status;
  ForEachColumn(expr, [&](const Expr& column) {
    if (scope.context.InfoOf(column.index).level != scope.level) return;
    status = SqlError(sqlstate::kInvalidColumnReference, "argument of ", construct,
                      " must not contain variables")
                 .At(column.offset);
  });
  return status;
}

std::string_view ClauseName(Clause clause) {
  constexpr std::string_view kNames[] = {"the select list",
                                         "ORDER BY",
                                         "DISTINCT ON",
                                         "HAVING",
                                         "window definitions",
                                         "GROUP BY",
                                         "WHERE",
                                         "JOIN conditions",
                                         "FROM clause of their own query level",
                                         "functions in FROM",
                                         "FILTER",
                                         "window frames",
                                         "LIMIT",
                                         "OFFSET",
                                         "VALUES",
                                         "VALUES",
                                         "UPDATE",
                                         "RETURNING",
                                         "check constraints",
                                         "DEFAULT expressions",
                                         "column generation expressions",
                                         "index expressions",
                                         "index predicates",
                                         "partition key expressions",
                                         "partition bound",
                                         "transform expressions",
                                         "COPY FROM WHERE conditions",
                                         "EXECUTE parameters"};
  static_assert(std::size(kNames) == static_cast<size_t>(Clause::kExecuteArgument) + 1);
  return kNames[static_cast<size_t>(clause)];
}

}  // namespace tenon::binding

#include "core/commands/stored_expressions.h"

#include <set>

namespace tenon {
namespace {

// An editable copy of an object, and the expressions in it, always in the same order.
struct Holder {
  Holder(Ddl& ddl, Oid oid) : object(CopyObject(*ddl.Get<CatalogObject>(oid))) {
    if (object->As<Table>()) {
      auto& table = static_cast<Table&>(*object);
      source.table = &table;
      for (Column& column : table.columns) Add(column.default_value);
      for (Constraint& constraint : table.constraints) Add(constraint.check);
      if (table.partition_key) {
        for (KeyPart& part : table.partition_key->parts) Add(part.expression);
      }
    } else if (object->As<Index>()) {
      auto& index = static_cast<Index&>(*object);
      indexed = ddl.Get<Table>(index.table);
      source.table = indexed.get();
      for (IndexKey& key : index.keys) Add(key.expression);
      Add(index.predicate);
    } else if (object->As<Domain>()) {
      auto& domain = static_cast<Domain&>(*object);
      source.domain_value = domain.base;
      Add(domain.default_value);
      for (Constraint& constraint : domain.constraints) Add(constraint.check);
    }
  }

  void Add(StoredExpr& stored) {
    if (!stored.empty()) expressions.push_back(&stored);
  }

  StatusOr<ExprList> Bind(Ddl& ddl) const {
    ExprList bound;
    for (const StoredExpr* stored : expressions) {
      ASSIGN_OR_RETURN(bound.emplace_back(), BindStoredExpression(ddl.session, *stored, source));
    }
    return bound;
  }

  Status Put(Ddl& ddl, const ExprList& bound) {
    if (bound.empty()) return OkStatus();
    for (size_t i = 0; i < bound.size(); ++i) {
      ASSIGN_OR_RETURN(*expressions[i], StoreExpression(ddl.session, bound[i], source.table));
    }
    return ddl.catalog.PutObject(object);
  }

  std::shared_ptr<CatalogObject> object;
  Ref<Table> indexed;
  ExprSource source;
  std::vector<StoredExpr*> expressions;
};

Status RefuseSystemColumns(const ExprPtr& expr, const Table& table) {
  bool found = false;
  ForEachColumn(*expr,
                [&](const Expr& column) { found = found || column.index >= table.columns.size(); });
  return found ? NotSupported("a system column in an index or a partition key") : OkStatus();
}

}  // namespace

ExprPtr ColumnOf(const Relation& table, int position) {
  return MakeColumn({static_cast<ColumnId>(position), table.columns[position].type});
}

StatusOr<ExprPtr> LoadExpression(Ddl& ddl, const StoredExpr& stored, const Relation& table) {
  return BindStoredExpression(ddl.session, stored, {.table = &table});
}

Status RequireImmutable(const Expr& expr, std::string_view what) {
  if (!expr.Has(Expr::kIsStable | Expr::kIsVolatile)) return OkStatus();
  return SqlError(sqlstate::kInvalidObjectDefinition, "functions in ", what,
                  " must be marked IMMUTABLE");
}

StatusOr<StoredExpr> StoreCondition(Ddl& ddl, const ast::Expr& written, const Table& table,
                                    Clause clause) {
  ASSIGN_OR_RETURN(const ExprPtr bound,
                   BindExpression(ddl.session, written, clause, {.table = &table}));
  if (clause == Clause::kIndexPredicate) {
    RETURN_IF_ERROR(RequireImmutable(*bound, "index predicate"));
    RETURN_IF_ERROR(RefuseSystemColumns(bound, table));
  }
  return StoreExpression(ddl.session, bound, &table);
}

StatusOr<KeyPart> BindKeyPart(Ddl& ddl, const Table& table, const ast::IndexElement& element,
                              Clause clause) {
  KeyPart part;
  if (element.expression == nullptr) {
    const StatusOr<int> column = RequireColumn(table, element.column);
    RETURN_IF_ERROR(WithOffset(column.status(), element.offset));
    part = {.column = *column, .type = table.columns[*column].type};
  } else {
    ASSIGN_OR_RETURN(const ExprPtr bound,
                     BindExpression(ddl.session, *element.expression, clause, {.table = &table}));
    RETURN_IF_ERROR(RequireImmutable(
        *bound, clause == Clause::kPartitionKey ? "partition key expression" : "index expression"));
    RETURN_IF_ERROR(RefuseSystemColumns(bound, table));
    part.type = bound->type;
    if (part.type.oid == TENON_OID_RECORD || part.type.oid >= kFirstTransientTypeOid) {
      return SqlError(sqlstate::kInvalidTableDefinition, "a key cannot have pseudo-type record");
    }
    if (bound->kind == ExprKind::kColumn) {
      part.column = static_cast<int>(bound->index);
    } else {
      ASSIGN_OR_RETURN(part.expression, StoreExpression(ddl.session, bound, &table));
    }
  }
  if (!element.collation.name.empty()) {
    RETURN_IF_ERROR(CheckCollation(ddl.session, element.collation, part.type));
  }
  return part;
}

StoredExpr MapExpression(const StoredExpr& stored, const Relation& from, const Relation& to) {
  StoredExpr mapped = stored;
  mapped.columns = MapColumns(stored.columns, from, to);
  std::sort(mapped.columns.begin(), mapped.columns.end());
  return mapped;
}

TypeRef BaseTypeOf(Ddl& ddl, const TypeRef& type) {
  const Ref<Type> found = ddl.catalog.FindType(type.oid);
  return found && found->kind == TypeKind::kDomain ? found->base : type;
}

Status RenameWithin(Ddl& ddl, const std::vector<Oid>& holders,
                    const std::function<Status()>& rename) {
  std::vector<ExprList> meanings;
  for (const Oid oid : holders) {
    ASSIGN_OR_RETURN(meanings.emplace_back(), Holder(ddl, oid).Bind(ddl));
  }
  RETURN_IF_ERROR(rename());
  for (size_t i = 0; i < holders.size(); ++i)
    RETURN_IF_ERROR(Holder(ddl, holders[i]).Put(ddl, meanings[i]));
  return OkStatus();
}

Status RebindExpressions(Ddl& ddl, Oid oid) {
  Holder holder(ddl, oid);
  ASSIGN_OR_RETURN(const ExprList bound, holder.Bind(ddl));
  return holder.Put(ddl, bound);
}

StatusOr<std::vector<Oid>> LockUsersOf(Ddl& ddl, const CatalogObject& object) {
  std::set<Oid> candidates;
  for (const Oid used : {object.oid, TypeDefinedBy(object), ArrayTypeDefinedBy(object)}) {
    for (const auto& user : ddl.catalog.Linked(used, Link::kUses)) candidates.insert(user->oid);
  }
  // An object's own expressions may name it too.
  candidates.insert(object.oid);
  for (const Ref<Index>& index : ddl.catalog.IndexesOf(object.oid)) candidates.insert(index->oid);
  std::vector<Oid> users;
  for (const Oid oid : candidates) {
    ASSIGN_OR_RETURN(const auto user, ddl.catalog.Lock(oid, LockMode::kShareUpdateExclusive));
    if (user) users.push_back(oid);
  }
  return users;
}

StatusOr<std::vector<StoringColumn>> FindStoringColumns(Ddl& ddl, Oid type) {
  std::vector<StoringColumn> columns;
  std::vector<std::pair<Oid, bool>> types;  // Each with whether it is `type` or a domain over it.
  const auto reach = [&](Oid oid, bool is_direct) {
    if (!Contains(types, std::pair(oid, is_direct))) types.emplace_back(oid, is_direct);
  };
  reach(type, true);
  for (size_t i = 0; i < types.size(); ++i) {
    const auto [oid, is_direct] = types[i];
    if (const Oid array = ddl.catalog.FindType(oid)->array_type; array != kNoOid)
      reach(array, false);
    for (Ref<CatalogObject> user : ddl.catalog.Linked(oid, Link::kUses)) {
      if (const auto* domain = user->As<Domain>(); domain && domain->base.oid == oid) {
        reach(domain->oid, is_direct);
      }
      if (!user->As<Table>() && !user->As<CompositeType>()) continue;
      ASSIGN_OR_RETURN(user, ddl.catalog.Lock(user->oid, LockMode::kShare));
      if (!user) continue;
      const Relation& relation = *user->As<Relation>();
      for (const int column : relation.LiveColumns()) {
        if (relation.columns[column].type.oid != oid) continue;
        reach(relation.row_type, false);
        if (relation.As<Table>()) columns.push_back({RefAs<Table>(user), column, is_direct});
      }
    }
  }
  return columns;
}

Status CheckRowTypeIsNotStored(Ddl& ddl, const Relation& relation) {
  ASSIGN_OR_RETURN(const std::vector<StoringColumn> columns,
                   FindStoringColumns(ddl, relation.row_type));
  if (columns.empty()) return OkStatus();
  const StoringColumn& first = columns.front();
  return SqlError(sqlstate::kFeatureNotSupported, "cannot alter ", KindName(relation.kind), " ",
                  Quoted(relation.name), " because column ",
                  Quoted(Cat(first.table->name, '.', first.table->columns[first.column].name)),
                  " uses its row type");
}

}  // namespace tenon

// The expressions that objects hold as SQL text.
#ifndef TENON_CORE_COMMANDS_STORED_EXPRESSIONS_H_
#define TENON_CORE_COMMANDS_STORED_EXPRESSIONS_H_

#include <functional>
#include <vector>

#include "core/commands/ddl_context.h"
#include "core/sql/bind/binder.h"
#include "core/sql/bind/standalone.h"

namespace tenon {

// In bound expressions over a table, a column's id is its position.
ExprPtr ColumnOf(const Relation& table, int position);
StatusOr<ExprPtr> LoadExpression(Ddl& ddl, const StoredExpr& stored, const Relation& table);

// A check or an index predicate.
StatusOr<StoredExpr> StoreCondition(Ddl& ddl, const ast::Expr& written, const Table& table,
                                    Clause clause);
// A key of an index or of a partitioning.
StatusOr<KeyPart> BindKeyPart(Ddl& ddl, const Table& table, const ast::IndexElement& element,
                              Clause clause);
// 42P17, naming `what`, if it depends on more than its row.
Status RequireImmutable(const Expr& expr, std::string_view what);

// An expression over `from`, for a table that has the same columns elsewhere.
StoredExpr MapExpression(const StoredExpr& stored, const Relation& from, const Relation& to);

// The type beneath any domains.
TypeRef BaseTypeOf(Ddl& ddl, const TypeRef& type);

// Runs `rename`, which changes what something is called, and rewrites the expressions of `holders`
// so that they mean what they did.
Status RenameWithin(Ddl& ddl, const std::vector<Oid>& holders,
                    const std::function<Status()>& rename);
// Binds the expressions of `holder` anew, after a type that they read has changed.
Status RebindExpressions(Ddl& ddl, Oid holder);

// Locks and lists the objects that use `object` or its types, and so may name it.
StatusOr<std::vector<Oid>> LockUsersOf(Ddl& ddl, const CatalogObject& object);

// The columns of tables that hold values of `type`, with `is_direct` if not inside an array or a
// record. The tables are locked against writers.
struct StoringColumn {
  Ref<Table> table;
  int column;
  bool is_direct;
};
StatusOr<std::vector<StoringColumn>> FindStoringColumns(Ddl& ddl, Oid type);
// 0A000 if some table stores values of the row type of `relation`.
Status CheckRowTypeIsNotStored(Ddl& ddl, const Relation& relation);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_STORED_EXPRESSIONS_H_

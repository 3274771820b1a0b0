// From syntax trees to bound trees, by PostgreSQL's rules for names, types and overloads.
#ifndef TENON_CORE_SQL_BIND_BINDER_H_
#define TENON_CORE_SQL_BIND_BINDER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/sql/parse/ast.h"
#include "core/sql/tree/node.h"
#include "core/txn/lock.h"

namespace tenon {

class SessionContext;

struct BindOptions {
  // The types that the client declared. One with OID 0 or `unknown`, or beyond these, is inferred.
  std::span<const TypeRef> parameter_types;
  bool allow_parameters = true;  // If false, $n fails with 42P02.
  // If not negative, literals that only supply a value become parameters, from this index on.
  // It must be at least ParsedSql::parameter_count.
  int first_hidden_parameter = -1;
  // For a cursor: BoundStatement::positions is wanted.
  bool track_positions = false;
};

struct ResultColumn {
  std::string name;
  TypeRef type;
  Oid table = kNoOid;  // The table or view, and its column, if it is simply that.
  int column = kNoColumn;
};

// Binding has locked the relation. Whoever runs the statement checks the privileges, and takes
// the lock again in a later transaction. Children and partitions are not listed.
struct RelationUse {
  Oid oid = kNoOid;
  LockMode mode = LockMode::kAccessShare;
  Privileges privileges = 0;
  Oid role = kNoOid;  // Who needs them: a view's owner, or kNoOid for the current role.
};

// A literal that became a parameter. Its value is that of the token's text, after a minus sign
// if `negated`, by the input function of `type`. One token may have several.
struct HiddenParameter {
  int token_offset = 0;
  bool negated = false;
  TypeRef type;
  Value value;  // In the text that was bound.
};

struct BoundStatement {
  NodePtr root;  // Its output starts with `columns`.
  bool returns_rows = false;
  std::vector<ResultColumn> columns;
  std::vector<TypeRef> parameter_types;  // Without the hidden ones.
  std::vector<HiddenParameter> hidden_parameters;
  std::vector<RelationUse> relations;
  // After `columns`, the output has a tableoid and a ctid for each of these tables.
  std::vector<Oid> positions;
  bool changes_data = false;  // In WITH too.
  bool locks_rows = false;
  // A constant was read under the settings or the time of the moment, as 'today' is. The client's
  // prepared statement keeps it, but the same text must be bound anew.
  bool has_momentary_constants = false;
};

// SELECT, INSERT, UPDATE or DELETE.
StatusOr<BoundStatement> BindStatement(SessionContext& session, const ast::Statement& statement,
                                       const BindOptions& options = {});

// Fails with 42501 unless every use is allowed.
Status CheckRelationPrivileges(SessionContext& session, std::span<const RelationUse> relations);

// Sets `query`, `bindings`, `uses` and `search_path` of `view`, and binds its query. `text` is
// ast::CreateView::query_text, and errors point into it from `text_offset` on.
StatusOr<BoundStatement> BindViewQuery(SessionContext& session, std::string_view text,
                                       int text_offset, SqlView& view);

// The text of a view's query, edited to mean the same today: after renames and added columns.
StatusOr<std::string> ViewDefinition(SessionContext& session, const SqlView& view);

// May give a pseudo-type. 42704 if there is no such type.
StatusOr<TypeRef> BindType(SessionContext& session, const ast::TypeName& name);
StatusOr<TypeRef> BindType(SessionContext& session, std::string_view text);

// Fails unless `collation` is one of the names of the C order and `type` can have a collation.
Status CheckCollation(SessionContext& session, const ast::QualifiedName& collation, TypeRef type);

// A cast, with the typmod and any domain's checks. 42846 if the context has none.
StatusOr<ExprPtr> CoerceExpression(SessionContext& session, ExprPtr expr, TypeRef type,
                                   CastContext context);
bool CanCoerceType(SessionContext& session, Oid from, Oid to, CastContext context);

// A call of the function, or with one or two arguments the operator, that SQL would choose.
StatusOr<ExprPtr> ResolveCall(SessionContext& session, std::string_view name, ExprList args);

}  // namespace tenon

#endif  // TENON_CORE_SQL_BIND_BINDER_H_

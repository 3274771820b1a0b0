// A column as CREATE TABLE and ADD COLUMN write it.
#ifndef TENON_CORE_COMMANDS_COLUMN_DEFINITION_H_
#define TENON_CORE_COMMANDS_COLUMN_DEFINITION_H_

#include <optional>
#include <vector>

#include "core/commands/ddl_context.h"

namespace tenon {

// What a definition says, before its table exists.
struct ColumnSpec {
  bool has_default() const { return expression != nullptr || sequence.has_value(); }

  Column column;                                 // Without its default and NOT NULL.
  const ast::Expr* expression = nullptr;         // The default, or the generation expression.
  std::optional<ast::SequenceOptions> sequence;  // Of a serial or an identity column.
  std::vector<ast::Constraint> constraints;      // With their `columns` filled in.
};

// A definition without a type, in PARTITION OF, gives a column without one.
StatusOr<ColumnSpec> ReadColumn(Ddl& ddl, const ast::ColumnDefinition& definition);

// The type of a column that is stored: no pseudo-type (42P16), and with a collation that it can
// have.
StatusOr<TypeRef> ResolveColumnType(Ddl& ddl, const ast::ColumnDefinition& definition);
Status CheckColumnType(Ddl& ddl, std::string_view column, const TypeRef& type);
// 42P16 if a value of `type` would hold one of the row type of `relation`.
Status CheckNotRecursive(Ddl& ddl, const Relation& relation, const TypeRef& type);

// Refuses a name that is taken or reserved (42701), and a column too many (54011).
Status AppendColumn(Relation& relation, Column column);

// Gives a column of a table in the catalog what `spec` says of its default, and makes its sequence.
Status DefineDefault(Ddl& ddl, Oid table, int position, const ColumnSpec& spec);

// The stored form of a default or, if `column` is generated, of its expression.
StatusOr<StoredExpr> StoreDefault(Ddl& ddl, const ast::Expr& written, const Table& table,
                                  const Column& column);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_COLUMN_DEFINITION_H_

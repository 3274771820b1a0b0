// The rules that the definition statements share.
#ifndef TENON_CORE_SQL_PARSE_GRAMMAR_DDL_H_
#define TENON_CORE_SQL_PARSE_GRAMMAR_DDL_H_

#include <string_view>

#include "core/sql/parse/ast_ddl.h"
#include "core/sql/parse/grammar.h"

namespace tenon::syntax {

// parse_constraint.cc
ast::ColumnDefinition ColumnDefinition(TokenStream& in);
void ColumnQualifiers(TokenStream& in, ast::ColumnDefinition& column);
bool SeesTableConstraint(const TokenStream& in);
ast::Constraint TableConstraint(TokenStream& in);
ast::Constraint DomainConstraint(TokenStream& in);
void AlteredConstraintAttributes(TokenStream& in, ast::AlterTableAction& action);
void GeneratedClause(TokenStream& in, ast::Constraint& constraint);  // After GENERATED.
bool OptionalSequenceOption(TokenStream& in, ast::SequenceOptions& options);

// parse_create_table.cc
ast::Persistence OptionalPersistence(TokenStream& in);
ast::Statement* CreateTable(TokenStream& in, ast::Persistence persistence);  // After TABLE.
ast::PartitionBound PartitionBound(TokenStream& in);
void OptionalTablespace(TokenStream& in, const char* phrase);

// parse_create.cc
ast::OptionList DatabaseOptions(TokenStream& in);

// parse_object.cc. `verb` words the refusal of kinds that Tenon lacks.
ast::ObjectKind ObjectKind(TokenStream& in, std::string_view verb);
void RefuseUnknownObjects(TokenStream& in, std::string_view verb);

// parse_access.cc
ast::RoleName RoleName(TokenStream& in);

}  // namespace tenon::syntax

#endif  // TENON_CORE_SQL_PARSE_GRAMMAR_DDL_H_

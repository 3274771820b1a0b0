// Objects as SQL text, in the form that PostgreSQL's pg_get_* functions give. `pretty` leaves out
// outer parentheses and the schemas that the search path has.
#ifndef TENON_CORE_SYSTEM_DEFINITIONS_H_
#define TENON_CORE_SYSTEM_DEFINITIONS_H_

#include <string>

#include "core/sql/bind/standalone.h"
#include "core/system/system_call.h"

namespace tenon {

// The stored text itself if it cannot be bound, as when a plugin is missing.
std::string ExpressionText(SessionContext& session, const StoredExpr& stored,
                           const ExprSource& source, bool pretty = false);
std::string KeyText(SessionContext& session, const Table& table, const KeyPart& part, bool pretty);
std::string IndexDefinition(SessionContext& session, const Index& index, bool pretty = false);
// `holder` is a table or a domain.
std::string ConstraintDefinition(SessionContext& session, const CatalogObject& holder,
                                 const Constraint& constraint, bool pretty = false);
// "FOR VALUES ..." or "DEFAULT".
StatusOr<std::string> BoundDefinition(SessionContext& session, const Table& partition);

// Of a table or a domain; for any other object, none.
const std::vector<Constraint>& ConstraintsOf(const CatalogObject& holder);
// "NO ACTION" and so on.
std::string_view ActionName(ReferentialAction action);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_DEFINITIONS_H_

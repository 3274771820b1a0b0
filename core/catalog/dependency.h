// What objects need of each other. Nothing here is stored: it follows from the objects' fields.
#ifndef TENON_CORE_CATALOG_DEPENDENCY_H_
#define TENON_CORE_CATALOG_DEPENDENCY_H_

#include <cstdint>
#include <vector>

#include "core/catalog/object.h"

namespace tenon {

// How an object is tied to the one that it needs.
enum class Link : uint8_t {
  kInDatabase,    // A schema.
  kInSchema,      // A relation or a type.
  kRole,          // Owned by the role, granted to it or a member of it.
  kIndexOf,       // An index, of a table.
  kChildOf,       // An inheritance child, a partition, or a part of a partitioned index.
  kStatisticsOf,  // Statistics, of a relation.
  kOwnedBy,       // A sequence, of a column.
  kReferences,    // A table with a foreign key that is no copy.
  kUses,          // A type, an expression, a view's query, or a foreign key's index.
};

struct Dependency {
  // The part of the dependent object that cannot outlive `needs`.
  enum class Part : uint8_t { kWhole, kColumn, kDefault, kConstraint };

  ObjectRef needs;  // A type is named by its own OID, which CatalogView::Find resolves.
  Link link = Link::kUses;
  Part part = Part::kWhole;
  int column = kNoColumn;   // Of kColumn and of a table's kDefault.
  Oid constraint = kNoOid;  // Of kConstraint.
};

// Leaves out built-in types and what an object needs of itself.
std::vector<Dependency> DependenciesOf(const CatalogObject& object);

// The other OIDs that lead to `object`: its types, its constraints and its enum members.
std::vector<Oid> AliasesOf(const CatalogObject& object);

// The type that `object` defines, and its array type; kNoOid if it defines none.
Oid TypeDefinedBy(const CatalogObject& object);
Oid ArrayTypeDefinedBy(const CatalogObject& object);

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_DEPENDENCY_H_

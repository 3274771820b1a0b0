#ifndef TENON_PLUGINS_PGSTATS_RELATION_REPORTS_H_
#define TENON_PLUGINS_PGSTATS_RELATION_REPORTS_H_

#include <optional>
#include <string>
#include <vector>

#include "plugins/pgstats/totals.h"

namespace tenon::pgstats {

// A table or an index, with its names and its totals.
struct RelationReport {
  bool is_index() const { return oid != table; }

  Oid oid;
  Oid table;
  std::string database;
  std::string schema;
  std::string name;
  std::string table_name;
  RelationTotals own;
  std::optional<RelationTotals> of_indexes;  // A table's, if it has any.
};

// By OID: the relations of the session's database, and with `everywhere` those of other databases
// that have totals.
tenon_status ReportRelations(tenon_session* session, bool everywhere,
                             std::vector<RelationReport>& reports);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_RELATION_REPORTS_H_

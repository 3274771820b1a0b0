// The tables of pg_catalog for kinds of object that cannot be created, which clients still read.
#include "core/system/system_table.h"

namespace tenon {
namespace {

constexpr SystemTable kTables[] = {
    {"pg_event_trigger",
     "oid oid, evtname name, evtevent name, evtowner oid, evtfoid oid, evtenabled char, evttags "
     "text[]"},
    {"pg_default_acl",
     "oid oid, defaclrole oid, defaclnamespace oid, defaclobjtype char, defaclacl aclitem[]"},
    {"pg_foreign_server",
     "oid oid, srvname name, srvowner oid, srvfdw oid, srvtype text, srvversion text, srvacl "
     "aclitem[], srvoptions text[]"},
    {"pg_foreign_table", "ftrelid oid, ftserver oid, ftoptions text[]"},
    {"pg_matviews",
     "schemaname name, matviewname name, matviewowner name, tablespace name, hasindexes bool, "
     "ispopulated bool, definition text"},
    {"pg_policy",
     "oid oid, polname name, polrelid oid, polcmd char, polpermissive bool, polroles oid[], "
     "polqual pg_node_tree, polwithcheck pg_node_tree"},
    {"pg_publication",
     "oid oid, pubname name, pubowner oid, puballtables bool, pubinsert bool, pubupdate bool, "
     "pubdelete bool, pubtruncate bool, pubviaroot bool, pubgencols char"},
    {"pg_publication_namespace", "oid oid, pnpubid oid, pnnspid oid"},
    {"pg_publication_rel",
     "oid oid, prpubid oid, prrelid oid, prqual pg_node_tree, prattrs int2vector"},
    {"pg_range",
     "rngtypid oid, rngsubtype oid, rngmultitypid oid, rngcollation oid, rngsubopc oid, "
     "rngcanonical regproc, rngsubdiff regproc"},
    {"pg_rewrite",
     "oid oid, rulename name, ev_class oid, ev_type char, ev_enabled char, is_instead bool, "
     "ev_qual pg_node_tree, ev_action pg_node_tree"},
    {"pg_seclabel", "objoid oid, classoid oid, objsubid int4, provider text, label text"},
    {"pg_statistic_ext",
     "oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid, stxkeys int2vector, "
     "stxstattarget int2, stxkind char[], stxexprs pg_node_tree"},
    {"pg_trigger",
     "oid oid, tgrelid oid, tgparentid oid, tgname name, tgfoid oid, tgtype int2, tgenabled char, "
     "tgisinternal bool, tgconstrrelid oid, tgconstrindid oid, tgconstraint oid, tgdeferrable "
     "bool, tginitdeferred bool, tgnargs int2, tgattr int2vector, tgargs bytea, tgqual "
     "pg_node_tree, tgoldtable name, tgnewtable name"},
};

}  // namespace

void RegisterEmptyTables(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon

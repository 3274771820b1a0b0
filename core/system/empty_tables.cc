// The tables for kinds of object that cannot be created, which clients still read.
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
    {"pg_conversion",
     "oid oid, conname name, connamespace oid, conowner oid, conforencoding int4, "
     "contoencoding int4, conproc regproc, condefault bool"},
    {"pg_foreign_data_wrapper",
     "oid oid, fdwname name, fdwowner oid, fdwhandler oid, fdwvalidator oid, fdwacl aclitem[], "
     "fdwoptions text[]"},
    {"pg_largeobject", "loid oid, pageno int4, data bytea"},
    {"pg_largeobject_metadata", "oid oid, lomowner oid, lomacl aclitem[]"},
    {"pg_parameter_acl", "oid oid, parname text, paracl aclitem[]"},
    {"pg_policies",
     "schemaname name, tablename name, policyname name, permissive text, roles name[], cmd text, "
     "qual text, with_check text"},
    {"pg_prepared_xacts",
     "transaction xid, gid text, prepared timestamptz, owner name, database name"},
    {"pg_publication_tables",
     "pubname name, schemaname name, tablename name, attnames name[], rowfilter text"},
    {"pg_replication_slots",
     "slot_name name, plugin name, slot_type text, datoid oid, database name, temporary bool, "
     "active bool, active_pid int4, xmin xid, catalog_xmin xid, restart_lsn text, "
     "confirmed_flush_lsn text, wal_status text, safe_wal_size int8, two_phase bool, "
     "two_phase_at text, inactive_since timestamptz, conflicting bool, invalidation_reason text, "
     "failover bool, synced bool"},
    {"pg_rules", "schemaname name, tablename name, rulename name, definition text"},
    {"pg_seclabels",
     "objoid oid, classoid oid, objsubid int4, objtype text, objnamespace oid, objname text, "
     "provider text, label text"},
    {"pg_shseclabel", "objoid oid, classoid oid, provider text, label text"},
    {"pg_subscription",
     "oid oid, subdbid oid, subskiplsn text, subname name, subowner oid, subenabled bool, "
     "subbinary bool, substream char, subtwophasestate char, subdisableonerr bool, "
     "subpasswordrequired bool, subrunasowner bool, subfailover bool, subconninfo text, "
     "subslotname name, subsynccommit text, subpublications text[], suborigin text"},
    {"pg_subscription_rel", "srsubid oid, srrelid oid, srsubstate char, srsublsn text"},
    {"pg_transform", "oid oid, trftype oid, trflang oid, trffromsql regproc, trftosql regproc"},
    {"pg_ts_config", "oid oid, cfgname name, cfgnamespace oid, cfgowner oid, cfgparser oid"},
    {"pg_ts_config_map", "mapcfg oid, maptokentype int4, mapseqno int4, mapdict oid"},
    {"pg_ts_dict",
     "oid oid, dictname name, dictnamespace oid, dictowner oid, dicttemplate oid, "
     "dictinitoption text"},
    {"pg_ts_parser",
     "oid oid, prsname name, prsnamespace oid, prsstart regproc, prstoken regproc, "
     "prsend regproc, prsheadline regproc, prslextype regproc"},
    {"pg_ts_template",
     "oid oid, tmplname name, tmplnamespace oid, tmplinit regproc, tmpllexize regproc"},
    {"pg_user_mapping", "oid oid, umuser oid, umserver oid, umoptions text[]"},
    {"pg_user_mappings",
     "umid oid, srvid oid, srvname name, umuser oid, usename name, umoptions text[]"},
    {"information_schema.foreign_servers",
     "foreign_server_catalog name, foreign_server_name name, foreign_data_wrapper_catalog name, "
     "foreign_data_wrapper_name name, foreign_server_type varchar, "
     "foreign_server_version varchar, authorization_identifier name"},
    {"information_schema.foreign_tables",
     "foreign_table_catalog name, foreign_table_schema name, foreign_table_name name, "
     "foreign_server_catalog name, foreign_server_name name"},
    {"information_schema.triggers",
     "trigger_catalog name, trigger_schema name, trigger_name name, event_manipulation varchar, "
     "event_object_catalog name, event_object_schema name, event_object_table name, "
     "action_order int4, action_condition varchar, action_statement varchar, "
     "action_orientation varchar, action_timing varchar, action_reference_old_table name, "
     "action_reference_new_table name, action_reference_old_row name, "
     "action_reference_new_row name, created timestamptz"},
};

}  // namespace

void RegisterEmptyTables(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon

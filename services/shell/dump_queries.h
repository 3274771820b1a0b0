// The catalog queries of a dump. Each follows kDumpScope, and runs with an empty search path, so
// that names come out qualified.
#ifndef TENON_SERVICES_SHELL_DUMP_QUERIES_H_
#define TENON_SERVICES_SHELL_DUMP_QUERIES_H_

#include <string_view>

namespace tenon::shell {

inline constexpr std::string_view kDumpScope = R"(
  WITH RECURSIVE schemas AS (
    SELECT * FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
  ), relations AS (
    SELECT c.*, c.oid::regclass::text AS name FROM pg_class c JOIN schemas s ON s.oid = c.relnamespace
  ), tables AS (
    SELECT * FROM relations WHERE relkind IN ('r', 'p')
  ), types AS (
    SELECT t.*, format_type(t.oid, NULL) AS name FROM pg_type t JOIN schemas s ON s.oid = t.typnamespace
  ), columns AS (
    SELECT a.*, quote_ident(attname) AS name, format_type(atttypid, atttypmod) AS type,
           pg_get_expr(adbin, adrelid) AS expression
    FROM pg_attribute a JOIN relations r ON r.oid = attrelid
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attnum > 0 AND NOT attisdropped
  ), constraints AS (
    SELECT *, format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)) AS definition
    FROM pg_constraint WHERE connamespace IN (SELECT oid FROM schemas)
  ), sequences AS (
    SELECT r.oid, r.name, format_type(seqtypid, NULL) AS type, d.deptype, d.refobjid, d.refobjsubid,
           format('START %s INCREMENT %s MINVALUE %s MAXVALUE %s CACHE %s%s', seqstart, seqincrement,
                  seqmin, seqmax, seqcache, CASE WHEN seqcycle THEN ' CYCLE' END) AS options
    FROM pg_sequence JOIN relations r ON r.oid = seqrelid
    LEFT JOIN pg_depend d ON d.objid = r.oid AND d.deptype IN ('a', 'i') AND d.refobjsubid > 0
  ), owned AS (
    SELECT 'SCHEMA' AS kind, quote_ident(nspname) AS name, nspowner AS owner, nspacl AS acl FROM schemas
    UNION ALL SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, name, relowner, relacl
              FROM relations WHERE relkind IN ('r', 'p', 'v', 'S')
    UNION ALL SELECT 'TYPE', name, typowner, NULL FROM types
              WHERE typtype IN ('d', 'e') OR typrelid IN (SELECT oid FROM relations WHERE relkind = 'c')
  ), roles AS (
    SELECT *, CASE WHEN rolname = current_user THEN 'CURRENT_USER' ELSE quote_ident(rolname) END AS name
    FROM pg_roles WHERE rolname !~ '^pg_'
  ) )";

inline constexpr std::string_view kDumpedTables = "SELECT name FROM tables ORDER BY oid";

// Each row of these is a statement.
inline constexpr std::string_view kBeforeDefinitions[] = {
    R"(SELECT format('CREATE SCHEMA %I', nspname) FROM schemas WHERE nspname <> 'public' ORDER BY 1)",
    R"(SELECT format('CREATE EXTENSION IF NOT EXISTS %I', extname) FROM pg_extension WHERE oid >= 16384 ORDER BY oid)",
    R"(SELECT format('CREATE SEQUENCE %s AS %s %s', name, type, options) FROM sequences
       WHERE deptype IS DISTINCT FROM 'i' ORDER BY 1)",
};

// Each row is an OID and the statement that creates it.
inline constexpr std::string_view kDefinitionQueries[] = {
    R"(SELECT t.oid, format('CREATE TYPE %s AS ENUM (%s)', name,
         (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
       FROM types t WHERE typtype = 'e')",

    R"(SELECT t.oid, format('CREATE DOMAIN %s AS %s%s%s%s', name, format_type(typbasetype, typtypmod),
         ' DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN ' NOT NULL' END,
         (SELECT string_agg(' ' || definition, '' ORDER BY conname) FROM constraints
          WHERE contypid = t.oid AND contype = 'c' AND convalidated))
       FROM types t WHERE typtype = 'd')",

    R"(SELECT r.oid, format('CREATE TYPE %s AS (%s)', r.name,
         (SELECT string_agg(c.name || ' ' || c.type, ', ' ORDER BY attnum) FROM columns c WHERE attrelid = r.oid))
       FROM relations r WHERE relkind = 'c')",

    R"(SELECT oid, format(E'CREATE VIEW %s AS\n%s', name, rtrim(pg_get_viewdef(oid), ';'))
       FROM relations WHERE relkind = 'v')",

    // A partition is made on its own and then attached, which keeps its order of columns.
    R"(, elements AS (
         SELECT attrelid AS owner, attnum AS place, attislocal AS is_local, name || ' ' || type ||
                CASE attgenerated WHEN 's' THEN format(' GENERATED ALWAYS AS (%s) STORED', expression)
                                  WHEN 'v' THEN format(' GENERATED ALWAYS AS (%s) VIRTUAL', expression)
                                  ELSE '' END AS text
         FROM columns
         UNION ALL
         SELECT conrelid, 32767, conislocal, definition FROM constraints
         WHERE contype IN ('c', 'n') AND convalidated
       ), bodies AS (
         SELECT owner, string_agg(E'\n  ' || text, ',' ORDER BY place, text) AS text
         FROM elements JOIN tables t ON t.oid = owner WHERE is_local OR relispartition GROUP BY owner
       ), parents AS (
         SELECT inhrelid AS child, string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) AS names
         FROM pg_inherits GROUP BY inhrelid
       )
       SELECT t.oid, format(E'CREATE %sTABLE %s (%s\n)%s%s%s%s',
         CASE relpersistence WHEN 'u' THEN 'UNLOGGED ' END, name, b.text,
         CASE WHEN NOT relispartition THEN ' INHERITS (' || p.names || ')' END,
         ' PARTITION BY ' || pg_get_partkeydef(t.oid), ' WITH (' || array_to_string(reloptions, ', ') || ')',
         CASE WHEN relispartition THEN
           format(E';\nALTER TABLE ONLY %s ATTACH PARTITION %s %s', p.names, name, pg_get_expr(relpartbound, t.oid)) END)
       FROM tables t LEFT JOIN bodies b ON owner = t.oid LEFT JOIN parents p ON child = t.oid)",
};

// Each row is an OID and one that must exist before it.
inline constexpr std::string_view kNeeds = R"(
  SELECT attrelid, atttypid FROM columns
  UNION ALL SELECT oid, unnest(ARRAY[typelem, typbasetype, typrelid]) FROM types
  UNION ALL SELECT inhrelid, inhparent FROM pg_inherits
  UNION ALL SELECT coalesce(r.ev_class, d.objid), d.refobjid
            FROM pg_depend d LEFT JOIN pg_rewrite r ON r.oid = d.objid WHERE d.deptype = 'n'
  UNION ALL SELECT CASE WHEN conrelid <> 0 THEN conrelid ELSE contypid END, oid FROM constraints WHERE contype = 'c')";

// Each row is a table with its columns, as COPY names them, and the same for loading its rows.
// Those of a hash partition go through the root, as the hash of an enum differs from server to
// server.
inline constexpr std::string_view kCopyTargets = R"(
  , lists AS (
    SELECT t.oid, t.name, coalesce(' (' || string_agg(c.name, ', ' ORDER BY attnum) || ')', '') AS list
    FROM tables t LEFT JOIN columns c ON attrelid = t.oid AND attgenerated = ''
    WHERE relkind = 'r' GROUP BY t.oid, t.name
  ), hashed AS (
    SELECT relid::oid AS oid FROM pg_partitioned_table, pg_partition_tree(partrelid) WHERE partstrat = 'h'
  )
  SELECT name || list,
         CASE WHEN oid IN (SELECT oid FROM hashed) THEN pg_partition_root(oid)::text ELSE name END || list
  FROM lists ORDER BY 1)";

// Each row of these is a statement.
inline constexpr std::string_view kAfterRows[] = {
    R"(SELECT format('ALTER TABLE ONLY %s ALTER %s SET DEFAULT %s', t.name, c.name, expression)
       FROM tables t JOIN columns c ON attrelid = t.oid WHERE expression IS NOT NULL AND attgenerated = '' ORDER BY 1)",

    R"(SELECT CASE deptype
         WHEN 'a' THEN format('ALTER SEQUENCE %s OWNED BY %s.%s', s.name, attrelid::regclass, c.name)
         ELSE format('ALTER TABLE %s ALTER %s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s %s)', attrelid::regclass,
                     c.name, CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, s.name, options) END
       FROM sequences s JOIN columns c ON attrelid = refobjid AND attnum = refobjsubid ORDER BY 1)",

    R"(SELECT format('ALTER TABLE ONLY %s ADD %s', conrelid::regclass, definition)
       FROM constraints WHERE contype IN ('p', 'u') ORDER BY 1)",

    R"(SELECT pg_get_indexdef(indexrelid) FROM pg_index JOIN tables t ON t.oid = indrelid
       WHERE (indisvalid OR relkind = 'p')
         AND indexrelid NOT IN (SELECT conindid FROM constraints WHERE contype IN ('p', 'u')) ORDER BY 1)",

    R"(SELECT format('ALTER INDEX %s ATTACH PARTITION %s', inhparent::regclass, name)
       FROM pg_inherits JOIN relations r ON r.oid = inhrelid WHERE relkind IN ('i', 'I') ORDER BY 1)",

    R"(SELECT CASE WHEN conrelid <> 0 THEN 'ALTER TABLE ' || conrelid::regclass::text
                   ELSE 'ALTER DOMAIN ' || format_type(contypid, NULL) END || ' ADD ' || definition
       FROM constraints
       WHERE CASE contype WHEN 'f' THEN conparentid = 0 ELSE NOT convalidated AND conislocal END ORDER BY 1)",

    R"(SELECT format('COMMENT ON %s IS %L', object, description)
       FROM pg_description JOIN (
         SELECT oid, 0 AS part, CASE relkind WHEN 'v' THEN 'VIEW ' WHEN 'S' THEN 'SEQUENCE ' WHEN 'i' THEN 'INDEX '
                                             WHEN 'I' THEN 'INDEX ' ELSE 'TABLE ' END || name AS object
         FROM relations WHERE relkind <> 'c'
         UNION ALL SELECT attrelid, attnum, format('COLUMN %s.%s', attrelid::regclass, name) FROM columns
         UNION ALL SELECT oid, 0, 'TYPE ' || name FROM types
         UNION ALL SELECT oid, 0, format('SCHEMA %I', nspname) FROM schemas WHERE nspname <> 'public'
         UNION ALL SELECT oid, 0, format('CONSTRAINT %I ON %s', conname, conrelid::regclass)
                   FROM constraints WHERE conrelid <> 0
       ) objects ON objects.oid = objoid AND part = objsubid ORDER BY 1)",
};

// Each row is a query, whose one row is the statement that restores a sequence's value.
inline constexpr std::string_view kSequenceReaders = R"(
  SELECT format('SELECT format(%L, %L, last_value, is_called::text) FROM %s',
                'SELECT pg_catalog.setval(%L, %s, %s)', name, name)
  FROM sequences ORDER BY 1)";

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_DUMP_QUERIES_H_

// The catalog queries for a dump's roles, owners and privileges. Each follows kDumpScope, and each
// of its rows is a statement. The role that restores a dump stands in for the one that made it.
#ifndef TENON_SERVICES_SHELL_DUMP_ACCESS_QUERIES_H_
#define TENON_SERVICES_SHELL_DUMP_ACCESS_QUERIES_H_

#include <string_view>

namespace tenon::shell {

inline constexpr std::string_view kRoleQueries[] = {
    R"(SELECT concat('CREATE ROLE ', name, CASE WHEN rolsuper THEN ' SUPERUSER' END,
         CASE WHEN rolcanlogin THEN ' LOGIN' END, CASE WHEN NOT rolinherit THEN ' NOINHERIT' END,
         CASE WHEN rolcreatedb THEN ' CREATEDB' END, CASE WHEN rolcreaterole THEN ' CREATEROLE' END,
         ' CONNECTION LIMIT ' || nullif(rolconnlimit, -1), ' VALID UNTIL ' || quote_literal(rolvaliduntil))
       FROM roles WHERE rolname <> current_user ORDER BY 1)",

    R"(SELECT format('GRANT %I TO %s%s', g.rolname, m.name, CASE WHEN admin_option THEN ' WITH ADMIN OPTION' END)
       FROM pg_auth_members JOIN roles g ON g.oid = roleid JOIN roles m ON m.oid = member ORDER BY 1)",

    // The value of search_path is a list of quoted names already.
    R"(SELECT format(CASE setting WHEN 'search_path' THEN 'ALTER ROLE %s SET %I = %s' ELSE 'ALTER ROLE %s SET %I = %L' END,
                     name, setting, CASE WHEN setting = 'search_path' AND value = '""' THEN quote_literal('') ELSE value END)
       FROM (SELECT name, option_name AS setting, option_value AS value FROM roles, pg_options_to_table(rolconfig)
             WHERE rolname <> current_user) settings ORDER BY 1)",

    R"(SELECT format('COMMENT ON ROLE %s IS %L', name, description)
       FROM roles JOIN pg_shdescription ON objoid = oid WHERE rolname <> current_user ORDER BY 1)",
};

inline constexpr std::string_view kPrivilegeQueries[] = {
    // A column's sequence follows its table.
    R"(SELECT format('ALTER %s %s OWNER TO %s', kind, o.name, r.name) FROM owned o JOIN roles r ON r.oid = owner
       WHERE rolname <> current_user
         AND NOT (kind = 'SEQUENCE' AND o.name IN (SELECT name FROM sequences WHERE deptype IS NOT NULL))
       ORDER BY kind <> 'SCHEMA', 1)",

    // An object with privileges of its own starts from none. A grant comes after the one that
    // allowed it, and is made by its grantor.
    R"(, listed AS (
         SELECT * FROM owned
         WHERE acl::text <> CASE WHEN kind = 'SCHEMA' AND name = 'public'
           THEN format('{%1$s=UC/%1$s,=U/%1$s}', owner::regrole) ELSE '' END
       ), grants AS (
         SELECT kind, name, owner, e.* FROM listed, aclexplode(acl) WITH ORDINALITY e
       ), rounds AS (
         SELECT *, 1 AS round FROM grants WHERE grantor = owner
         UNION
         SELECT g.*, round + 1 FROM grants g JOIN rounds r
           ON (r.kind, r.name, r.grantee, r.privilege_type) = (g.kind, g.name, g.grantor, g.privilege_type)
         WHERE r.is_grantable AND round <= (SELECT count(*) FROM roles)
       ), firsts AS (
         SELECT kind, name, owner, grantor, grantee, privilege_type, is_grantable, min(round) AS round,
                min(ordinality) AS place
         FROM rounds GROUP BY 1, 2, 3, 4, 5, 6, 7
       ), statements AS (
         SELECT kind, l.name, 0 AS round, 0 AS place, format('REVOKE ALL ON %s %s FROM PUBLIC, %s', kind, l.name, r.name) AS text
         FROM listed l JOIN roles r ON r.oid = owner
         UNION ALL
         SELECT kind, f.name, round, min(place), concat(
           CASE WHEN grantor <> owner THEN format(E'SET ROLE %I;\n', giver.rolname) END,
           format('GRANT %s ON %s %s TO %s', string_agg(privilege_type, ', ' ORDER BY place), kind, f.name,
                  coalesce(taker.name, 'PUBLIC')),
           CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END, CASE WHEN grantor <> owner THEN E';\nRESET ROLE' END)
         FROM firsts f JOIN roles giver ON giver.oid = grantor LEFT JOIN roles taker ON taker.oid = grantee
         GROUP BY kind, f.name, owner, grantor, giver.rolname, taker.name, is_grantable, round
       )
       SELECT text FROM statements ORDER BY kind <> 'SCHEMA', name, round, place)",
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_DUMP_ACCESS_QUERIES_H_

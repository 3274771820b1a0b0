#include "tests/exec/query_generator.h"

#include "core/base/text.h"

namespace tenon::test {

std::string QueryGenerator::Schema() {
  std::string sql;
  for (const auto& [name, rows] :
       {std::pair("big", 6000), std::pair("mid", 700), std::pair("few", 30)}) {
    Append(sql, "CREATE TABLE ", name,
           " (id int PRIMARY KEY, a int, b bigint, n numeric, t text, pad text);", "INSERT INTO ",
           name, " SELECT i, nullif(i * 7919 % 41, 13), nullif(i * 104729 % 997, 5),",
           " nullif(i * 31 % 89, 7) / 4.0, nullif(substr(md5((i % 53)::text), 1, 2 + i % 53 % 3 * "
           "9), 'c4'),",
           " repeat('x', 200) FROM generate_series(1, ", rows, ") i;", "CREATE INDEX ON ", name,
           " (a, b); CREATE INDEX ON ", name, " (t); ANALYZE ", name, ";");
  }
  return sql;
}

std::string QueryGenerator::OneOf(std::initializer_list<const char*> choices) {
  return choices.begin()[Below(static_cast<uint32_t>(choices.size()))];
}

// In a pattern, @ is the row; $N a number over it, $C a condition, $K a key column's name (the
// same one throughout), $D a digit or two; $J a join type, $S a set operator and $F a frame. $x
// and $y make that the row.
std::string QueryGenerator::Expand(const std::string& pattern, const std::string& row, int depth) {
  const std::string key = OneOf({"a", "b", "n", "t"});
  std::string current = row;
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      pattern[i] == '@' ? Append(text, current) : Append(text, pattern[i]);
      continue;
    }
    switch (const char mark = pattern[++i]) {
      case 'N':
        text += Number(current, depth - 1);
        break;
      case 'C':
        text += Condition(current, depth - 1);
        break;
      case 'K':
        text += key;
        break;
      case 'D':
        Append(text, Below(45));
        break;
      case 'J':
        text += OneOf({"JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"});
        break;
      case 'S':
        text += OneOf({"UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"});
        break;
      case 'F':
        text += OneOf({"", "RANGE BETWEEN 30 PRECEDING AND 9 FOLLOWING",
                       "GROUPS BETWEEN 2 PRECEDING AND 1 PRECEDING",
                       "GROUPS BETWEEN CURRENT ROW AND 3 FOLLOWING EXCLUDE TIES",
                       "RANGE BETWEEN 5 FOLLOWING AND UNBOUNDED FOLLOWING EXCLUDE GROUP"});
        break;
      default:
        current = mark;
    }
  }
  return text;
}

std::string QueryGenerator::Number(const std::string& row, int depth) {
  if (depth <= 0) return Expand(OneOf({"@.a", "@.b", "@.id", "@.a", "$D"}), row, 0);
  return Expand(
      OneOf({"($N + $N)", "($N % 7)", "coalesce($N, $N)", "nullif($N, $N)", "greatest($N, $N)",
             "CASE WHEN $C THEN $N WHEN $C THEN $N END",
             "CASE WHEN @.a <> 0 THEN $N / @.a ELSE $N END", "length(@.t)", "@.a", "@.b"}),
      row, depth);
}

std::string QueryGenerator::Condition(const std::string& row, int depth) {
  if (depth <= 0) {
    return Expand(OneOf({"@.a < $D", "@.a = $D", "@.b > $D", "@.t >= '8'", "@.$K IS NULL",
                         "@.n IN ($D, $D.5, $D.25)", "@.a NOT IN ($D, $D, $D)",
                         "@.a = ANY (ARRAY[$D, $D, NULL])", "@.t LIKE 'c%'"}),
                  row, 0);
  }
  return Expand(
      OneOf({"($C AND $C)", "($C OR $C)", "NOT ($C)", "$N <= $N", "$N IN ($N, $D, $D)",
             "$N BETWEEN $D AND $N", "($N IS DISTINCT FROM $N)", "(($C) IS NOT FALSE)", "$C"}),
      row, depth);
}

std::string QueryGenerator::Query() {
  return Expand(
      OneOf({"SELECT x.id, $N, $C FROM big x WHERE $C",
             "SELECT x.id, x.t FROM big x WHERE $C ORDER BY $N DESC, x.t NULLS FIRST, x.id LIMIT "
             "$D OFFSET $D",
             "SELECT x.$K, $N, count(*), sum($N), min(x.t), avg(x.n) FILTER (WHERE $C) FROM big x "
             "GROUP BY 1, 2",
             "SELECT x.a, count(DISTINCT x.$K), md5(string_agg(x.t, ',' ORDER BY x.id)) FROM big x "
             "WHERE $C GROUP BY 1",
             "SELECT DISTINCT x.$K, $N, x.pad || x.b FROM big x WHERE $C",
             "SELECT DISTINCT ON (x.$K) x.id FROM big x WHERE $C ORDER BY x.$K, x.id DESC",
             "SELECT x.id, y.id, y.pad FROM mid x $J mid y ON x.b = y.b AND $C AND $y$C",
             "SELECT count(*), sum(x.id + y.id), max(y.t) FROM big x $J few y ON x.$K = y.$K WHERE "
             "$C",
             "SELECT x.id, y.id FROM few x LEFT JOIN mid y ON $N < $y$N AND $C",
             "SELECT x.id FROM mid x WHERE ($C) = EXISTS (SELECT FROM few y WHERE y.$K = x.$K AND "
             "$y$C)",
             "SELECT x.id FROM mid x WHERE NOT EXISTS (SELECT FROM mid y WHERE y.b = x.b + 1 AND "
             "y.id > x.id AND $y$C)",
             "SELECT x.id, x.$K IN (SELECT y.$K FROM few y WHERE $y$C), (x.a, x.t) NOT IN (SELECT "
             "a, t FROM few) FROM mid x",
             "SELECT x.id, (SELECT max($y$N) FROM mid y WHERE y.$K = x.$K) FROM few x",
             "SELECT x.$K, $N FROM mid x WHERE $C $S SELECT y.$K, $y$N FROM big y WHERE $C",
             "SELECT x.id, rank() OVER w, sum($N) OVER w FROM mid x WINDOW w AS (PARTITION BY x.a "
             "% 3 ORDER BY x.b $F)",
             "WITH c AS MATERIALIZED (SELECT * FROM mid x WHERE $C) SELECT x.id, y.id FROM c x "
             "JOIN c y ON y.id = x.b",
             "SELECT x.id, g FROM few x LEFT JOIN LATERAL generate_series(1, $N % 5) g ON g <> 2"}),
      "x", 3);
}

std::string QueryGenerator::LargeQuery() {
  return Expand(
      OneOf({"SELECT count(*), sum(x.id), sum(y.id), max(x.pad || y.t) FROM big x $J big y "
             "ON x.id = y.b * $D + y.a AND $C AND $y$C",
             "SELECT x.id, y.id FROM big x $J mid y ON x.b = y.id AND x.$K = y.$K WHERE $y$C",
             "SELECT x.a, count(*), sum(z.id) FROM big x $J mid y ON x.b = y.id JOIN few z "
             "ON z.a = y.a WHERE $z$C GROUP BY 1",
             "SELECT x.id FROM few x WHERE $C AND EXISTS (SELECT FROM big y WHERE y.$K = x.$K "
             "AND $y$C)",
             "SELECT count(*), sum(x.id) FROM mid x WHERE NOT EXISTS (SELECT FROM big y "
             "WHERE y.b + 0 = x.id AND $y$C)",
             "SELECT x.id, g.rows FROM few x JOIN (SELECT y.b, count(*) AS rows FROM big y "
             "WHERE $y$C GROUP BY 1) g ON g.b = x.b",
             "SELECT x.id / 2, x.t, count(*), max(x.pad), sum(x.n) FROM big x GROUP BY 1, 2 "
             "HAVING sum($N) > $D",
             "SELECT x.$K, count(DISTINCT x.pad || x.b), sum(DISTINCT $N) FROM big x GROUP BY 1",
             "SELECT x.n::numeric(6, 1), x.t::char(30), count(*) FROM big x WHERE $C GROUP BY 1, 2",
             "SELECT x.* FROM big x WHERE $C ORDER BY x.$K DESC, x.id LIMIT $D",
             "SELECT x.id, y.id FROM big x JOIN few y ON x.a = y.a ORDER BY x.$K, 1, 2 LIMIT $D",
             "SELECT count(*), sum(x.id) FROM big x WHERE x.$K >= (SELECT min(y.$K) FROM few y "
             "WHERE $y$C) AND x.a NOT IN (SELECT y.id FROM few y WHERE $C)",
             "SELECT x.id, sum(x.n) OVER w, max(x.t) OVER w, count($N) OVER w, avg(x.b) FILTER "
             "(WHERE $C) OVER w FROM mid x WINDOW w AS (PARTITION BY x.id % 2 ORDER BY x.id "
             "ROWS BETWEEN 1$D PRECEDING AND $D FOLLOWING)"}),
      "x", 2);
}

}  // namespace tenon::test

-- 1. A count.
SELECT count(*) FROM visits;

-- 2. A filter on a date range and a flag; floats with NULLs.
SELECT count(seconds), sum(seconds), min(seconds), max(seconds) FROM visits
WHERE at >= '1994-01-01' AND at < '1997-01-01' AND NOT mobile;

-- 3. A substring search.
SELECT count(*) FROM visits WHERE url LIKE '%/deposits/sleep%';

-- 4. The same without regard to case.
SELECT count(*) FROM visits WHERE url ILIKE '%/Final/%';

-- 5. Few groups with text keys.
SELECT country, channel, count(*), sum(spent), max(seconds) FROM visits GROUP BY 1, 2 ORDER BY 1, 2;

-- 6. Many groups with a long text key.
SELECT token, count(*), sum(spent) FROM visits GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 10;

-- 7. Nearly a group a row.
SELECT count(*), max(n) FROM (SELECT visitor, at::date, count(*) AS n FROM visits GROUP BY 1, 2) days;

-- 8. Groups by month, and by a key with NULLs.
SELECT date_trunc('month', at), campaign, count(*), round(avg(spent), 2) FROM visits
GROUP BY 1, 2 ORDER BY 1, 2;

-- 9. A distinct count.
SELECT count(DISTINCT visitor) FROM visits;

-- 10. Distinct counts in groups.
SELECT country, count(DISTINCT token), count(*) FROM visits GROUP BY 1 ORDER BY 1;

-- 11. DISTINCT.
SELECT DISTINCT country, campaign FROM visits ORDER BY 1, 2;

-- 12. A join on an integer.
SELECT segment, count(*), sum(spent) FROM visits JOIN visitors ON visitors.id = visitor
GROUP BY 1 ORDER BY 1;

-- 13. A join on long text.
SELECT segment, count(*), max(at) FROM visits JOIN visitors USING (token) WHERE score > 0
GROUP BY 1 ORDER BY 1;

-- 14. A join of two large tables.
SELECT count(*), sum(a.seconds), max(b.spent) FROM visits a JOIN churned b USING (id);

-- 15. An anti join whose subquery is the larger side.
SELECT count(*) FROM visitors
WHERE NOT EXISTS (SELECT FROM visits WHERE visitor = visitors.id AND mobile);

-- 16. A left join that is counted.
SELECT name, count(visits.id) FROM visitors LEFT JOIN visits ON visitor = visitors.id
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;

-- 17. The top rows by a decimal.
SELECT * FROM visits ORDER BY spent DESC, id LIMIT 20;

-- 18. The top rows by text.
SELECT id, url FROM visits ORDER BY url DESC, id LIMIT 100;

-- 19. The top rows by a float, under a filter.
SELECT id, at, seconds FROM visits WHERE campaign < 20 ORDER BY seconds DESC NULLS LAST, id LIMIT 50;

-- 20. A table with dead and updated rows that was never vacuumed.
SELECT country, count(*), sum(spent) FROM churned WHERE seconds > 1000 GROUP BY 1 ORDER BY 1;

-- 21. Conditional sums.
SELECT count(*) FILTER (WHERE mobile), sum(CASE WHEN campaign IS NULL THEN spent ELSE 0 END),
       sum(coalesce(seconds, 0) * 2), max(length(url)), min(upper(country))
FROM visits;

-- 22. A rank in each partition.
SELECT count(*), sum(spent) FROM (
  SELECT spent, row_number() OVER (PARTITION BY visitor ORDER BY at DESC, id) AS place
  FROM visits) ranked
WHERE place <= 3;

-- 23. A moving sum and a moving maximum.
SELECT max(total), sum(peak) FROM (
  SELECT sum(spent) OVER recent AS total, max(visitor) OVER recent AS peak FROM visits
  WINDOW recent AS (PARTITION BY country ORDER BY id ROWS 20 PRECEDING)) moving;

-- 24. A whole sort.
SELECT id FROM visits ORDER BY token, at, id OFFSET 1000000 LIMIT 5;

-- 25. A filter against a subquery's value.
SELECT count(*), sum(spent) FROM visits WHERE spent > (SELECT avg(spent) FROM visits);

-- 26. A decimal key, and the spread of decimals.
SELECT l_discount, stddev(l_extendedprice), sum(l_extendedprice / l_quantity) FROM lineitem
WHERE l_shipmode = 'MAIL' GROUP BY 1 ORDER BY 1;

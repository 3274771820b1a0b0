-- 1. Totals of the lines shipped, by flag and status.
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
       sum(l_extendedprice * (1 - l_discount)),
       sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
       avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
FROM lineitem WHERE l_shipdate <= date '1998-12-01' - interval '75 days'
GROUP BY 1, 2 ORDER BY 1, 2;

-- 2. The cheapest supplier in a region for each part of one kind.
SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
FROM part JOIN partsupp ON ps_partkey = p_partkey JOIN supplier ON s_suppkey = ps_suppkey
     JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
WHERE p_size = 21 AND p_type LIKE '%STEEL' AND r_name = 'ASIA'
  AND ps_supplycost = (
    SELECT min(offer.ps_supplycost) FROM partsupp offer, supplier s, nation n, region r
    WHERE offer.ps_partkey = p_partkey AND s.s_suppkey = offer.ps_suppkey
      AND n.n_nationkey = s.s_nationkey AND r.r_regionkey = n.n_regionkey AND r.r_name = 'ASIA')
ORDER BY 1 DESC, 3, 2, 4 LIMIT 100;

-- 3. The most valuable orders not yet shipped.
SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS value, o_orderdate, o_shippriority
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
WHERE c_mktsegment = 'MACHINERY' AND o_orderdate < '1995-03-20' AND l_shipdate > '1995-03-20'
GROUP BY 1, 3, 4 ORDER BY value DESC, 3, 1 LIMIT 10;

-- 4. A quarter's orders with a late line, by priority.
SELECT o_orderpriority, count(*) FROM orders
WHERE o_orderdate >= '1994-04-01' AND o_orderdate < date '1994-04-01' + interval '3 months'
  AND EXISTS (SELECT FROM lineitem WHERE l_orderkey = o_orderkey AND l_receiptdate > l_commitdate)
GROUP BY 1 ORDER BY 1;

-- 5. Sales in which customer and supplier share a nation.
SELECT n_name, sum(l_extendedprice * (1 - l_discount)) AS value
FROM region, nation, supplier, customer, orders, lineitem
WHERE r_name = 'EUROPE' AND n_regionkey = r_regionkey AND s_nationkey = n_nationkey
  AND c_nationkey = s_nationkey AND o_custkey = c_custkey AND l_orderkey = o_orderkey
  AND l_suppkey = s_suppkey AND o_orderdate >= '1995-01-01' AND o_orderdate < '1996-01-01'
GROUP BY 1 ORDER BY value DESC;

-- 6. What some small discounts cost in a year.
SELECT sum(l_extendedprice * l_discount) FROM lineitem
WHERE l_shipdate >= '1996-01-01' AND l_shipdate < '1997-01-01'
  AND l_discount BETWEEN 0.03 AND 0.05 AND l_quantity < 25;

-- 7. Trade between two nations, by year.
SELECT seller, buyer, year, sum(value) FROM (
  SELECT origin.n_name AS seller, target.n_name AS buyer, extract(year FROM l_shipdate) AS year,
         l_extendedprice * (1 - l_discount) AS value
  FROM lineitem JOIN supplier ON s_suppkey = l_suppkey JOIN orders ON o_orderkey = l_orderkey
       JOIN customer ON c_custkey = o_custkey
       JOIN nation origin ON origin.n_nationkey = s_nationkey
       JOIN nation target ON target.n_nationkey = c_nationkey
  WHERE l_shipdate BETWEEN '1995-01-01' AND '1996-12-31'
    AND (origin.n_name = 'JAPAN' AND target.n_name = 'PERU'
         OR origin.n_name = 'PERU' AND target.n_name = 'JAPAN')) trade
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

-- 8. One nation's share of a region's purchases of one type of part.
SELECT year, sum(CASE WHEN seller = 'KENYA' THEN value ELSE 0 END) / sum(value) FROM (
  SELECT extract(year FROM o_orderdate) AS year, l_extendedprice * (1 - l_discount) AS value,
         origin.n_name AS seller
  FROM part, lineitem, supplier, orders, customer, nation origin, nation target, region
  WHERE p_type = 'LARGE PLATED TIN' AND l_partkey = p_partkey AND s_suppkey = l_suppkey
    AND o_orderkey = l_orderkey AND c_custkey = o_custkey AND origin.n_nationkey = s_nationkey
    AND target.n_nationkey = c_nationkey AND r_regionkey = target.n_regionkey
    AND r_name = 'AFRICA' AND o_orderdate BETWEEN '1995-01-01' AND '1996-12-31') purchases
GROUP BY 1 ORDER BY 1;

-- 9. Profit on parts of one colour, by nation and year.
SELECT n_name, extract(year FROM o_orderdate),
       sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity)
FROM part, lineitem, partsupp, supplier, orders, nation
WHERE p_name LIKE '%green%' AND l_partkey = p_partkey AND ps_partkey = l_partkey
  AND ps_suppkey = l_suppkey AND s_suppkey = l_suppkey AND o_orderkey = l_orderkey
  AND n_nationkey = s_nationkey
GROUP BY 1, 2 ORDER BY 1, 2 DESC;

-- 10. The customers who returned the most in a quarter.
SELECT c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)) AS lost, c_acctbal, n_name,
       c_address, c_phone, c_comment
FROM customer JOIN nation ON n_nationkey = c_nationkey JOIN orders ON o_custkey = c_custkey
     JOIN lineitem ON l_orderkey = o_orderkey
WHERE l_returnflag = 'R' AND o_orderdate >= '1994-01-01' AND o_orderdate < '1994-04-01'
GROUP BY 1, 2, 4, 5, 6, 7, 8 ORDER BY lost DESC, 1 LIMIT 20;

-- 11. The parts that make up a notable share of one nation's stock.
SELECT ps_partkey, sum(ps_supplycost * ps_availqty) AS worth
FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
WHERE n_name = 'CANADA' GROUP BY 1
HAVING sum(ps_supplycost * ps_availqty) > (
  SELECT 0.0001 * sum(ps_supplycost * ps_availqty)
  FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
  WHERE n_name = 'CANADA')
ORDER BY worth DESC, 1;

-- 12. Late deliveries by two ways of shipping, urgent or not.
SELECT l_shipmode,
       sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END),
       sum(CASE WHEN o_orderpriority NOT IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END)
FROM lineitem JOIN orders ON o_orderkey = l_orderkey
WHERE l_shipmode IN ('RAIL', 'FOB') AND l_shipdate < l_commitdate AND l_commitdate < l_receiptdate
  AND l_receiptdate >= '1995-01-01' AND l_receiptdate < '1996-01-01'
GROUP BY 1 ORDER BY 1;

-- 13. How many customers have placed how many ordinary orders.
SELECT placed, count(*) AS customers FROM (
  SELECT count(o_orderkey) AS placed
  FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%'
  GROUP BY c_custkey) counted
GROUP BY 1 ORDER BY customers DESC, placed DESC;

-- 14. The share of a month's sales that was promotional.
SELECT 100 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
       / sum(l_extendedprice * (1 - l_discount))
FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipdate >= '1996-05-01' AND l_shipdate < '1996-06-01';

-- 15. The supplier that sold the most in a quarter.
WITH sold AS (
  SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS value FROM lineitem
  WHERE l_shipdate >= '1997-04-01' AND l_shipdate < '1997-07-01' GROUP BY 1)
SELECT s_suppkey, s_name, s_address, s_phone, value FROM supplier JOIN sold ON l_suppkey = s_suppkey
WHERE value = (SELECT max(value) FROM sold) ORDER BY 1;

-- 16. How many suppliers without complaints offer each kind of part.
SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) AS suppliers
FROM part JOIN partsupp ON ps_partkey = p_partkey
WHERE p_brand <> 'Brand#21' AND p_type NOT LIKE 'SMALL PLATED%'
  AND p_size IN (2, 7, 12, 20, 28, 33, 41, 50)
  AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
GROUP BY 1, 2, 3 ORDER BY suppliers DESC, 1, 2, 3;

-- 17. The yearly value of unusually small lines for some parts.
SELECT sum(l_extendedprice) / 7 FROM part JOIN lineitem ON l_partkey = p_partkey
WHERE p_brand = 'Brand#42' AND p_container = 'LG JAR'
  AND l_quantity < (SELECT avg(l_quantity) * 0.2 FROM lineitem usual WHERE usual.l_partkey = p_partkey);

-- 18. The largest orders and their customers.
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4, 3 LIMIT 100;

-- 19. Sales under three sets of conditions, each of which repeats the join.
SELECT sum(l_extendedprice * (1 - l_discount)) FROM lineitem, part
WHERE p_partkey = l_partkey AND l_shipinstruct = 'DELIVER IN PERSON'
      AND l_shipmode IN ('AIR', 'REG AIR') AND p_brand = 'Brand#13' AND p_size BETWEEN 1 AND 5
      AND p_container IN ('SM BOX', 'SM CASE', 'SM PACK', 'SM PKG') AND l_quantity BETWEEN 3 AND 13
   OR p_partkey = l_partkey AND l_shipinstruct = 'DELIVER IN PERSON'
      AND l_shipmode IN ('AIR', 'REG AIR') AND p_brand = 'Brand#35' AND p_size BETWEEN 1 AND 10
      AND p_container IN ('MED BAG', 'MED BOX', 'MED PACK', 'MED PKG') AND l_quantity BETWEEN 12 AND 22
   OR p_partkey = l_partkey AND l_shipinstruct = 'DELIVER IN PERSON'
      AND l_shipmode IN ('AIR', 'REG AIR') AND p_brand = 'Brand#52' AND p_size BETWEEN 1 AND 15
      AND p_container IN ('LG BOX', 'LG CASE', 'LG PACK', 'LG PKG') AND l_quantity BETWEEN 24 AND 34;

-- 20. One nation's suppliers that hold too much of some parts.
SELECT s_name, s_address FROM supplier JOIN nation ON n_nationkey = s_nationkey
WHERE n_name = 'INDIA' AND s_suppkey IN (
  SELECT ps_suppkey FROM partsupp
  WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')
    AND ps_availqty > (
      SELECT sum(l_quantity) * 0.5 FROM lineitem
      WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
        AND l_shipdate >= '1995-01-01' AND l_shipdate < '1996-01-01'))
ORDER BY 1;

-- 21. The suppliers that alone were late in orders with several.
SELECT s_name, count(*) AS delayed
FROM nation JOIN supplier ON s_nationkey = n_nationkey JOIN lineitem own ON own.l_suppkey = s_suppkey
     JOIN orders ON o_orderkey = own.l_orderkey
WHERE n_name = 'JORDAN' AND o_orderstatus = 'F' AND own.l_receiptdate > own.l_commitdate
  AND EXISTS (SELECT FROM lineitem other
              WHERE other.l_orderkey = own.l_orderkey AND other.l_suppkey <> own.l_suppkey)
  AND NOT EXISTS (SELECT FROM lineitem late
                  WHERE late.l_orderkey = own.l_orderkey AND late.l_suppkey <> own.l_suppkey
                    AND late.l_receiptdate > late.l_commitdate)
GROUP BY 1 ORDER BY delayed DESC, 1 LIMIT 100;

-- 22. Wealthy customers who have never ordered, by country code.
SELECT substr(c_phone, 1, 2) AS code, count(*), sum(c_acctbal) FROM customer
WHERE substr(c_phone, 1, 2) IN ('11', '14', '19', '22', '25', '28', '33')
  AND c_acctbal > (SELECT avg(c_acctbal) FROM customer WHERE c_acctbal > 0
                   AND substr(c_phone, 1, 2) IN ('11', '14', '19', '22', '25', '28', '33'))
  AND NOT EXISTS (SELECT FROM orders WHERE o_custkey = c_custkey)
GROUP BY 1 ORDER BY 1;

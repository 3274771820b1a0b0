-- Tables made from `orders` and `customer`, so that they have the same scale.
CREATE TABLE visits AS
SELECT o_orderkey::bigint * 7 AS id, o_custkey AS visitor, md5(o_custkey::text) AS token,
       'c' || o_custkey % 190 AS country, lower(rtrim(o_orderpriority)) AS channel,
       o_orderdate + (o_orderkey::bigint * 7919 % 86400) * interval '1 second' AS at,
       CASE WHEN o_orderkey % 5 > 0 THEN floor(o_totalprice)::float8 / 8 END AS seconds,
       nullif(o_custkey % 37, 0) AS campaign, o_totalprice AS spent, o_orderkey % 3 = 0 AS mobile,
       'https://example.org/' || replace(o_comment, ' ', '/') AS url
FROM orders;
CREATE TABLE visitors AS
SELECT c_custkey AS id, md5(c_custkey::text) AS token, c_name::text AS name,
       rtrim(c_mktsegment) AS segment, c_acctbal::float8 AS score
FROM customer;
CREATE TABLE churned WITH (autovacuum_enabled = false) AS
SELECT id, visitor, country, seconds, spent FROM visits;
VACUUM ANALYZE visits, visitors;
UPDATE churned SET spent = spent + 1 WHERE id % 3 = 0;
DELETE FROM churned WHERE id % 10 = 1;
ANALYZE churned;

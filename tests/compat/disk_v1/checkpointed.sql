-- What the frozen data directory holds in its pages.
CREATE EXTENSION citext;
CREATE ROLE reader LOGIN PASSWORD 'frozen';
ALTER ROLE reader SET work_mem = '5MB';
CREATE DATABASE other;
CREATE SCHEMA shop;
CREATE TYPE mood AS ENUM ('sad', 'happy');
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'happy';
CREATE TYPE pair AS (x int, label text);
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);

CREATE TABLE every_type (
  id int PRIMARY KEY, b bool, i2 int2, i4 int4, i8 int8, f4 float4, f8 float8, n numeric,
  t text, vc varchar(8), ch char(4), nm name, c "char", bytes bytea, u uuid, o oid, row_id tid,
  d date, tm time, tz timetz, ts timestamp, tstz timestamptz, iv interval,
  j json, jb jsonb, jp jsonpath, ints int[], texts text[], m mood, p pair, pairs pair[],
  pos positive, ci citext);
INSERT INTO every_type VALUES
  (1, false, -32768, -2147483648, -9223372036854775808, '-Infinity', '-0', -0.00012300,
   '', 'a', 'a', 'pg', 'a', '\x00ff00', '00000000-0000-0000-0000-000000000001', 1, '(0,1)',
   '0044-03-15 BC', '00:00', '01:02:03+04:30', '-infinity', '1969-12-31 23:59:59.999999+00',
   '-1 year 2 days -00:00:03', ' {"a": 1,  "a": 2}', 'null', 'strict $.a[*] ? (@ > 1.5).b',
   '{}', '{a,NULL,""}', 'sad', '(1,)', '{"(1,a)",NULL}', 1, 'apple'),
  (2, true, 32767, 2147483647, 9223372036854775807, 1.5, 'NaN',
   123456789012345678901234567890123456789012345678901234567890.5,
   'naïve 日本 and longer than twelve bytes', 'eight ch', 'four', 'a name', 'z', 'plain',
   'f81d4fae-7dec-11d0-a765-00a0c91e6bf6', 4294967295, '(4000000,99)',
   'infinity', '24:00', '23:59:59.5-08', '2024-02-29 12:34:56.789', 'infinity', '3 months 04:05:06',
   '[1, "é"]', '{"k": [1, 2.50, true, {"deep": "é"}], "": -1e30}',
   '$.x.datetime("HH24:MI") starts with $v', '[0:1][2:3]={{1,NULL},{3,4}}', '{"é"}', 'happy',
   '(2,two)', '{}', 2147483647, 'Banana');
INSERT INTO every_type (id, pos) VALUES (3, 3);

CREATE TABLE catalog_types (
  x xid, small int2vector, oids oidvector, acl aclitem, tree pg_node_tree, proc regproc,
  class regclass, builtin regtype, plugin regtype, schema regnamespace, role regrole,
  signature regprocedure, op regoperator);
INSERT INTO catalog_types VALUES ('7', '1 2', '3 4', 'postgres=r/postgres', NULL, '-',
  'every_type', 'jsonb', 'citext', 'shop', 'postgres', '-', '0');

-- Between them, the key bytes of each type that has an order.
CREATE INDEX numbers ON every_type (b, i2, i4 DESC, i8, f4, f8, n NULLS FIRST, o, row_id, pos);
CREATE INDEX strings ON every_type (t, vc, ch, nm, c, bytes, u, ci) INCLUDE (j);
CREATE INDEX times ON every_type (d, tm, tz, ts, tstz, iv);
CREATE INDEX nested ON every_type (jb, ints, texts, m, p, pairs);
CREATE INDEX contents ON every_type USING gin (jb, ints, texts);
CREATE INDEX paths ON every_type USING gin (jb jsonb_path_ops);

-- Several levels of pages, duplicates, row versions, and columns that came and went.
CREATE TABLE shop.items (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone text, kind int NOT NULL DEFAULT 0,
  tags int[], twice int GENERATED ALWAYS AS (kind * 2) STORED, CHECK (kind >= 0));
CREATE INDEX by_kind ON shop.items (kind);
CREATE INDEX by_tags ON shop.items USING gin (tags);
INSERT INTO shop.items (gone, kind, tags)
  SELECT 'x', i % 3, ARRAY[i % 2, 10 + i % 100] FROM generate_series(1, 1500) i;
CREATE UNIQUE INDEX by_negated_id ON shop.items ((-id)) WHERE kind = 1;
UPDATE shop.items SET gone = 'y' WHERE id % 50 = 0;
DELETE FROM shop.items WHERE id % 7 = 0;
VACUUM ANALYZE shop.items;
ALTER TABLE shop.items DROP gone, ADD note text DEFAULT 'added later';
CREATE TABLE shop.orders (item int REFERENCES shop.items ON DELETE CASCADE);
INSERT INTO shop.orders VALUES (1), (2);
CREATE VIEW shop.kinds AS SELECT kind, count(*) FROM shop.items GROUP BY kind;
COMMENT ON VIEW shop.kinds IS 'Items by kind';
GRANT USAGE ON SCHEMA shop TO reader;
GRANT SELECT ON shop.kinds TO reader;
CREATE SEQUENCE tickets START 100 INCREMENT 5;
SELECT nextval('tickets');

-- A compressed value, and one that lies out of line.
CREATE TABLE large (id int, body text);
INSERT INTO large VALUES (1, repeat('compress me ', 5000));
INSERT INTO large SELECT 2, string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(1, 400) i;

CREATE TABLE events (day date, region text, id int, PRIMARY KEY (day, region, id))
  PARTITION BY RANGE (day);
CREATE TABLE events_old PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2020-01-01')
  PARTITION BY LIST (region);
CREATE TABLE events_north PARTITION OF events_old FOR VALUES IN ('north', 'polar');
CREATE TABLE events_elsewhere PARTITION OF events_old DEFAULT;
CREATE TABLE events_new PARTITION OF events DEFAULT PARTITION BY HASH (id, region);
CREATE TABLE events_0 PARTITION OF events_new FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE events_1 PARTITION OF events_new FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO events
  SELECT '2019-12-01'::date + i, (ARRAY['north', 'south'])[1 + i % 2], i FROM generate_series(1, 60) i;
CREATE TABLE animals (name text);
CREATE TABLE birds (wingspan int) INHERITS (animals);
INSERT INTO birds VALUES ('wren', 15);
CREATE TABLE dropped (x int);
INSERT INTO dropped VALUES (1);

CREATE SCHEMA "Odd Schema";
CREATE TABLE early (id int GENERATED ALWAYS AS IDENTITY (START 5) PRIMARY KEY, gone int, n serial);
CREATE TYPE mood AS ENUM ('sad', 'it''s fine');
CREATE DOMAIN positive AS int DEFAULT 1 NOT NULL CHECK (VALUE > 0);
CREATE TYPE pair AS (m mood, p positive);
ALTER TABLE early DROP gone, ADD pairs pair[], ADD twice int GENERATED ALWAYS AS (n * 2) STORED;
INSERT INTO early (pairs) VALUES (ARRAY[('sad', 2)::pair]), (NULL);
CREATE TABLE "Odd Schema"."All; types" (
  b bool, s int2, l int8, r float4, d float8, n numeric(8, 2), t text UNIQUE, v varchar(5), c char(3),
  y bytea, u uuid, day date, tm time, tz timetz, ts timestamp, tstz timestamptz, span interval,
  j json, jb jsonb, jp jsonpath, grid int[], owner int REFERENCES early ON DELETE CASCADE);
INSERT INTO "Odd Schema"."All; types" VALUES (
  true, 1, 2, 0.1, 1e-300, 1.5, E'tab\tline\n\\.', 'é', 'x', '\x00ff',
  'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'infinity', '12:00', '12:00+02', '2024-02-29 01:02:03.5',
  '2024-02-29 01:02:03+05', '1 mon -2 days', '{"a":  1}', '{"a": [null]}', '$.a[*]', '{{1},{NULL}}', 5);
CREATE INDEX by_expression ON "Odd Schema"."All; types" (lower(t) DESC) INCLUDE (s) WHERE b;
CREATE TABLE parted (k int PRIMARY KEY, v text DEFAULT 'v' CHECK (v <> '')) PARTITION BY RANGE (k);
CREATE TABLE low PARTITION OF parted FOR VALUES FROM (MINVALUE) TO (10);
CREATE TABLE rest PARTITION OF parted DEFAULT;
CREATE INDEX ON parted (v);
INSERT INTO parted (k) VALUES (1), (20);
CREATE TABLE base (a int NOT NULL);
CREATE TABLE derived (b text) INHERITS (base);
INSERT INTO derived VALUES (-1, 'b');
ALTER TABLE base ADD CONSTRAINT late CHECK (a > 0) NOT VALID;
CREATE TABLE nothing ();
INSERT INTO nothing DEFAULT VALUES;
CREATE VIEW outer_view AS SELECT 1 AS k;
CREATE VIEW inner_view AS SELECT k FROM parted;
CREATE OR REPLACE VIEW outer_view AS SELECT k FROM inner_view WHERE k > 1;
CREATE SEQUENCE tickets AS smallint INCREMENT -2 CYCLE;
SELECT nextval('tickets');
COMMENT ON COLUMN early.n IS 'it''s n';

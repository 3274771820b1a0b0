-- What the frozen data directory holds only in its log.
INSERT INTO every_type (id, n, t, jb, m, pos) VALUES (4, 'NaN', 'logged', '{"k": 4}', 'calm', 4);
INSERT INTO shop.items (kind, tags) SELECT 5, ARRAY[7] FROM generate_series(1, 300);
UPDATE shop.items SET kind = 4 WHERE id = 3;
DELETE FROM shop.items WHERE id = 2;
INSERT INTO large SELECT 3, string_agg(md5(i::text), '' ORDER BY i) FROM generate_series(401, 800) i;
INSERT INTO events VALUES ('2019-01-01', 'polar', 100), ('2030-01-01', 'south', 101);
DROP TABLE dropped;
CREATE TABLE logged AS SELECT i FROM generate_series(1, 10) i;
CREATE INDEX ON logged (i);
BEGIN;
INSERT INTO logged VALUES (11);
SAVEPOINT before_twelve;
INSERT INTO logged VALUES (12);
ROLLBACK TO before_twelve;
COMMIT;

-- Written by pg_dump 18 from dump_schema.sql, less comments and blank lines.
\restrict key
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA "Odd Schema";
ALTER SCHEMA "Odd Schema" OWNER TO postgres;
CREATE TYPE public.mood AS ENUM (
    'sad',
    'it''s fine'
);
ALTER TYPE public.mood OWNER TO postgres;
CREATE DOMAIN public.positive AS integer NOT NULL DEFAULT 1
	CONSTRAINT positive_check CHECK ((VALUE > 0));
ALTER DOMAIN public.positive OWNER TO postgres;
CREATE TYPE public.pair AS (
	m public.mood,
	p public.positive
);
ALTER TYPE public.pair OWNER TO postgres;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE "Odd Schema"."All; types" (
    b boolean,
    s smallint,
    l bigint,
    r real,
    d double precision,
    n numeric(8,2),
    t text,
    v character varying(5),
    c character(3),
    y bytea,
    u uuid,
    day date,
    tm time without time zone,
    tz time with time zone,
    ts timestamp without time zone,
    tstz timestamp with time zone,
    span interval,
    j json,
    jb jsonb,
    jp jsonpath,
    grid integer[],
    owner integer
);
ALTER TABLE "Odd Schema"."All; types" OWNER TO postgres;
CREATE TABLE public.arrays (
    b boolean[],
    s smallint[],
    l bigint[],
    r real[],
    d double precision[],
    n numeric(8,2)[],
    t text[],
    v character varying(5)[],
    c character(3)[],
    y bytea[],
    u uuid[],
    days date[],
    tm time without time zone[],
    tz time with time zone[],
    ts timestamp without time zone[],
    tstz timestamp with time zone[],
    span interval[],
    j json[],
    jb jsonb[],
    jp jsonpath[],
    m public.mood[],
    p public.positive[],
    o oid[],
    nm name[],
    ch "char"[]
);
ALTER TABLE public.arrays OWNER TO postgres;
CREATE TABLE public.base (
    a integer NOT NULL
);
ALTER TABLE public.base OWNER TO postgres;
CREATE TABLE public.derived (
    b text
)
INHERITS (public.base);
ALTER TABLE public.derived OWNER TO postgres;
CREATE TABLE public.early (
    id integer NOT NULL,
    n integer NOT NULL,
    pairs public.pair[],
    twice integer GENERATED ALWAYS AS ((n * 2)) STORED
);
ALTER TABLE public.early OWNER TO postgres;
COMMENT ON COLUMN public.early.n IS 'it''s n';
ALTER TABLE public.early ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.early_id_seq
    START WITH 5
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE SEQUENCE public.early_n_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.early_n_seq OWNER TO postgres;
ALTER SEQUENCE public.early_n_seq OWNED BY public.early.n;
CREATE TABLE public.extremes (
    s smallint,
    l bigint,
    r real,
    d double precision,
    n numeric,
    day date,
    tm time without time zone,
    tstz timestamp with time zone,
    span interval,
    y bytea,
    t text,
    jb jsonb
);
ALTER TABLE public.extremes OWNER TO postgres;
CREATE TABLE public.hashed (
    k bigint NOT NULL,
    t text NOT NULL
)
PARTITION BY HASH (k, t);
ALTER TABLE public.hashed OWNER TO postgres;
CREATE TABLE public.hashed_0 (
    k bigint CONSTRAINT hashed_k_not_null NOT NULL,
    t text CONSTRAINT hashed_t_not_null NOT NULL
);
ALTER TABLE public.hashed_0 OWNER TO postgres;
CREATE TABLE public.hashed_1 (
    k bigint CONSTRAINT hashed_k_not_null NOT NULL,
    t text CONSTRAINT hashed_t_not_null NOT NULL
);
ALTER TABLE public.hashed_1 OWNER TO postgres;
CREATE TABLE public.hashed_3 (
    k bigint CONSTRAINT hashed_k_not_null NOT NULL,
    t text CONSTRAINT hashed_t_not_null NOT NULL
);
ALTER TABLE public.hashed_3 OWNER TO postgres;
CREATE TABLE public.parted (
    k integer NOT NULL,
    v text DEFAULT 'v'::text,
    CONSTRAINT parted_v_check CHECK ((v <> ''::text))
)
PARTITION BY RANGE (k);
ALTER TABLE public.parted OWNER TO postgres;
CREATE VIEW public.inner_view AS
 SELECT k
   FROM public.parted;
ALTER VIEW public.inner_view OWNER TO postgres;
CREATE TABLE public.listed (
    day date
)
PARTITION BY LIST (EXTRACT(year FROM day));
ALTER TABLE public.listed OWNER TO postgres;
CREATE UNLOGGED TABLE public.leap (
    day date
);
ALTER TABLE public.leap OWNER TO postgres;
CREATE TABLE public.low (
    k integer CONSTRAINT parted_k_not_null NOT NULL,
    v text DEFAULT 'v'::text,
    CONSTRAINT parted_v_check CHECK ((v <> ''::text))
);
ALTER TABLE public.low OWNER TO postgres;
CREATE TABLE public.moody (
    m public.mood,
    k integer
)
PARTITION BY HASH (m);
ALTER TABLE public.moody OWNER TO postgres;
CREATE TABLE public.moody_0 (
    m public.mood,
    k integer
);
ALTER TABLE public.moody_0 OWNER TO postgres;
CREATE TABLE public.moody_1 (
    m public.mood,
    k integer
);
ALTER TABLE public.moody_1 OWNER TO postgres;
CREATE TABLE public.nothing (
);
ALTER TABLE public.nothing OWNER TO postgres;
CREATE VIEW public.outer_view AS
 SELECT k
   FROM public.inner_view
  WHERE (k > 1);
ALTER VIEW public.outer_view OWNER TO postgres;
CREATE TABLE public.precise (
    ts timestamp(0) without time zone,
    tz time(1) with time zone,
    span interval day to second(2),
    n numeric(2,-3),
    half integer GENERATED ALWAYS AS ((n / (2)::numeric)),
    id bigint NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE public.precise OWNER TO postgres;
ALTER TABLE public.precise ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.precise_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.rarer (
    o oid,
    nm name,
    ch "char",
    place tid,
    class regclass,
    kind regtype,
    m public.mood,
    p public.positive,
    pr public.pair
);
ALTER TABLE public.rarer OWNER TO postgres;
CREATE TABLE public.rest (
    k integer CONSTRAINT parted_k_not_null NOT NULL,
    v text DEFAULT 'v'::text,
    CONSTRAINT parted_v_check CHECK ((v <> ''::text))
);
ALTER TABLE public.rest OWNER TO postgres;
CREATE SEQUENCE public.tickets
    AS smallint
    START WITH -1
    INCREMENT BY -2
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
    CYCLE;
ALTER SEQUENCE public.tickets OWNER TO postgres;
ALTER TABLE ONLY public.hashed ATTACH PARTITION public.hashed_0 FOR VALUES WITH (modulus 2, remainder 0);
ALTER TABLE ONLY public.hashed ATTACH PARTITION public.hashed_1 FOR VALUES WITH (modulus 4, remainder 1);
ALTER TABLE ONLY public.hashed ATTACH PARTITION public.hashed_3 FOR VALUES WITH (modulus 4, remainder 3);
ALTER TABLE ONLY public.listed ATTACH PARTITION public.leap FOR VALUES IN ('2024', NULL);
ALTER TABLE ONLY public.parted ATTACH PARTITION public.low FOR VALUES FROM (MINVALUE) TO (10);
ALTER TABLE ONLY public.moody ATTACH PARTITION public.moody_0 FOR VALUES WITH (modulus 2, remainder 0);
ALTER TABLE ONLY public.moody ATTACH PARTITION public.moody_1 FOR VALUES WITH (modulus 2, remainder 1);
ALTER TABLE ONLY public.parted ATTACH PARTITION public.rest DEFAULT;
ALTER TABLE ONLY public.early ALTER COLUMN n SET DEFAULT nextval('public.early_n_seq'::regclass);
COPY "Odd Schema"."All; types" (b, s, l, r, d, n, t, v, c, y, u, day, tm, tz, ts, tstz, span, j, jb, jp, grid, owner) FROM stdin;
t	1	2	0.1	1e-300	1.50	tab\tline\n\\.	é	x  	\\x00ff	a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11	infinity	12:00:00	12:00:00+02	2024-02-29 01:02:03.5	2024-02-28 20:02:03+00	1 mon -2 days	{"a":  1}	{"a": [null]}	$."a"[*]	{{1},{NULL}}	5
\.
COPY public.arrays (b, s, l, r, d, n, t, v, c, y, u, days, tm, tz, ts, tstz, span, j, jb, jp, m, p, o, nm, ch) FROM stdin;
{t}	{1}	{2}	{0.1}	{1e-300}	{1.50}	{"tab\tline\n\\\\.",NULL,"NULL",""}	{é}	{"x  "}	{"\\\\x00ff"}	{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}	{infinity}	{12:00:00}	{12:00:00+02}	{"2024-02-29 01:02:03.5"}	{"2024-02-28 20:02:03+00"}	{"1 mon -2 days"}	{"{\\"a\\":  1}"}	{"{\\"a\\": [null]}"}	{"$.\\"a\\"[*]"}	[0:1]={sad,NULL}	{1,2}	{7}	{x}	{y}
\.
COPY public.base (a) FROM stdin;
\.
COPY public.derived (a, b) FROM stdin;
-1	b
\.
COPY public.early (id, n, pairs) FROM stdin;
5	1	{"(sad,2)"}
6	2	\N
\.
COPY public.extremes (s, l, r, d, n, day, tm, tstz, span, y, t, jb) FROM stdin;
-32768	-9223372036854775808	NaN	-0	0.0000000000000000000000000000000000000001	4713-01-01 BC	24:00:00	-infinity	infinity	\\x		null
32767	9223372036854775807	3.4028235e+38	5e-324	Infinity	5874897-12-31	00:00:00.000001	294276-12-31 23:59:59+00	-178000000 years	\\x5c2e	\\N\r😀	10000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
\.
COPY public.hashed_0 (k, t) FROM stdin;
1	row 1
2	row 2
4	row 4
6	row 6
7	row 7
8	row 8
13	row 13
14	row 14
15	row 15
16	row 16
18	row 18
19	row 19
\.
COPY public.hashed_1 (k, t) FROM stdin;
11	row 11
20	row 20
\.
COPY public.hashed_3 (k, t) FROM stdin;
3	row 3
5	row 5
9	row 9
10	row 10
12	row 12
17	row 17
\.
COPY public.leap (day) FROM stdin;
2024-02-29
\N
\.
COPY public.low (k, v) FROM stdin;
1	v
\.
COPY public.moody (m, k) FROM stdin;
it's fine	20
\.
COPY public.moody (m, k) FROM stdin;
sad	1
\.
COPY public.nothing  FROM stdin;

\.
COPY public.precise (ts, tz, span, n, id) FROM stdin;
2000-01-01 00:00:01	01:02:03.5-08	1 day 02:03:04.57	12000	1
\.
COPY public.rarer (o, nm, ch, place, class, kind, m, p, pr) FROM stdin;
4294967295	a name	c	(3,4)	public.early	public.mood	it's fine	3	(sad,4)
\N	\N	\N	\N	\N	\N	\N	1	\N
\.
COPY public.rest (k, v) FROM stdin;
20	v
\.
SELECT pg_catalog.setval('public.early_id_seq', 6, true);
SELECT pg_catalog.setval('public.early_n_seq', 2, true);
SELECT pg_catalog.setval('public.precise_id_seq', 1, true);
SELECT pg_catalog.setval('public.tickets', -1, true);
ALTER TABLE ONLY "Odd Schema"."All; types"
    ADD CONSTRAINT "All; types_t_key" UNIQUE (t);
ALTER TABLE ONLY public.early
    ADD CONSTRAINT early_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hashed
    ADD CONSTRAINT hashed_pkey PRIMARY KEY (k, t);
ALTER TABLE ONLY public.hashed_0
    ADD CONSTRAINT hashed_0_pkey PRIMARY KEY (k, t);
ALTER TABLE ONLY public.hashed_1
    ADD CONSTRAINT hashed_1_pkey PRIMARY KEY (k, t);
ALTER TABLE ONLY public.hashed_3
    ADD CONSTRAINT hashed_3_pkey PRIMARY KEY (k, t);
ALTER TABLE public.base
    ADD CONSTRAINT late CHECK ((a > 0)) NOT VALID;
ALTER TABLE ONLY public.parted
    ADD CONSTRAINT parted_pkey PRIMARY KEY (k);
ALTER TABLE ONLY public.low
    ADD CONSTRAINT low_pkey PRIMARY KEY (k);
ALTER TABLE ONLY public.precise
    ADD CONSTRAINT precise_ts_key UNIQUE NULLS NOT DISTINCT (ts) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.rest
    ADD CONSTRAINT rest_pkey PRIMARY KEY (k);
CREATE INDEX by_expression ON "Odd Schema"."All; types" USING btree (lower(t) DESC) INCLUDE (s) WHERE b;
CREATE INDEX documents ON "Odd Schema"."All; types" USING gin (jb jsonb_path_ops);
CREATE INDEX parted_v_idx ON ONLY public.parted USING btree (v);
CREATE INDEX low_v_idx ON public.low USING btree (v);
CREATE INDEX rest_v_idx ON public.rest USING btree (v);
ALTER INDEX public.hashed_pkey ATTACH PARTITION public.hashed_0_pkey;
ALTER INDEX public.hashed_pkey ATTACH PARTITION public.hashed_1_pkey;
ALTER INDEX public.hashed_pkey ATTACH PARTITION public.hashed_3_pkey;
ALTER INDEX public.parted_pkey ATTACH PARTITION public.low_pkey;
ALTER INDEX public.parted_v_idx ATTACH PARTITION public.low_v_idx;
ALTER INDEX public.parted_pkey ATTACH PARTITION public.rest_pkey;
ALTER INDEX public.parted_v_idx ATTACH PARTITION public.rest_v_idx;
ALTER TABLE ONLY "Odd Schema"."All; types"
    ADD CONSTRAINT "All; types_owner_fkey" FOREIGN KEY (owner) REFERENCES public.early(id) ON DELETE CASCADE;
ALTER TABLE public.moody
    ADD CONSTRAINT moody_k_fkey FOREIGN KEY (k) REFERENCES public.parted(k);
\unrestrict key

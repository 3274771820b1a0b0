#!/usr/bin/env python3
"""Times analytic queries on Tenon and on its peers, and compares their answers."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import psycopg
from duck import DuckDb, agrees
from generate import Generator, Row

HERE = Path(__file__).parent
DATABASE = "tpch"
BYTES_PER_WRITE = 1 << 19
SETS = {"tpch": "queries.sql", "everyday": "everyday.sql"}

Connection = psycopg.Connection[Any]


def connect(dsn: str, recreate: bool) -> Connection:
    if recreate:
        with psycopg.connect(dsn, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE IF EXISTS {DATABASE}")
            admin.execute(f"CREATE DATABASE {DATABASE}")
    return psycopg.connect(dsn, dbname=DATABASE, autocommit=True, prepare_threshold=None)


def load(servers: list[Connection], duckdb: DuckDb | None, scale: float) -> None:
    schema = (HERE / "schema.sql").read_text()
    for server in servers:
        server.execute(schema)
    if duckdb is not None:
        duckdb.create(schema)
    for table, rows in Generator(scale).tables().items():
        with tempfile.NamedTemporaryFile("w+") as file:
            file.writelines("\t".join(map(str, row)) + "\n" for row in rows)
            for server in servers:
                file.seek(0)
                with server.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    while chunk := file.read(BYTES_PER_WRITE):
                        copy.write(chunk)
            if duckdb is not None:
                duckdb.load(table, file.name)
    for server in servers:
        server.execute((HERE / "indexes.sql").read_text())
        server.execute("VACUUM ANALYZE")
        for statement in (HERE / "everyday_schema.sql").read_text().split(";\n")[:-1]:
            server.execute(statement)


def best_time(server: Connection, query: str, runs: int) -> tuple[float, list[Row]]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        cursor = server.execute(query)  # It has all rows, but has yet to make objects of them.
        times.append(time.perf_counter() - start)
    return min(times), cursor.fetchall()


def threads_of(tenon: Connection) -> int:
    workers = int(tenon.execute("SHOW max_parallel_workers_per_gather").fetchall()[0][0])
    return min(len(os.sched_getaffinity(0)), 1 + workers)


def compare_with_duckdb(tenon: Connection, duckdb: DuckDb, runs: int) -> bool:
    query = (HERE / SETS["tpch"]).read_text().split("\n\n")[0]
    ours, our_rows = best_time(tenon, query, runs)
    theirs, their_rows = duckdb.best_time(query, runs)
    agree = agrees(our_rows, their_rows)
    print(f"query 1 on {duckdb.threads} threads: Tenon {ours * 1000:.0f} ms, "
          f"DuckDB {theirs * 1000:.0f} ms, {ours / theirs:.2f} times its time"
          f"{'' if agree else '  ANSWERS DIFFER'}")
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenon", required=True, metavar="DSN")
    parser.add_argument("--postgres", required=True, metavar="DSN")
    parser.add_argument("--load", type=float, metavar="SCALE",
                        help=f"first replace the database {DATABASE}; 1 is about 1 GB")
    parser.add_argument("--set", choices=list(SETS), default="tpch", help="of queries")
    parser.add_argument("--duckdb", metavar="PROGRAM", help="compare query 1 with it too")
    parser.add_argument("--duckdb-file", type=Path, default=Path("tpch.duckdb"),
                        help="its database, which --load replaces too")
    parser.add_argument("--runs", type=int, default=3, help="of each query; the best counts")
    parser.add_argument("--explain", action="store_true", help="print Tenon's plans too")
    parser.add_argument("numbers", type=int, nargs="*", metavar="QUERY")
    options = parser.parse_args()

    tenon, postgres = (connect(dsn, options.load is not None)
                       for dsn in (options.tenon, options.postgres))
    duckdb = None
    if options.duckdb is not None:
        duckdb = DuckDb(options.duckdb, options.duckdb_file, threads_of(tenon))
    if options.load is not None:
        load([tenon, postgres], duckdb, options.load)
    queries = (HERE / SETS[options.set]).read_text().split("\n\n")
    ratios, all_agree = [], True
    print("query  Tenon ms  PostgreSQL ms  ratio")
    for number in options.numbers or range(1, len(queries) + 1):
        query = queries[number - 1]
        ours, our_rows = best_time(tenon, query, options.runs)
        theirs, their_rows = best_time(postgres, query, options.runs)
        ratios.append(theirs / ours)
        all_agree &= our_rows == their_rows
        verdict = "" if our_rows == their_rows else "  ANSWERS DIFFER"
        print(f"{number:5}  {ours * 1000:8.1f}  {theirs * 1000:13.1f}  {ratios[-1]:5.2f}{verdict}")
        if options.explain:
            print(*(line for line, in tenon.execute(f"EXPLAIN ANALYZE\n{query}")), sep="\n")
    print(f"geometric mean {geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}")
    if duckdb is not None:
        all_agree &= compare_with_duckdb(tenon, duckdb, options.runs)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())

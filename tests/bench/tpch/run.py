#!/usr/bin/env python3
"""Times 22 queries of TPC-H's shapes on Tenon and on PostgreSQL, and compares their answers."""

from __future__ import annotations

import argparse
import sys
import time
from itertools import islice
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import psycopg
from generate import Generator, Row

HERE = Path(__file__).parent
DATABASE = "tpch"
ROWS_PER_WRITE = 5000

Connection = psycopg.Connection[Any]


def connect(dsn: str, recreate: bool) -> Connection:
    if recreate:
        with psycopg.connect(dsn, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE IF EXISTS {DATABASE}")
            admin.execute(f"CREATE DATABASE {DATABASE}")
    return psycopg.connect(dsn, dbname=DATABASE, autocommit=True, prepare_threshold=None)


def load(servers: list[Connection], scale: float) -> None:
    for server in servers:
        server.execute((HERE / "schema.sql").read_text())
    for table, rows in Generator(scale).tables().items():
        lines = ("\t".join(map(str, row)) + "\n" for row in rows)
        while chunk := "".join(islice(lines, ROWS_PER_WRITE)):
            for server in servers:
                with server.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write(chunk)
    for server in servers:
        server.execute((HERE / "indexes.sql").read_text())
        server.execute("VACUUM ANALYZE")


def best_time(server: Connection, query: str, runs: int) -> tuple[float, list[Row]]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        rows = server.execute(query).fetchall()
        times.append(time.perf_counter() - start)
    return min(times), rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenon", required=True, metavar="DSN")
    parser.add_argument("--postgres", required=True, metavar="DSN")
    parser.add_argument("--load", type=float, metavar="SCALE",
                        help=f"first replace the database {DATABASE}; 1 is about 1 GB")
    parser.add_argument("--runs", type=int, default=3, help="of each query; the best counts")
    parser.add_argument("--explain", action="store_true", help="print Tenon's plans too")
    parser.add_argument("numbers", type=int, nargs="*", metavar="QUERY")
    options = parser.parse_args()

    tenon, postgres = (connect(dsn, options.load is not None)
                       for dsn in (options.tenon, options.postgres))
    if options.load is not None:
        load([tenon, postgres], options.load)
    queries = (HERE / "queries.sql").read_text().split("\n\n")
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
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())

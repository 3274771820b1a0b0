#!/usr/bin/env python3
"""Times JSON_VALUE scans in which every row takes ON ERROR against scans in which none does."""

from __future__ import annotations

import argparse
import sys
import time
from typing import Any, NamedTuple

import psycopg

GOAL = 1.5

Connection = psycopg.Connection[Any]


class Case(NamedTuple):
    """The value of key "v" in the two tables, as SQL over `i`, and how it is read."""

    name: str
    good: str
    bad: str
    clauses: str
    default: str


CASES = [
    Case("text for int", "i", "'x' || i", "'$.v' RETURNING int", "-1"),
    Case("int overflow", "i", "i + 3000000000", "'$.v' RETURNING int", "-1"),
    Case("text for numeric", "i / 4.0", "'x' || i", "'$.v' RETURNING numeric", "-1"),
    Case("bad date", "date '2000-01-01' + i % 9999", "'2000-02-3' || i % 2",
         "'$.v' RETURNING date", "'0001-01-01'"),
    Case("word for date", "date '2000-01-01' + i % 9999", "'unknown'",
         "'$.v' RETURNING date", "'0001-01-01'"),
    Case("no scalar", "'x' || i", "ARRAY[i]", "'$.v' RETURNING text", "''"),
    Case("strict path", "jsonb_build_object('a', i)", "jsonb_build_object('b', i)",
         "'strict $.v.a' RETURNING int", "-1"),
]


def load(server: Connection, table: str, value: str, rows: int) -> None:
    server.execute(f"DROP TABLE IF EXISTS {table}")
    server.execute(
        f"CREATE TABLE {table} AS SELECT jsonb_build_object('id', i, 'v', {value}) AS doc "
        f"FROM generate_series(1, {rows}) i")
    server.execute(f"VACUUM ANALYZE {table}")


def scan_seconds(server: Connection, table: str, case: Case, errors: int) -> float:
    start = time.perf_counter()
    rows = server.execute(
        f"SELECT count(*) FROM {table} WHERE JSON_VALUE(doc, {case.clauses} "
        f"DEFAULT {case.default} ON ERROR) = {case.default}").fetchall()
    seconds = time.perf_counter() - start
    if rows != [(errors,)]:
        sys.exit(f"{case.name}: {rows[0][0]} rows of {table} took ON ERROR, not {errors}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dsn", default="host=127.0.0.1 port=7433 user=postgres")
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--runs", type=int, default=15, help="the best of these counts")
    options = parser.parse_args()

    worst = 0.0
    with psycopg.connect(options.dsn, autocommit=True) as server:
        server.execute("SET max_parallel_workers_per_gather = 0")
        print(f"{'ns a row':18}{'no error':>10}{'all errors':>12}{'ratio':>7}")
        for case in CASES:
            load(server, "on_error_good", case.good, options.rows)
            load(server, "on_error_bad", case.bad, options.rows)
            pairs = [(scan_seconds(server, "on_error_good", case, 0),
                      scan_seconds(server, "on_error_bad", case, options.rows))
                     for _ in range(options.runs)]
            good, bad = (min(times) * 1e9 / options.rows for times in zip(*pairs))
            print(f"{case.name:18}{good:10.1f}{bad:12.1f}{bad / good:7.2f}")
            worst = max(worst, bad / good)
        server.execute("DROP TABLE on_error_good, on_error_bad")
    return 0 if worst <= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())

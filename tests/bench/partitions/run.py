#!/usr/bin/python3
"""Measures tables with many children, on servers that are running and whose database is empty.

`scaling` compares 1,000 children with 10,000 on one server. `checks` compares a point query on
1,000 inheritance children with range CHECKs between servers.
"""

from __future__ import annotations

import argparse
import re
import statistics
import subprocess
import time
from dataclasses import dataclass

import psycopg

ROWS_PER_CHILD = 10
SIZES = (1000, 10000)


@dataclass(frozen=True)
class Family:
    """A parent whose children each take ten keys, as partitions or by CHECK constraints."""

    dsn: str
    partitioned: bool
    children: int

    @property
    def name(self) -> str:
        return f"{'parted' if self.partitioned else 'checked'}_{self.children}"

    def child_statements(self, number: int) -> str:
        child = f"{self.name}_{number}"
        low, high = number * ROWS_PER_CHILD, (number + 1) * ROWS_PER_CHILD
        bounds = (f"PARTITION OF {self.name} FOR VALUES FROM ({low}) TO ({high})"
                  if self.partitioned else
                  f"(CHECK (k >= {low} AND k < {high})) INHERITS ({self.name})")
        return (f"CREATE TABLE {child} {bounds};"
                f"INSERT INTO {child} SELECT k, k FROM generate_series({low}, {high - 1}) k")

    def create(self) -> float:
        """Creates and fills all children in one transaction, and returns the seconds it took."""
        with psycopg.connect(self.dsn, prepare_threshold=None) as connection:
            key = " PARTITION BY RANGE (k)" if self.partitioned else ""
            connection.execute(f"CREATE TABLE {self.name} (k int, v int){key}")
            start = time.perf_counter()
            for first in range(0, self.children, 100):
                connection.execute(";".join(map(self.child_statements, range(first, first + 100))))
            connection.commit()
            seconds = time.perf_counter() - start
            connection.autocommit = True
            connection.execute(f"VACUUM ANALYZE {self.name}")
            keys = self.children * ROWS_PER_CHILD
            answer = connection.execute(
                f"SELECT sum(v), (SELECT v FROM {self.name} WHERE k = 77) FROM {self.name}")
            if answer.fetchone() != (keys * (keys - 1) // 2, 77):
                raise RuntimeError(f"{self.name} gives a wrong answer")
        return seconds

    def drop(self) -> float:
        with psycopg.connect(self.dsn, autocommit=True) as connection:
            start = time.perf_counter()
            connection.execute(f"DROP TABLE {self.name} CASCADE")
            return time.perf_counter() - start

    def point_query(self, pgbench: str, seconds: int, clients: int) -> float:
        """Returns the seconds for each query, sent as text with a random key."""
        script = (f"\\set k random(0, {self.children * ROWS_PER_CHILD - 1})\n"
                  f"SELECT v FROM {self.name} WHERE k = :k;\n")
        report = subprocess.run(
            [pgbench, "--no-vacuum", "--file=-", f"--client={clients}", f"--time={seconds}",
             self.dsn], input=script, stdout=subprocess.PIPE, text=True, check=True).stdout
        return 1 / float(re.findall(r"^tps = ([\d.]+)", report, re.MULTILINE)[0])

    def full_scan(self) -> float:
        """Returns the median seconds of some scans in one session."""
        times = []
        with psycopg.connect(self.dsn, autocommit=True, prepare_threshold=None) as connection:
            for _ in range(15):
                start = time.perf_counter()
                connection.execute(f"SELECT sum(v) FROM {self.name}")
                times.append(time.perf_counter() - start)
        return statistics.median(times)


def print_medians(title: str, rounds: list[list[float]]) -> None:
    """Each round has the seconds of each subject."""
    first, *others = (statistics.median(times) for times in zip(*rounds))
    rest = "".join(f"{other * 1000:12.4g} ms ({other / first:.2f} times)" for other in others)
    print(f"  {title:14}{first * 1000:12.4g} ms{rest}", flush=True)


def measure_scaling(options: argparse.Namespace) -> None:
    for partitioned in (True, False):
        print("partitions" if partitioned else "children with CHECKs", *SIZES)
        families = [Family(options.dsn[0], partitioned, size) for size in SIZES]
        print_medians("creating all", [[family.create() for family in families]])
        with psycopg.connect(options.dsn[0], autocommit=True) as connection:
            connection.execute("CHECKPOINT")
        print_medians("pruned query", [
            [family.point_query(options.pgbench, options.seconds, options.clients)
             for family in families] for _ in range(options.rounds)])
        print_medians("full scan", [
            [family.full_scan() for family in families] for _ in range(options.rounds)])
        print_medians("dropping all", [[family.drop() for family in families]])


def measure_checks(options: argparse.Namespace) -> None:
    families = [Family(dsn, False, SIZES[0]) for dsn in options.dsn]
    for family in families:
        family.create()
    print_medians("point query", [
        [family.point_query(options.pgbench, options.seconds, options.clients)
         for family in families] for _ in range(options.rounds)])
    for family in families:
        family.drop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["scaling", "checks"])
    parser.add_argument("dsn", nargs="+", help="a connection string for each server")
    parser.add_argument("--pgbench", default="pgbench")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--seconds", type=int, default=2, help="of each run of pgbench")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.what == "scaling" and len(options.dsn) != 1:
        parser.error("scaling takes one server")
    (measure_scaling if options.what == "scaling" else measure_checks)(options)


if __name__ == "__main__":
    main()

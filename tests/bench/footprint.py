#!/usr/bin/env python3
"""Measures a real daemon's memory beside large data and idle clients, and its recovery speed."""

from __future__ import annotations

import argparse
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psycopg

MB = 1 << 20
ROW_BYTES = 250
COPY_ROWS = 10_000
IDLE_CONNECTIONS = 1000
MAX_RESIDENT_MB = 300
MAX_IDLE_MB = 100
MIN_RECOVERY_MB_PER_S = 100

Connection = psycopg.Connection[Any]


class Daemon:
    """A tenond that has come to accept connections."""

    def __init__(self, args: argparse.Namespace, home: Path, settings: str) -> None:
        self.port: int = args.port
        self.log = home / "log"
        started = time.perf_counter()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [args.tenond, f"--data_dir={home / 'data'}", "--auth=trust", f"--set={settings}",
                 f"--pg_listen=127.0.0.1:{args.port}", f"--grpc_listen=127.0.0.1:{args.port + 1}"],
                stdout=log, stderr=log)
        while not self.answers():
            if self.process.poll() is not None:
                sys.exit(self.log.read_text())
            time.sleep(0.005)
        self.start_seconds = time.perf_counter() - started

    def connect(self) -> Connection:
        return psycopg.connect(host="127.0.0.1", port=self.port, user="postgres", autocommit=True)

    def answers(self) -> bool:
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def memory_mb(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(field + ":")[1].split()[0]) / 1024


@contextmanager
def running(args: argparse.Namespace, home: Path, settings: str) -> Iterator[Daemon]:
    """Ends the daemon as a crash would."""
    daemon = Daemon(args, home, settings)
    try:
        yield daemon
    finally:
        daemon.process.kill()
        daemon.process.wait()


def value(db: Connection, query: str) -> Any:
    return db.execute(query).fetchall()[0][0]


def load(db: Connection, rows: int) -> None:
    db.execute("CREATE TABLE t (id int PRIMARY KEY, n int, filler text)")
    filler = random.Random(1).randbytes(MB).hex()
    width = ROW_BYTES - 46  # Less the slot, the row's header and the other fields.
    with db.cursor().copy("COPY t FROM STDIN") as copy:
        for first in range(0, rows, COPY_ROWS):
            copy.write("".join(f"{i}\t0\t{filler[i % MB:i % MB + width]}\n"
                               for i in range(first, min(first + COPY_ROWS, rows))))


def update_at_random(db: Connection, rows: int, count: int) -> None:
    """Adds 1 to `count` rows, a statement each."""
    generator = random.Random(2)
    for _ in range(count // 1000):
        with db.transaction():
            db.cursor().executemany("UPDATE t SET n = n + 1 WHERE id = %s",
                                    [(generator.randrange(rows),) for _ in range(1000)])


def report(what: str, figure: float, unit: str, met: bool) -> bool:
    print(f"{what:64}{figure:8.1f} {unit:5}{'' if met else 'MISSED'}", flush=True)
    return met


def large_data(args: argparse.Namespace, home: Path) -> bool:
    rows, updates = args.data_mb * MB // ROW_BYTES, 100_000
    with running(args, home, "shared_buffers=64MB") as daemon, daemon.connect() as db:
        def peak_after(step: str) -> bool:
            peak = daemon.memory_mb("VmHWM")
            return report(f"peak resident after {step}", peak, "MB", peak < MAX_RESIDENT_MB)

        load(db, rows)
        size = value(db, "SELECT pg_relation_size('t')")
        met = peak_after(f"loading {size / MB:.0f} MB")
        assert value(db, "SELECT count(*) FROM t WHERE filler <> ''") == rows
        met &= peak_after("scanning")
        update_at_random(db, rows, updates)
        assert value(db, "SELECT sum(n) FROM t") == updates
        met &= peak_after(f"{updates} random updates")
        db.execute("VACUUM ANALYZE t")
        return peak_after("vacuum and analyze") and met


def recovery(args: argparse.Namespace, home: Path) -> bool:
    """Replays a load, which has large records, then updates, which have small ones."""
    settings = "max_wal_size=16GB,checkpoint_timeout=1h,autovacuum=off"
    rows = 1_000_000

    def replay(what: str, query: str, expected: int) -> bool:
        with running(args, home, settings) as daemon, daemon.connect() as db:
            assert value(db, query) == expected
            replayed = re.search(r"replaying (\d+) bytes", daemon.log.read_text())
            assert replayed is not None
            size = int(replayed[1]) / MB
            rate = size / daemon.start_seconds
            db.execute("CHECKPOINT")
            return report(f"start-up that replays {size:.0f} MB of {what}", rate, "MB/s",
                          rate >= MIN_RECOVERY_MB_PER_S)

    with running(args, home, settings) as daemon, daemon.connect() as db:
        load(db, rows)
    met = replay("COPY", "SELECT count(*) FROM t", rows)
    with running(args, home, settings) as daemon, daemon.connect() as db:
        for part in range(10):
            db.execute(f"UPDATE t SET n = n + 1 WHERE id % 10 = {part}")
    return replay("updates", "SELECT sum(n) FROM t", rows) and met


def idle_connections(args: argparse.Namespace, home: Path) -> bool:
    """Each has run a query on a table, as a pooled connection would have."""
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    with running(args, home, "autovacuum=on") as daemon, ExitStack() as connections:
        load(connections.enter_context(daemon.connect()), 1000)
        before = daemon.memory_mb("VmRSS")
        for i in range(IDLE_CONNECTIONS):
            db = connections.enter_context(daemon.connect())
            assert value(db, f"SELECT n FROM t WHERE id = {i}") == 0
        cost = daemon.memory_mb("VmRSS") - before
        return report(f"{IDLE_CONNECTIONS} idle connections", cost, "MB", cost <= MAX_IDLE_MB)


def main() -> int:
    parts = {"memory": large_data, "recovery": recovery, "connections": idle_connections}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenond", help="an installed daemon")
    parser.add_argument("--only", choices=list(parts))
    parser.add_argument("--port", type=int, default=7532, help="it uses the next one too")
    parser.add_argument("--data-mb", type=int, default=1536)
    args = parser.parse_args()
    met = True
    for name in [args.only] if args.only else parts:
        home = Path(tempfile.mkdtemp(prefix="tenon-footprint-"))
        try:
            met &= parts[name](args, home)
        finally:
            shutil.rmtree(home)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

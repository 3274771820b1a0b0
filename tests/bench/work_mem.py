#!/usr/bin/env python3
"""Measures the extra memory of sorts, hash joins and aggregates of ten times work_mem."""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

from footprint import MB, Daemon, report, running, value

ROW_BYTES = 100  # Of the values in a row of `wide`.
NARROW_ROW_BYTES = 16
INPUT_MULTIPLE = 10
MEMORY_MULTIPLE = 2


def workloads(wide: int, narrow: int) -> dict[str, tuple[str, int]]:
    """Each query has one operator that needs memory, and a known answer."""
    return {
        "sort, wide rows": ("SELECT count(*) FROM (SELECT pad, id FROM wide ORDER BY word OFFSET 0)"
                            " s WHERE pad <> '' AND id > 0", wide),
        "sort, narrow rows": ("SELECT count(id) FROM (SELECT id FROM narrow ORDER BY n OFFSET 0) s",
                              narrow),
        "hash join, wide rows": ("SELECT count(*) FROM wide a JOIN wide b USING (word) "
                                 "WHERE a.pad = b.pad AND a.id = b.id", wide),
        "hash join, narrow rows": ("SELECT count(*) FROM narrow a JOIN narrow b USING (n) "
                                   "WHERE a.id = b.id", narrow),
        "aggregate, wide groups": ("SELECT count(least) FROM (SELECT min(pad) AS least, sum(id) AS "
                                   "total FROM wide GROUP BY word) g WHERE total > 0", wide),
        "aggregate, narrow groups": ("SELECT count(total) FROM (SELECT sum(id) AS total FROM narrow"
                                     " GROUP BY n) g", narrow),
        "DISTINCT": ("SELECT count(*) FROM (SELECT DISTINCT id, word, pad FROM wide) d", wide),
        "count(DISTINCT)": ("SELECT count(DISTINCT word || pad || id) FROM wide", wide),
    }


def wait_until_steady(daemon: Daemon) -> None:
    """After a scan, background work goes on touching memory of the pool for a moment."""
    last = 0.0
    while (now := daemon.memory_mb("VmRSS")) > last + 0.5:
        last = now
        time.sleep(1.5)


def measure(args: argparse.Namespace, home: Path) -> bool:
    input_bytes = INPUT_MULTIPLE * args.work_mem_mb * MB
    wide, narrow = input_bytes // ROW_BYTES, input_bytes // NARROW_ROW_BYTES
    pool_mb = 64 + 8 * input_bytes // MB
    settings = f"work_mem={args.work_mem_mb}MB,shared_buffers={pool_mb}MB,autovacuum=off"
    with running(args, home, settings) as daemon, daemon.connect() as db:
        db.execute("CREATE TABLE wide AS SELECT i::bigint AS id, md5(i::text) AS word, "
                   f"rpad(i::text, 60, '.') AS pad FROM generate_series(1, {wide}) i")
        db.execute("CREATE TABLE narrow AS SELECT i::bigint AS id, i * 2654435761 % 4294967291 AS n"
                   f" FROM generate_series(1, {narrow}) i")
        db.execute("VACUUM ANALYZE")
        db.execute("CHECKPOINT")
    met = True
    for name, (query, expected) in workloads(wide, narrow).items():
        # A new daemon has no freed memory to use again. The scans bring the tables into its pool.
        with running(args, home, settings) as daemon, daemon.connect() as db:
            db.execute("SET enable_mergejoin = off")
            db.execute("SELECT max(id) FROM wide; SELECT max(id) FROM narrow")
            wait_until_steady(daemon)
            Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")  # Resets the peak.
            before, started = daemon.memory_mb("VmRSS"), time.perf_counter()
            answer = value(db, query)
            seconds = time.perf_counter() - started
            if answer != expected:
                sys.exit(f"{name}: {answer}, not {expected}")
            multiple = (daemon.memory_mb("VmHWM") - before) / args.work_mem_mb
            met &= report(f"{name} ({seconds:.1f} s), extra memory over work_mem", multiple, "x",
                          multiple <= MEMORY_MULTIPLE)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenond", help="an installed daemon")
    parser.add_argument("--port", type=int, default=7532, help="it uses the next one too")
    parser.add_argument("--work-mem-mb", type=int, default=32)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tenon-work-mem-") as home:
        return 0 if measure(args, Path(home)) else 1


if __name__ == "__main__":
    sys.exit(main())

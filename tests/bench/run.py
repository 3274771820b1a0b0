#!/usr/bin/python3
"""Builds Tenon optimised, and runs the benchmarks of this folder, each beside its peer.

It exits with 1 if a benchmark misses its goal or two answers differ. Run nothing else meanwhile.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from indexes import servers

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
OPTIMISED = ["--compilation_mode=opt", "--symlink_prefix=/"]
TARGETS = ["//tests/bench/services:benchmark", "//tests/bench/sqlite:benchmark",
           "//tests/bench/stats:point_queries", "//tests/bench:resource_owner_benchmark",
           "//plugins/examples/vector:vector.so"]

Command = list[str | Path]


@dataclass
class Setup:
    """What one benchmark may use. `servers` start when it asks for them, and stop when it ends."""

    prefix: Path
    built: Path
    postgres_bin: Path
    data: Path
    servers: ExitStack

    @property
    def tenond(self) -> Path:
        return self.prefix / "bin/tenond"

    def tenon_dsn(self) -> str:
        server = servers.tenon(self.tenond, self.postgres_bin, self.data)
        return self.servers.enter_context(server).dsn

    def postgres_dsn(self) -> str:
        return self.servers.enter_context(servers.postgres(self.postgres_bin, self.data)).dsn


def script(name: str, *arguments: str | Path) -> Command:
    return [sys.executable, HERE / name, *arguments]


def analytics(setup: Setup) -> list[Command]:
    run = script("tpch/run.py", "--tenon", setup.tenon_dsn(), "--postgres", setup.postgres_dsn())
    duckdb = ["--duckdb", str(setup.postgres_bin / "duckdb"), f"--duckdb-file={setup.data}/duck"]
    return [[*run, "--load=1", *duckdb], [*run, "--set=everyday"]]


def partitions(setup: Setup) -> list[Command]:
    run = script("partitions/run.py", f"--pgbench={setup.postgres_bin}/pgbench")
    tenon = setup.tenon_dsn()
    return [[*run, "scaling", tenon], [*run, "checks", tenon, setup.postgres_dsn()]]


def indexes(setup: Setup) -> list[Command]:
    prefix = shutil.copytree(setup.prefix, setup.data / "with_vector")
    shutil.copy(setup.built / "plugins/examples/vector/vector.so", prefix / "lib/tenon")
    return [script("indexes/run.py", "--tenond", prefix / "bin/tenond", "--postgres",
                   setup.postgres_bin, "--data", setup.data)]


BENCHMARKS: dict[str, Callable[[Setup], list[Command]]] = {
    "analytics": analytics,
    "indexes": indexes,
    "partitions": partitions,
    "services": lambda it: [
        ["bazel", "run", *OPTIMISED, "//tests/bench/services:benchmark", "--", it.postgres_bin]],
    "sqlite": lambda it: [
        [it.built / "tests/bench/sqlite/benchmark", it.data, it.prefix / "lib/tenon"]],
    "json-errors": lambda it: [script("json_on_error.py", "--dsn", it.tenon_dsn())],
    "footprint": lambda it: [script("footprint.py", it.tenond)],
    "work-mem": lambda it: [script("work_mem.py", it.tenond)],
    "statistics": lambda it: [
        [HERE / "stats/count_instructions.sh", it.built / "tests/bench/stats/point_queries",
         it.prefix / "lib/tenon"]],
    "resources": lambda it: [[it.built / "tests/bench/resource_owner_benchmark"]],
}


def build(prefix: Path) -> Path:
    """Returns the folder of the benchmarks' programs."""
    subprocess.run([ROOT / "tools/setup", "--bench"], check=True)
    subprocess.run([ROOT / "tools/install", prefix], check=True)
    subprocess.run(["bazel", "build", *OPTIMISED, *TARGETS], cwd=ROOT, check=True)
    info = subprocess.check_output(["bazel", "info", *OPTIMISED, "bazel-bin"], cwd=ROOT, text=True)
    return Path(info.strip())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, metavar="BIN_DIR",
                        help="with PostgreSQL 18's programs, pgvector installed, and duckdb")
    parser.add_argument("names", nargs="*", metavar="BENCHMARK", help=", ".join(BENCHMARKS))
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")

    missed = []
    with tempfile.TemporaryDirectory(prefix="tenon-bench-") as folder:
        home = Path(folder)
        home.chmod(0o755)  # PostgreSQL may run as another user.
        built = build(home / "prefix")
        for name in options.names or BENCHMARKS:
            print(f"\n== {name}", flush=True)
            data = home / name
            data.mkdir()
            with ExitStack() as started:
                setup = Setup(home / "prefix", built, options.peers.resolve(), data, started)
                results = [subprocess.run(it, cwd=ROOT) for it in BENCHMARKS[name](setup)]
            if any(result.returncode != 0 for result in results):
                missed.append(name)
            shutil.rmtree(data)
    print(f"\nmissed: {', '.join(missed) or 'none'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

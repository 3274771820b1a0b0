"""Runs clang-tidy on built targets, and remembers the files that passed.

A result is keyed on the configuration, the command line and the bytes of every project file that
the compiler read, so only what a change can affect is checked again.
"""

from __future__ import annotations

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / ".clang-tidy"
CACHE = Path.home() / ".cache" / "tenon-clang-tidy"
OUTPUT_OPTIONS = ("-MF", "-o", "-c")


@dataclass(frozen=True)
class Unit:
    """One source file, as Bazel compiles it."""

    source: str
    dependency_file: str
    flags: tuple[str, ...]


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, text=True, capture_output=True).stdout


def parse_command(arguments: list[str]) -> Unit:
    values = {option: arguments[arguments.index(option) + 1] for option in OUTPUT_OPTIONS}
    dropped = {"-MD", *OUTPUT_OPTIONS, *values.values()}
    return Unit(values["-c"], values["-MF"], tuple(a for a in arguments[1:] if a not in dropped))


def find_units(patterns: list[str]) -> list[Unit]:
    query = f'mnemonic("CppCompile", {" + ".join(patterns)})'
    graph = json.loads(output_of("bazel", "aquery", "--output=jsonproto", query))
    units = (parse_command(action["arguments"]) for action in graph.get("actions", []))
    own = {unit.source: unit for unit in units if (ROOT / unit.source).is_file()}
    return [unit for source, unit in sorted(own.items()) if not source.startswith("bazel-")]


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def check(unit: Unit, version: str) -> str:
    """Returns the findings, which are empty if the file is clean."""
    key = hashlib.sha256(digest_of(CONFIG) + repr((version, unit.source, unit.flags)).encode())
    for name in (ROOT / unit.dependency_file).read_text().split()[1:]:
        if not name.startswith("/") and (ROOT / name).is_file():
            key.update(digest_of(ROOT / name))
    passed = CACHE / key.hexdigest()
    if passed.exists():
        return ""
    done = subprocess.run(
        ["clang-tidy", "--quiet", f"--config-file={CONFIG}", unit.source, "--", *unit.flags],
        cwd=ROOT, text=True, capture_output=True)
    if done.returncode != 0:
        return done.stdout or f"{unit.source}: {done.stderr}"
    passed.touch()
    return ""


def main(patterns: list[str]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    units = find_units(patterns)
    run = functools.partial(check, version=output_of("clang-tidy", "--version").split("\n")[0])
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in filter(None, pool.map(run, units)):
            print(findings, flush=True)
            failed += 1
    print(f"clang-tidy: {len(units)} files, {failed} with findings")
    return 1 if failed or not units else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["//..."]))

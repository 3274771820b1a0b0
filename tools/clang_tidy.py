"""Runs clang-tidy on built targets, and remembers the files that passed.

A result is keyed on the configuration, the command line and the bytes of every project file that
the compiler read, so only what a change can affect is checked again. Most of a run's time goes on
system headers, so the files of a folder are checked together, and apart only if that finds fault.
"""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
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
    flags = (a for a in arguments[1:] if a not in dropped and not a.startswith("-frandom-seed"))
    return Unit(values["-c"], values["-MF"], tuple(flags))


def find_units(patterns: list[str]) -> list[Unit]:
    query = f'mnemonic("CppCompile", {" + ".join(patterns)})'
    graph = json.loads(output_of("bazel", "aquery", "--output=jsonproto", query))
    units = (parse_command(action["arguments"]) for action in graph.get("actions", []))
    own = {unit.source: unit for unit in units if (ROOT / unit.source).is_file()}
    return [unit for source, unit in sorted(own.items()) if not source.startswith("bazel-")]


@functools.cache
def digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@functools.cache
def tool_version() -> str:
    return output_of("clang-tidy", "--version").split("\n")[0]


@functools.cache
def passed_marker(unit: Unit) -> Path:
    """The file whose existence says that the unit, as it is now, has passed."""
    key = hashlib.sha256(digest_of(CONFIG) + repr((tool_version(), unit)).encode())
    for name in (ROOT / unit.dependency_file).read_text().split()[1:]:
        if not name.startswith("/") and (ROOT / name).is_file():
            key.update(digest_of(ROOT / name))
    return CACHE / key.hexdigest()


def run_together(units: list[Unit]) -> str:
    """Returns what clang-tidy objects to in the units as one file; empty if nothing."""
    with tempfile.NamedTemporaryFile("w", suffix=Path(units[0].source).suffix) as combined:
        combined.writelines(f'#include "{unit.source}"\n' for unit in units)
        combined.flush()
        source = combined.name if len(units) > 1 else units[0].source
        done = subprocess.run(
            ["clang-tidy", "--quiet", f"--config-file={CONFIG}", source, "--", *units[0].flags,
             "-ferror-limit=0"], cwd=ROOT, text=True, errors="replace", capture_output=True)
    return "" if done.returncode == 0 else done.stdout or f"{source}: {done.stderr}"


def check(units: list[Unit]) -> list[str]:
    """Returns the findings of each unit that has any."""
    if not units:
        return []
    output = run_together(units)
    if output and len(units) == 1:
        return [output]
    # Private names of two files may clash, so a complaint only makes them suspects. One that is
    # not in these files could be due to any of them.
    places = set(re.findall(r"^(?:\./)?(\S+?):\d+:\d+: error", output, re.MULTILINE))
    suspects = [unit for unit in units if unit.source in places]
    if output and (not suspects or len(suspects) != len(places)):
        suspects = units
    for unit in set(units) - set(suspects):
        passed_marker(unit).touch()
    if len(suspects) < len(units):
        return check(suspects)
    return check(suspects[::2]) + check(suspects[1::2])


def main(patterns: list[str]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    units = find_units(patterns)
    groups: dict[tuple[Path, tuple[str, ...]], list[Unit]] = {}
    for unit in units:
        if not passed_marker(unit).exists():
            groups.setdefault((Path(unit.source).parent, unit.flags), []).append(unit)
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(check, sorted(groups.values(), key=len, reverse=True)):
            print(*findings, end="", flush=True)
            failed += len(findings)
    print(f"clang-tidy: {len(units)} files, {failed} with findings")
    return 1 if failed or not units else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["//..."]))

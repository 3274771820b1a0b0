"""DuckDB as a peer, through its command-line program."""

from __future__ import annotations

import csv
import math
import re
import subprocess
from pathlib import Path

from generate import Row

TIMER_LINE = re.compile(r"Run Time \(s\): real ([\d.]+).*\n")


class DuckDb:
    def __init__(self, program: str, file: Path, threads: int) -> None:
        self.command = [program, "-bail", "-csv", "-noheader", str(file)]
        self.file = file
        self.threads = threads

    def run(self, script: str) -> str:
        return subprocess.run(self.command, input=f"SET threads = {self.threads};\n{script}",
                              text=True, stdout=subprocess.PIPE, check=True).stdout

    def create(self, schema: str) -> None:
        self.file.unlink(missing_ok=True)
        self.run(schema)

    def load(self, table: str, tab_separated: str) -> None:
        self.run(f"COPY {table} FROM '{tab_separated}' (DELIMITER '\t', HEADER false);")

    def best_time(self, query: str, runs: int) -> tuple[float, list[list[str]]]:
        """One more run comes first, to read the file into memory."""
        output = self.run(".timer on\n" + f"{query}\n" * (runs + 1))
        answer = TIMER_LINE.split(output)[0].splitlines()
        return min(map(float, TIMER_LINE.findall(output)[1:])), list(csv.reader(answer))


def agrees(rows: list[Row], printed: list[list[str]]) -> bool:
    """DuckDB's averages are floats, so numbers need only be close."""
    def same(value: object, text: str) -> bool:
        try:
            return math.isclose(float(str(value)), float(text), rel_tol=1e-12)
        except ValueError:
            return str(value).rstrip() == text

    return list(map(len, rows)) == list(map(len, printed)) and all(
        same(*pair) for row, line in zip(rows, printed) for pair in zip(row, line))

#!/usr/bin/python3
"""Draws docs/performance.svg from the first table of docs/performance.md."""

from __future__ import annotations

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
LABEL_WIDTH, DECADE_WIDTH, ROW_HEIGHT, TOP = 250, 190, 22, 46
TICKS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def ratios(page: str) -> list[tuple[str, float]]:
    table = re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE)[0]
    heading, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]]
                         for line in table.splitlines())
    return [(row[0].replace("`", ""), float(row[heading.index("Ratio")])) for row in rows]


def position(ratio: float) -> float:
    return round(LABEL_WIDTH + DECADE_WIDTH * math.log10(ratio), 1)


def text(x: float, y: float, anchor: str, words: str) -> str:
    return f'<text x="{x:g}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def chart(rows: list[tuple[str, float]]) -> str:
    highest = max(ratio for _, ratio in rows)
    width, bottom = position(highest) + 60, TOP + ROW_HEIGHT * len(rows)
    parts = ['<rect width="100%" height="100%" fill="white"/>',
             text(width / 2, 24, "middle", "Throughput over PostgreSQL 18's, on a log scale")]
    for tick in (tick for tick in TICKS if tick <= highest):
        parts += [f'<path d="M{position(tick)} {TOP - 4}V{bottom}" stroke="#ddd"/>',
                  text(position(tick), bottom + 16, "middle", f"{tick}×")]
    for number, (name, ratio) in enumerate(sorted(rows, key=lambda row: row[1])):
        y = TOP + ROW_HEIGHT * number
        parts += [f'<path d="M{LABEL_WIDTH} {y + 8}H{position(ratio)}" stroke="#2a6f97" '
                  'stroke-width="15"/>',
                  text(LABEL_WIDTH - 10, y + 13, "end", name),
                  text(max(position(ratio), LABEL_WIDTH) + 6, y + 13, "start", f"{ratio:g}")]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{bottom + 28}" '
            'font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n")


if __name__ == "__main__":
    (DOCS / "performance.svg").write_text(chart(ratios((DOCS / "performance.md").read_text())))

"""Writes a fuzzer's first inputs, made from the statements and literals of the SQL tests.

Usage: seeds.py FUZZER FOLDER
"""
import hashlib
import random
import re
import struct
import sys
from pathlib import Path
from typing import Callable, Iterable, Iterator

SQL_TESTS = Path(__file__).resolve().parent.parent / "sql"
MAX_SEED_BYTES = 500


def statements() -> Iterator[bytes]:
    for path in sorted(SQL_TESTS.rglob("*.test")):
        pattern = rb"^(?:statement|query) [^\n]*\n(.*?)(?:\n----|\n\n|\Z)"
        yield from re.findall(pattern, path.read_bytes(), re.MULTILINE | re.DOTALL)


def literals() -> list[bytes]:
    return sorted({text for sql in statements() for text in re.findall(rb"'([^']+)'", sql)})


def typed_literals() -> Iterator[bytes]:
    """Each literal for a few types: the first byte picks the type, and text if it is even."""
    chooser = random.Random(1)
    for text in literals():
        for _ in range(4):
            yield bytes([2 * chooser.randrange(128)]) + text


def message(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("!I", len(body) + 4) + body


def conversations() -> Iterator[bytes]:
    startup = message(b"", struct.pack("!I", 3 << 16) + b"user\0u\0options\0-c a=b\0\0")
    first = b"n,,n=,r=nonce"
    yield (b"\0" + startup
           + message(b"p", b"SCRAM-SHA-256\0" + struct.pack("!I", len(first)) + first)
           + message(b"p", b"c=biws,r=nonce,p=AAAA"))
    yield b"\0" + message(b"", struct.pack("!I", 80877103)) + startup
    yield b"\1" + message(b"Q", b"copy\0") + message(b"d", b"1\n") + message(b"c", b"")
    yield (b"\1" + message(b"P", b"s\0q\0\0\1\0\0\0\x17")
           + message(b"B", b"\0s\0\0\1\0\0\0\1\0\0\0\1" + b"7\0\0") + message(b"D", b"P\0")
           + message(b"E", b"\0\0\0\0\0") + message(b"C", b"Ss\0") + message(b"S", b""))


TABLES = [
    b'id,name,day\n1,"a ""b""",2024-01-31\n007,\\N,31.01.2024\n',
    b"Title\r\n\r\nid;price;ok\r\n1;1.234,50;TRUE\r\n",
    "\ufeffa\tb\n1\t\u00e9\n".encode("utf-16-le"),
    b'{"a": 1, "b": [null]}\n{"a": 2.5}\n',
    b'[{"a": "x"}, {"b": {}}]',
    b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\3" + b"\0\0\0\1x" * 3 + b"\xff\xff",
]

SEEDS: dict[str, Callable[[], Iterable[bytes]]] = {
    "copy": lambda: (bytes([syntax, 3]) + table for table in TABLES for syntax in range(3)),
    "import": lambda: TABLES,
    "input": typed_literals,
    "json_text": lambda: (text for text in literals() if text[:1] in b'[{"'),
    "jsonb_bytes": lambda: [],
    "jsonpath": lambda: (text for text in literals() if b"$" in text),
    "parser": statements,
    "pgwire": conversations,
    "regex": lambda: (text for text in literals() if re.search(rb"[*+^\\]", text)),
}


def main() -> None:
    for seed in SEEDS[sys.argv[1]]():
        if len(seed) <= MAX_SEED_BYTES:
            Path(sys.argv[2], hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()

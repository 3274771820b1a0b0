"""Seeded tables, and the indexes on them."""

from __future__ import annotations

import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

DOCUMENTS = 1_000_000
CUSTOMERS = 100_000
CITIES = 2_000
TAGS = 500
STATUSES = ["new", "paid", "packed", "shipped", "returned"]

VECTORS = 100_000
DIMENSIONS = 128
CLUSTERS = 100
PROBES = 500

EVENTS = 1_000_000
DEVICES = 20_000


@dataclass(frozen=True)
class Dataset:
    schema: str
    tables: dict[str, Callable[[], Iterator[str]]]  # Each one's lines for COPY.
    index: str
    definition: str  # What follows ON.


def documents() -> Iterator[str]:
    """Orders, with fields from 5 to 100,000 distinct values."""
    draw = random.Random(1)
    for number in range(DOCUMENTS):
        document = {"customer": draw.randrange(CUSTOMERS), "status": draw.choice(STATUSES),
                    "address": {"city": f"city {draw.randrange(CITIES)}",
                                "floor": draw.randrange(12)},
                    "tags": [f"tag {tag}" for tag in draw.sample(range(TAGS), 3)],
                    "gift": draw.random() < 0.1}
        yield f"{number}\t{json.dumps(document)}\n"


def points(count: int, seed: int) -> Iterator[str]:
    """Gaussian clusters, whose centres lie about twice as far apart as two points of one do."""
    place = random.Random(0)
    centres = [[place.gauss(0, 2) for _ in range(DIMENSIONS)] for _ in range(CLUSTERS)]
    draw = random.Random(seed)
    for number in range(count):
        elements = ",".join(f"{draw.gauss(middle, 1):.4f}" for middle in draw.choice(centres))
        yield f"{number}\t[{elements}]\n"


def events() -> Iterator[str]:
    """Readings in the order of their time, from devices that take turns at random."""
    draw = random.Random(4)
    for number in range(EVENTS):
        yield (f"{number}\t{draw.randrange(DEVICES)}\t{number * 3}\t{draw.randrange(1000)}"
               f"\t{draw.getrandbits(128):032x}\n")


def orders(table: str, operator_class: str) -> Dataset:
    return Dataset(f"CREATE TABLE {table} (id int, doc jsonb)", {table: documents},
                   f"{table}_doc", f"{table} USING gin (doc {operator_class})")


DATASETS = {
    "jsonb_ops": orders("orders", "jsonb_ops"),
    "jsonb_path_ops": orders("path_orders", "jsonb_path_ops"),
    "vectors": Dataset(
        f"""CREATE EXTENSION IF NOT EXISTS vector;
            CREATE TABLE items (id int, embedding vector({DIMENSIONS}));
            CREATE TABLE probes (id int PRIMARY KEY, embedding vector({DIMENSIONS}))""",
        {"items": lambda: points(VECTORS, 2), "probes": lambda: points(PROBES, 3)},
        "items_near", "items USING hnsw (embedding vector_l2_ops)"),
    "events": Dataset(
        "CREATE TABLE events (id int PRIMARY KEY, device int, at bigint, reading int, note text)",
        {"events": events}, "events_device", "events (device, at)"),
}

#!/usr/bin/env python3
"""Times index searches on Tenon and on PostgreSQL in turn, and compares their answers."""

from __future__ import annotations

import argparse
import json
import random
import sys
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

import datasets
import servers
from servers import Server

LINES_PER_WRITE = 5000
CHECKED_QUERIES = 50
RECALL_PROBES = 200
WANTED_RECALL = 0.95
SEARCH_WIDTHS = [10, 15, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100, 120, 160, 240, 400, 1000]


@dataclass(frozen=True)
class Workload:
    dataset: str
    query: str
    variables: dict[str, int]  # Each is drawn from 0 up to but without this.
    goal: float

    def script(self) -> str:
        draws = [f"\\set {name} random(0, {end - 1})\n" for name, end in self.variables.items()]
        return "".join(draws) + self.query + ";\n"

    def with_values(self, values: dict[str, int]) -> str:
        query = self.query
        for name, value in values.items():
            query = query.replace(f":{name}", str(value))
        return query


def containments(dataset: str, table: str) -> dict[str, Workload]:
    select = f"SELECT id FROM {table} WHERE doc @> jsonb_build_object"
    return {
        f"{dataset}-one-key": Workload(dataset, f"{select}('customer', :who::int)",
                                       {"who": datasets.CUSTOMERS}, 2),
        f"{dataset}-three-keys": Workload(
            dataset,
            f"{select}('status', 'paid', 'tags', jsonb_build_array('tag ' || :tag::int),"
            " 'address', jsonb_build_object('city', 'city ' || :city::int))",
            {"tag": datasets.TAGS, "city": datasets.CITIES}, 2),
        f"{dataset}-500-rows": Workload(
            dataset,
            f"SELECT count(*), sum(id) FROM {table} WHERE doc @>"
            " jsonb_build_object('address', jsonb_build_object('city', 'city ' || :city::int))",
            {"city": datasets.CITIES}, 2),
    }


NEAREST = Workload("vectors", "SELECT id FROM items ORDER BY embedding <->"
                   " (SELECT embedding FROM probes WHERE id = :probe) LIMIT 10",
                   {"probe": datasets.PROBES}, 1.5)
FIRST = {"first": datasets.EVENTS - 100}
DEVICE = {"which": datasets.DEVICES}
WORKLOADS = {
    **containments("jsonb_ops", "orders"),
    **containments("jsonb_path_ops", "path_orders"),
    "nearest": NEAREST,
    "range-rows": Workload("events", "SELECT id, reading, note FROM events"
                           " WHERE id BETWEEN :first AND :first + 99", FIRST, 2),
    "range-sum": Workload("events", "SELECT sum(reading) FROM events"
                          " WHERE id BETWEEN :first AND :first + 99", FIRST, 2),
    "range-latest": Workload("events", "SELECT at, reading FROM events WHERE device = :which"
                             " ORDER BY at DESC LIMIT 20", DEVICE, 2),
    "range-index-only": Workload("events", "SELECT count(*), max(at) FROM events"
                                 " WHERE device BETWEEN :which AND :which + 3", DEVICE, 2),
}


def load(pair: list[Server], name: str) -> None:
    """Loads a data set on the servers that lack it, and notes how long its index took to build."""
    dataset = datasets.DATASETS[name]
    for server in pair:
        server.rows("CREATE TABLE IF NOT EXISTS loaded (dataset text, build_seconds float8)")
    lacking = [server for server in pair
               if not server.rows(f"SELECT 1 FROM loaded WHERE dataset = '{name}'")]
    if not lacking:
        return
    for server in lacking:
        server.rows(f"DROP TABLE IF EXISTS {', '.join(dataset.tables)}; {dataset.schema}")
    for table, make_lines in dataset.tables.items():
        lines = make_lines()
        while chunk := "".join(islice(lines, LINES_PER_WRITE)):
            for server in lacking:
                with server.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                    copy.write(chunk)
    for server in lacking:
        start = time.perf_counter()
        server.rows(f"CREATE INDEX {dataset.index} ON {dataset.definition}")
        seconds = time.perf_counter() - start
        server.rows(f"VACUUM ANALYZE {', '.join(dataset.tables)}")
        server.rows(f"INSERT INTO loaded VALUES ('{name}', {seconds})")


def prepare(pair: list[Server], name: str) -> bool:
    """Gets a data set into both buffer pools. False if a gin index is larger than PostgreSQL's."""
    load(pair, name)
    dataset = datasets.DATASETS[name]
    sizes = []
    for server in pair:
        for table in dataset.tables:
            server.rows(f"SELECT sum(id) FROM {table}")
        (size, seconds), = server.rows(f"SELECT pg_relation_size('{dataset.index}'), build_seconds"
                                       f" FROM loaded WHERE dataset = '{name}'")
        print(f"{server.name}: {dataset.index} has {size / 1e6:.1f} MB, built in {seconds:.1f} s")
        sizes.append(size)
    return " gin " not in dataset.definition or bool(sizes[0] <= sizes[1])


def answers_agree(pair: list[Server], workload: Workload) -> bool:
    draw = random.Random(5)
    found_rows = False
    for _ in range(CHECKED_QUERIES):
        query = workload.with_values({name: draw.randrange(end)
                                      for name, end in workload.variables.items()})
        ours, theirs = (sorted(server.rows(query)) for server in pair)
        if ours != theirs:
            return False
        found_rows |= bool(ours)
    return found_rows


def exact_neighbours(server: Server, queries: list[str], root: Path) -> list[list[int]]:
    record = root / "neighbours.json"
    if not record.exists():
        server.rows("SET enable_indexscan = off")
        record.write_text(json.dumps([[row for row, in server.rows(query)] for query in queries]))
        server.rows("RESET enable_indexscan")
    return list(json.loads(record.read_text()))


def narrowest_search(server: Server, queries: list[str], exact: list[list[int]]) -> dict[str, str]:
    """The lowest hnsw.ef_search at which the server finds enough of the true neighbours."""
    for width in SEARCH_WIDTHS:
        server.rows(f"SET hnsw.ef_search = {width}")
        found = sum(row in nearest for query, nearest in zip(queries, exact)
                    for row, in server.rows(query))
        recall = found / sum(map(len, exact))
        if recall >= WANTED_RECALL:
            if "items_near" not in str(server.rows(f"EXPLAIN {queries[0]}")):
                raise RuntimeError(f"{server.name} does not use the index")
            print(f"{server.name}: recall@10 is {recall:.3f} at hnsw.ef_search = {width}")
            return {"hnsw.ef_search": str(width)}
    raise RuntimeError(f"{server.name} never reaches a recall of {WANTED_RECALL}")


def measure(pair: list[Server], name: str, options: argparse.Namespace) -> bool:
    workload = WORKLOADS[name]
    settings: list[dict[str, str]] = [{}, {}]
    if workload is NEAREST:
        queries = [workload.with_values({"probe": probe}) for probe in range(RECALL_PROBES)]
        exact = exact_neighbours(pair[1], queries, options.data)
        settings = [narrowest_search(server, queries, exact) for server in pair]
    elif not answers_agree(pair, workload):
        print(f"{name}: THE ANSWERS DIFFER, OR ARE ALL EMPTY")
        return False
    if options.rounds == 0:
        return True
    rounds = [[server.rate(workload.script(), chosen, options.clients, options.seconds)
               for server, chosen in zip(pair, settings)] for _ in range(options.rounds)]
    ours, theirs = (median(rates) for rates in zip(*rounds))
    print(f"{name:26} Tenon {ours:8.0f}/s  PostgreSQL {theirs:8.0f}/s  ratio {ours / theirs:5.2f}"
          f"  goal {workload.goal}", flush=True)
    return bool(ours / theirs >= workload.goal)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenond", type=Path, required=True, help="with vector.so installed")
    parser.add_argument("--postgres", type=Path, required=True, metavar="BINDIR")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR",
                        help="where both servers keep their data from run to run")
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--seconds", type=int, default=3, help="of a round on one server")
    parser.add_argument("--rounds", type=int, default=3, help="the median counts; 0 only loads")
    parser.add_argument("prefixes", nargs="*", default=[""], metavar="WORKLOAD",
                        help="or the start of one, from: " + ", ".join(WORKLOADS))
    options = parser.parse_args()
    chosen = [name for name in WORKLOADS if name.startswith(tuple(options.prefixes))]
    if not chosen:
        parser.error("no such workload")

    options.data = options.data.resolve()
    options.data.mkdir(parents=True, exist_ok=True)
    postgres_bin = options.postgres.resolve()
    with (servers.tenon(options.tenond.resolve(), postgres_bin, options.data) as tenon,
          servers.postgres(postgres_bin, options.data) as postgres):
        pair = [tenon, postgres]
        verdicts = [prepare(pair, dataset)
                    for dataset in dict.fromkeys(WORKLOADS[name].dataset for name in chosen)]
        verdicts += [measure(pair, name, options) for name in chosen]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Tenon and PostgreSQL on loopback, with equal settings and data directories that are kept."""

from __future__ import annotations

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

SETTINGS = {"shared_buffers": "2GB", "work_mem": "64MB", "maintenance_work_mem": "512MB",
            "max_wal_size": "4GB"}
# PostgreSQL's defaults assume a spinning disk and long queries.
POSTGRES_SETTINGS = {"random_page_cost": "1.1", "jit": "off", "unix_socket_directories": ""}
START_SECONDS = 120


@dataclass
class Server:
    name: str
    dsn: str
    pgbench: Path
    connection: psycopg.Connection[Any]

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(sql)
        return cursor.fetchall() if cursor.description else []

    def rate(self, script: str, settings: dict[str, str], clients: int, seconds: int) -> float:
        """Runs a pgbench script as prepared statements, and returns its runs a second."""
        options = " ".join(f"-c {name}={value}" for name, value in settings.items())
        report = subprocess.run(
            [self.pgbench, "--no-vacuum", "--protocol=prepared", "--file=-", f"--client={clients}",
             f"--time={seconds}", self.dsn],
            input=script, env={**os.environ, "PGOPTIONS": options}, stdout=subprocess.PIPE,
            text=True, check=True).stdout
        return float(re.findall(r"^tps = ([\d.]+)", report, re.MULTILINE)[0])


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def connect(dsn: str, process: subprocess.Popen[bytes], log: Path) -> psycopg.Connection[Any]:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return psycopg.connect(dsn, autocommit=True, prepare_threshold=None)
        except psycopg.OperationalError:
            time.sleep(0.05)
    raise RuntimeError(f"the server did not start: see {log}")


@contextmanager
def running(name: str, command: list[str], port: int, root: Path, postgres_bin: Path,
            user: str | None = None) -> Iterator[Server]:
    log = root / f"{name}.log"
    dsn = f"host=127.0.0.1 port={port} user=postgres dbname=postgres sslmode=disable"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, user=user, cwd="/")
    try:
        with connect(dsn, process, log) as connection:
            yield Server(name, dsn, postgres_bin / "pgbench", connection)
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()


@contextmanager
def tenon(tenond: Path, postgres_bin: Path, root: Path) -> Iterator[Server]:
    port = free_port()
    command = [str(tenond), f"--data_dir={root / 'tenon'}", "--auth=trust",
               f"--pg_listen=127.0.0.1:{port}", f"--grpc_listen=127.0.0.1:{free_port()}",
               "--set=" + ",".join(f"{name}={value}" for name, value in SETTINGS.items())]
    with running("Tenon", command, port, root, postgres_bin) as server:
        yield server


@contextmanager
def postgres(postgres_bin: Path, root: Path) -> Iterator[Server]:
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    data = root / "postgres"
    if not data.exists():
        data.mkdir()
        if user is not None:
            shutil.chown(data, user)
        subprocess.run([postgres_bin / "initdb", "--username=postgres", "--auth=trust",
                        "--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=builtin", data],
                       stdout=subprocess.DEVNULL, user=user, cwd="/", check=True)
    port = free_port()
    settings = {**SETTINGS, **POSTGRES_SETTINGS, "listen_addresses": "127.0.0.1", "port": str(port)}
    command = [str(postgres_bin / "postgres"), "-D", str(data)]
    command += [f"--{name}={value}" for name, value in settings.items()]
    with running("PostgreSQL", command, port, root, postgres_bin, user) as server:
        yield server

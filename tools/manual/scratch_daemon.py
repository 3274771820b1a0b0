"""A throwaway installation and server, for programs that run among Bazel's runfiles."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR")) as folder:
        yield Path(folder)


@contextmanager
def installation() -> Iterator[Path]:
    """Gives the prefix."""
    with scratch_folder() as prefix:
        subprocess.run(["sdk/install", prefix], check=True)
        yield prefix


@contextmanager
def server(prefix: Path) -> Iterator[dict[str, str]]:
    """Gives the environment in which `tenon` is that of `prefix`, and talks to a new server."""
    with scratch_folder() as home, subprocess.Popen(
        [f"{prefix}/bin/tenond", f"--data_dir={home}/data", "--set=fsync=off"]
        + ["--grpc_listen=127.0.0.1:0", "--pg_listen="],
        stderr=subprocess.PIPE,
        text=True,
    ) as daemon:
        try:
            assert daemon.stderr is not None
            log = ""
            while not log.endswith(": ready\n"):
                line = daemon.stderr.readline()
                if not line:
                    raise RuntimeError(f"the server did not start:\n{log}")
                log += line
            yield {
                **os.environ,
                "PATH": f"{prefix}/bin:{os.environ['PATH']}",
                "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
                "TENON_ADDRESS": re.findall(r"serving gRPC on (\S+)", log)[0],
                "TENON_PASSWORD": (home / "data/password").read_text().strip(),
                "TMPDIR": str(home),
            }
        finally:
            daemon.kill()

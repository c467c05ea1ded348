"""How the processes of a job find each other: through a store that the first of them serves."""

from __future__ import annotations

import atexit
import functools
import os
import socket
import time
import urllib.parse
from pathlib import Path
from typing import Any

from paddle.base import core

# What `paddle.distributed.launch` calls the variables that torchrun sets.
_PADDLES_VARIABLES = {"RANK": "PADDLE_TRAINER_ID", "WORLD_SIZE": "PADDLE_TRAINERS_NUM"}
# The key that counts the messages in the store. Its server waits a while for them to be read.
UNREAD, _LINGERING_SECONDS = "unread", 30


def _variable(name: str) -> str:
    value = os.environ.get(name) or os.environ.get(_PADDLES_VARIABLES.get(name, name))
    if not value:
        raise ValueError(
            f"the variable {name} is not set; start the script with"
            " `python -m opferry_runtime.distributed.run`"
        )
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@functools.cache
def _store_at(host: str, port: int, is_server: bool, size: int, seconds: int) -> Any:
    """It lasts as long as the process, so that a job can begin a second time on its port."""
    store = core.TCPStore(host, port, is_server, size, seconds)
    if is_server:
        atexit.register(_linger, store)
    return store


def _linger(store: Any) -> None:
    deadline = time.monotonic() + _LINGERING_SECONDS
    while store.add(UNREAD, 0) > 0 and time.monotonic() < deadline:
        time.sleep(0.02)


def _store_of_environment(rank: int, size: int, seconds: int) -> Any:
    if "MASTER_ADDR" not in os.environ and "PADDLE_MASTER" in os.environ:
        host, _, port = os.environ["PADDLE_MASTER"].rpartition(":")
    else:
        host, port = _variable("MASTER_ADDR"), _variable("MASTER_PORT")
    # torchrun serves a store of its own on the port that it names.
    is_taken = os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True"
    return _store_at(host, int(port) + is_taken, rank == 0, size, seconds)


def _store_of_file(path: Path, rank: int, size: int, seconds: int) -> Any:
    """The file only says where the store is, and goes once every rank has read it."""
    if rank == 0:
        path.write_text(f"{socket.gethostname()} {free_port()}\n")
    deadline = time.monotonic() + seconds
    while not (path.exists() and (address := path.read_text()).endswith("\n")):
        if time.monotonic() > deadline:
            raise TimeoutError(f"rank 0 did not write to {path} within {seconds} seconds")
        time.sleep(0.02)
    host, port = address.split()
    host = "127.0.0.1" if host == socket.gethostname() else host
    store = _store_at(host, int(port), rank == 0, size, seconds)
    if rank == 0:
        path.unlink()
    return store


def meet(url: str, rank: int, size: int, seconds: int) -> tuple[Any, int, int]:
    """Returns the store, this process's rank, and the number of processes."""
    parts = urllib.parse.urlparse(url)
    if parts.scheme not in ("env", "tcp", "file"):
        raise RuntimeError(f"init_method begins with env://, tcp:// or file://, unlike {url!r}")
    given = dict(urllib.parse.parse_qsl(parts.query))
    rank, size = (
        value if value >= 0 else int(given.get(name) or _variable(name.upper()))
        for name, value in (("rank", rank), ("world_size", size))
    )
    if not 0 <= rank < size:
        raise ValueError(f"there is no rank {rank} among {size}")
    if parts.scheme == "env":
        return _store_of_environment(rank, size, seconds), rank, size
    if parts.scheme == "file":
        return _store_of_file(Path(parts.path), rank, size, seconds), rank, size
    if not parts.hostname or not parts.port:
        raise ValueError(f"{url!r} lacks a host or a port")
    return _store_at(parts.hostname, parts.port, rank == 0, size, seconds), rank, size

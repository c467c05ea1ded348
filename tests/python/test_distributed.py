"""A converted script works as two processes of Paddle, over gloo on this machine."""

import json
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import convert, run
from support.installing import without_torch

SCRIPT = Path(__file__).with_name("two_ranks.py")


def free_endpoint():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def test_ranks_gather_into_views_and_average_their_gradients(tmp_path):
    (tmp_path / "source").mkdir()
    shutil.copy(SCRIPT, tmp_path / "source")
    output = convert(tmp_path / "source", tmp_path / "output").output
    endpoints = [free_endpoint(), free_endpoint()]

    def as_rank(rank):
        launched = {
            "PADDLE_DISTRI_BACKEND": "gloo",
            "GLOO_SOCKET_IFNAME": "lo",
            "PADDLE_MASTER": endpoints[0],
            "PADDLE_TRAINER_ID": str(rank),
            "PADDLE_TRAINERS_NUM": "2",
            "PADDLE_CURRENT_ENDPOINT": endpoints[rank],
            "PADDLE_TRAINER_ENDPOINTS": ",".join(endpoints),
        }
        command = [sys.executable, output / SCRIPT.name]
        result = run(command, env={**without_torch(), **launched}, timeout=300)
        return json.loads(result.stdout.splitlines()[-1])

    with ThreadPoolExecutor(2) as pool:
        seen = list(pool.map(as_rank, range(2)))
    expected = {
        "ranks": 2,
        "gathered": [[1, 11], [2, 12]],
        "state": {"module.weight": [1, 2]},
        "gradient": [6, 7],
    }
    assert seen == [expected, expected]

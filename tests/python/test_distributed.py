"""Two processes of a converted script see what those of the original do, over Gloo."""

import pickle
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from python.ports import PROGRAMS, converted, on_paddle, on_pytorch

SIZE = 2
PARTS = ("tcp", "file", "reductions", "movements", "messages", "groups", "data_parallel")
PARTS += ("shared_statistics",)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def seen_in(folder):
    return [pickle.loads((folder / f"rank{rank}.pickle").read_bytes()) for rank in range(SIZE)]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("original"), free_port()
    job = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port(), "WORLD_SIZE": str(SIZE)}

    def as_rank(rank):
        on_pytorch(PROGRAMS / "ranks.py", folder, port, RANK=str(rank), **job)

    with ThreadPoolExecutor(SIZE) as pool:
        list(pool.map(as_rank, range(SIZE)))
    return seen_in(folder)


@pytest.fixture(scope="module")
def actual(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    launcher = "-m", "opferry_runtime.distributed.run", "--standalone", f"--nproc_per_node={SIZE}"
    on_paddle(converted("ranks.py", folder), *launcher, "ranks.py", folder, free_port())
    return seen_in(folder)


def assert_same(actual, expected, where):
    if isinstance(expected, np.ndarray):
        np.testing.assert_allclose(actual, expected, 1e-5, 1e-6, err_msg=where, strict=True)
    elif isinstance(expected, dict):
        assert_same(list(actual.items()), list(expected.items()), where)
    elif isinstance(expected, list | tuple):
        assert len(actual) == len(expected), where
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    else:
        assert actual == expected, where


@pytest.mark.parametrize("part", PARTS)
def test_each_rank_sees_the_same(part, actual, expected):
    for rank in range(SIZE):
        assert expected[rank][part]
        assert_same(actual[rank][part], expected[rank][part], f"rank {rank}: {part}")

"""Bad arguments throw before any call into CUDA, so these need no GPU and pass null arrays."""

import time

import pytest
import torch
from torch import bfloat16, float16, float32, float64, int16, int32, int64

from kernels.harness.library import call, scratch
from kernels.harness.operators import ring

_ = None
ONE_DIMENSION = torch.tensor([4, 4, 1])
TOO_WIDE = torch.tensor([[4, 4], [9, 5], [5, 1]])


@pytest.mark.parametrize(
    ("message", "name", "arguments"),
    [
        ("index is float32", "index_add", (_, _, float32, _, float32, 1, 4, 4, 1, 1.0, _, 0)),
        ("size -4 is negative", "index_add", (_, _, float32, _, int64, 1, -4, 4, 1, 1.0, _, 0)),
        ("too large", "index_add", (_, _, float32, _, int64, 2**40, 2**40, 4, 1, 1.0, _, 0)),
        (r"more than 2\^31", "index_add", (_, _, float32, _, int64, 1, 4, 2**31, 1, 1.0, _, 0)),
        ("whole number", "index_add", (_, _, int32, _, int64, 1, 4, 4, 1, 0.5, _, 0)),
        ("no dimension 1", "scatter_add", (_, _, float32, _, int64, ONE_DIMENSION, 1, 1, _)),
        ("index is int16", "scatter_add", (_, _, float32, _, int16, ONE_DIMENSION, 1, 0, _)),
        ("output in dimension 1", "scatter_add", (_, _, float32, _, int64, TOO_WIDE, 2, 0, _)),
        ("not 0", "index_put", (_, _, float32, _, int64, _, 0, 1, 4, 1, _)),
        ("is float16", "index_put", (_, _, float32, _, float16, ONE_DIMENSION, 1, 1, 4, 1, _)),
        ("must be floating", "layer_norm", (2, 2, int32, int32, _, _, _, 1e-5, *[_] * 4)),
        ("do not suit", "layer_norm", (2, 2, float16, bfloat16, _, _, _, 1e-5, *[_] * 4)),
        ("do not suit", "layer_norm_backward", (2, 2, float64, float32, *[_] * 8)),
        ("negative", "layer_norm_backward", (-1, 2, float32, float32, *[_] * 8)),
        ("index is int16", "unique", (_, int64, 4, 1, int16, _)),
        ("empty rows", "unique", (_, int64, 4, 0, int64, _)),
        ("number of values", "unique_padded", (_, int64, 4, 1, int64, *[_] * 5)),
        ("at least one centre", "graph_reindex", (_, 0, _, 4, _, 1, int64, _, _, _, False, _)),
        ("id is float32", "graph_reindex", (_, 2, _, 4, _, 1, float32, _, _, _, True, _)),
        ("input is float32", "llm_int8_linear", (_, float32, _, _, _, 2, 2, 2, 6.0, _)),
        (r"at most 2\^17", "llm_int8_linear", (_, float16, _, _, _, 2, 2, 2**17 + 1, 6.0, _)),
        ("threshold", "llm_int8_linear", (_, float16, _, _, _, 2, 2, 2, torch.nan, _)),
        ("no rank 2 among 2", "c_split_slice", (2, 2, _, 4, 4, float32, _)),
        ("among 0", "c_concat_reorder", (0, _, 4, 4, float32, _)),
        ("no int16", "all_reduce", (0, 0, 1, _, 4, int16, 0, _)),
        ("no rank -1", "register_ring", (1, -1, 2, _, 0)),
        ("need a token", "register_ring", (1, 0, 2, _, 0)),
        ("no ring 1", "forget_ring", (1,)),
    ],
)
def test_bad_arguments(message, name, arguments):
    scratch.peak_bytes = 0
    with pytest.raises(ValueError, match=message):
        call(name, *arguments)
    assert scratch.peak_bytes == 0


COLLECTIVES = {
    "c_concat": (_, 1, 4, float32, _),
    "c_split": (_, 1, 4, float32, _),
    "all_gather": (_, 16, _),
    "all_reduce": (_, 4, float32, 0, _),
}


@pytest.mark.parametrize("name", COLLECTIVES)
@pytest.mark.parametrize(
    ("place", "message"),
    [((8, 1, 2), "there is no ring 8"), ((7, 0, 2), "not rank 0 of 2"), ((7, 1, 3), "not rank 1")],
)
def test_an_unknown_ring_or_a_wrong_rank(name, place, message):
    with ring(7, 1, 2, ""), pytest.raises(ValueError, match=f"{name}: .*{message}"):
        call(name, *place, *COLLECTIVES[name])


def test_a_ring_is_registered_once():
    with ring(7, 0, 1), pytest.raises(ValueError, match="already"):
        call("register_ring", 7, 0, 1, _, 0)


def test_a_token_that_never_comes_is_an_error():
    start = time.monotonic()
    with ring(7, 1, 2, "", 50) as place, pytest.raises(RuntimeError, match="50 ms for the token"):
        call("all_gather", *place, *COLLECTIVES["all_gather"])
    assert time.monotonic() - start >= 0.05


def test_a_made_up_token_is_refused():
    with ring(7, 1, 2, "abc") as place, pytest.raises(ValueError, match="new_ring_token"):
        call("all_gather", *place, *COLLECTIVES["all_gather"])

"""Converted models train to PyTorch's losses, and ports mix with Paddle's own code and files."""

import json
import struct

import numpy as np
import pytest
from tensorboardX.proto.event_pb2 import Event

from python.ports import converted, on_paddle, on_pytorch
from support import ROOT, convert

MODELS = ROOT / "test_corpus" / "models"


@pytest.fixture(scope="module")
def losses(tmp_path_factory):
    first, second = (tmp_path_factory.mktemp(name) for name in ("pytorch", "paddle"))
    on_pytorch("-B", MODELS / "train.py", first, first)
    on_paddle(convert(MODELS, second / "port").output, "train.py", first, second)
    return [json.loads((each / "losses.json").read_text()) for each in (first, second)]


@pytest.mark.parametrize("model", ["resnet", "transformer", "lstm"])
def test_a_model_follows_pytorchs_losses_through_a_resume(losses, model):
    expected, actual = (each[model] for each in losses)
    assert len(expected) == 102  # Each half ends with an evaluation.
    assert expected[-1] < expected[0] * 0.7
    # The port runs the second half twice: from its own checkpoint, and from PyTorch's.
    np.testing.assert_allclose(actual, expected + expected[51:], rtol=0, atol=1e-4)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    result = on_paddle(converted("with_paddle.py", folder), "with_paddle.py", folder)
    return json.loads(result.stdout.splitlines()[-1]) | {"folder": folder}


@pytest.mark.parametrize("name", ["adam", "adamw", "adagrad", "momentum"])
def test_training_resumes_from_the_state_of_paddles_optimizer(mixed, name):
    unbroken, resumed = (np.concatenate(each) for each in mixed[name])
    np.testing.assert_allclose(resumed, unbroken, atol=1e-5)


@pytest.mark.parametrize("is_trusted", [False, True])
def test_paddles_own_files_load(mixed, is_trusted):
    assert mixed[f"state {is_trusted}"] == {
        "weight": ["paddle.float32", [[0, 1, 2], [3, 4, 5]]],
        "half": ["paddle.bfloat16", [1, 1]],
    }


def test_a_summary_writer_logs_tensors(mixed):
    (log,) = (mixed["folder"] / "log").iterdir()
    rest, values = log.read_bytes(), {}
    while rest:  # A record is a length, a checksum, an event, and another checksum.
        end = 12 + struct.unpack_from("<Q", rest)[0]
        event, rest = Event.FromString(rest[12:end]), rest[end + 4 :]
        values |= {(each.tag, event.step): each for each in event.summary.value}
    assert values["loss", 7].simple_value == 1.5
    assert values["weights", 7].histo.sum == 6
    assert (values["image", 7].image.height, values["image", 7].image.width) == (2, 5)

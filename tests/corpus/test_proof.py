"""The proof can fail: each kind of difference is noticed, and so is a wrong archive."""

import dataclasses
import hashlib

import numpy as np
import pytest

from corpus.proof.calls import Call, Outcome, Returned
from corpus.proof.comparison import differences
from corpus.public import cases
from support.corpus import verified_archive

TENSOR = Returned(np.zeros((2, 3), np.float32), (3, 1), None)
SUCCESS = Outcome([TENSOR], None, [np.ones(2)])
FAILURE = Outcome(None, ("IndexError", "too far"), [])


def returning(**changes) -> Outcome:
    return dataclasses.replace(SUCCESS, result=[dataclasses.replace(TENSOR, **changes)])


@pytest.mark.parametrize(
    ("original", "converted"),
    [
        (SUCCESS, returning(values=-TENSOR.values)),
        (SUCCESS, returning(values=TENSOR.values.view(np.int32))),
        (SUCCESS, returning(values=TENSOR.values.reshape(3, 2))),
        (SUCCESS, returning(strides=(1, 2))),
        (SUCCESS, returning(aliased_argument=0)),
        (SUCCESS, dataclasses.replace(SUCCESS, result=[TENSOR, TENSOR])),
        (SUCCESS, dataclasses.replace(SUCCESS, result=[None])),
        (SUCCESS, dataclasses.replace(SUCCESS, storages=[np.zeros(2)])),
        (SUCCESS, FAILURE),
        (FAILURE, SUCCESS),
        (FAILURE, Outcome(None, ("RuntimeError", "too far"), [])),
        (FAILURE, Outcome(None, ("IndexError", "too near"), [])),
    ],
)
def test_a_difference_is_noticed(original, converted):
    call = Call("f", "", [], raises="far" if original.error else None)
    assert list(differences(call, original, original)) == []
    assert list(differences(call, original, converted)) != []


SEEN = cases.Seen("float32", np.array([1.0, 100.0]), True)


@pytest.mark.parametrize(
    "converted",
    [
        {"result": dataclasses.replace(SEEN, values=np.array([1.001, 100.0]))},
        {"result": dataclasses.replace(SEEN, values=np.array([[1.0, 100.0]]))},
        {"result": dataclasses.replace(SEEN, dtype="float64")},
        {"result": dataclasses.replace(SEEN, needs_gradient=False)},
        {"result": SEEN, "gradient": SEEN},
        {"error": ("TypeError", "")},
    ],
)
def test_a_difference_in_the_python_api_is_noticed(converted):
    case, original = cases.Case("f", []), {"result": SEEN}
    assert list(cases.differences(case, original, original)) == []
    assert list(cases.differences(case, original, converted)) != []


def test_an_archive_comes_from_pips_sources_and_must_match_its_checksum(tmp_path, monkeypatch):
    (tmp_path / "demo-1.0.tar.gz").write_bytes(b"content")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    cache = tmp_path / "cache"

    with pytest.raises(ValueError, match="checksum"):
        verified_archive("demo", "demo-1.0.tar.gz", "0" * 64, cache)
    assert list(cache.iterdir()) == []
    checksum = hashlib.sha256(b"content").hexdigest()
    assert verified_archive("demo", "demo-1.0.tar.gz", checksum, cache).read_bytes() == b"content"

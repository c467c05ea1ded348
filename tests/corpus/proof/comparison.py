"""What it takes for a converted call to count as the same as the original: the same bits."""

from collections.abc import Iterator
from typing import Any

from corpus.proof.calls import Call, Outcome, Returned
from support import comparing


def differences(call: Call, original: Outcome, converted: Outcome) -> Iterator[str]:
    for outcome in (original, converted):
        if call.raises is None and outcome.error:
            yield f"unexpected errors: {original.error} and {converted.error}"
            return
        if call.raises is not None and (not outcome.error or call.raises not in outcome.error[1]):
            yield f"expected an error about {call.raises!r}, got {outcome.error}"
            return
    pair = _whole(original), _whole(converted)
    yield from map(str, comparing.differences(*pair, comparing.BIT_FOR_BIT, "outcome"))


def _whole(outcome: Outcome) -> dict[str, Any]:
    result = comparing.Raised(*outcome.error) if outcome.error else _seen(outcome.result)
    return {"result": result, "arguments": outcome.storages}


def _seen(value: Any) -> Any:
    if isinstance(value, Returned):
        storage = f"of argument {value.aliased_argument}"
        return comparing.Tensor.of(value.values, strides=value.strides, storage=storage)
    return type(value)(map(_seen, value)) if isinstance(value, list | tuple) else value

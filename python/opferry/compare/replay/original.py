"""Replays calls on the original, in a fresh process.

That gives the gradients, and shows that the recording holds all that a call depends on. One that
PyTorch cannot repeat from it would differ on any port.
"""

from __future__ import annotations

import contextlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..calls import AUTOGRAD, CONSTRUCTOR, Call, Json
from ..comparator import Raised, Tensor, differences
from ..errors import UNREPEATABLE, IncomparableError, last_words
from ..judging import judge
from ..outcome import Outcome
from ..recorder import hooks
from ..settings import Criteria, Settings
from ..store import Store
from .finder import Finder, MissingError, UnimportableError
from .running import Runner
from .variants import variants_of

# So many calls of a function are made twice here, if they are quick, to find hidden state.
_REPEATS, _QUICK_SECONDS = 2, 0.05


class Original:
    def __init__(self, settings: Settings, on_call: Callable[[], None]) -> None:
        wrappers = hooks.install(settings, journal=False)
        _shift_seeds()  # Only now is PyTorch imported, which the hooks have to see.
        from ..pytorch_side import PyTorch

        assert wrappers.recorder is not None
        self._recorder, side = wrappers.recorder, PyTorch()
        self._store = Store(settings.folder, settings.max_bytes)
        finder = Finder(side, settings.tree, {})
        self.runner = Runner(side, settings.tree, finder, self._store, on_call)
        self._counts: Counter[str] = Counter()
        self._stateful: set[str] = set()

    def answer(self, request: Json) -> Json:
        call = Call.from_json(request["call"])
        if request.get("vary"):
            found: list[Call] = []
            with contextlib.suppress(IncomparableError):
                found += variants_of(call, self._store)
            return {"calls": [each.to_json() for each in found]}
        inner: list[Call] = []
        is_missing = False
        try:
            call.outcome = self._outcome(call, inner)
        except MissingError as error:
            call.leave_out(f"a fresh process of the original cannot find it: {error}")
            is_missing = True
        except UnimportableError as error:
            cause = last_words(error.__cause__ or error)
            call.leave_out(f"a fresh process of the original cannot load {error}: {cause}")
        except IncomparableError as error:
            call.leave_out(str(error))
        except Exception as error:
            call.leave_out(f"its inputs cannot be made again: {last_words(error)}")
        self.runner.side.synchronize()  # After a kernel's failure, this ends the process.
        calls = [] if call.reason else [replace(each, variant=call.variant) for each in inner]
        return {
            "call": call.to_json(),
            "calls": [c.to_json() for c in calls],
            "is_missing": is_missing,
        }

    def _outcome(self, call: Call, inner: list[Call]) -> Json:
        @contextlib.contextmanager
        def recorded() -> Iterator[None]:
            with self._recorder.calls_within(call) as found:
                yield
            inner.extend(found)

        is_new = call.outcome is None
        forward = recorded if is_new else contextlib.nullcontext
        # The command may never have run the backward pass, whose calls are the project's too.
        backward = recorded if call.function.kind == AUTOGRAD else contextlib.nullcontext
        outcome = self.runner.run(call, forward, backward).outcome
        if is_new and Raised in (type(outcome.result), type(outcome.gradients)):
            raise IncomparableError("the original refuses it")

        if not is_new and isinstance(outcome.result, Raised) and not call.has_raised:
            message = " ".join(outcome.result.message.split())[:200]
            raise IncomparableError(f"with only what is recorded, the original raises: {message}")

        name, packed = str(call.function), outcome.pack(self._store)
        is_identical = not is_new and json.dumps({**packed, "gradients": None}) == json.dumps(
            call.outcome
        )
        recorded_ones = (
            [] if is_new or is_identical else [Outcome.unpack(call.outcome, self._store)]
        )
        self._counts[name] += 1
        is_repeated = is_new or (self._counts[name] <= _REPEATS and call.seconds < _QUICK_SECONDS)
        repeats = [self.runner.run(call).outcome] if is_repeated else []
        if call.function.kind == CONSTRUCTOR:
            _forget_drawn_values(outcome, recorded_ones + repeats)
            packed = outcome.pack(self._store)

        def any_differs(others: list[Outcome]) -> bool:
            return any(judge(call, outcome, other, Criteria()).differences for other in others)

        if any_differs(repeats):
            self._stateful |= set() if is_new else {name}
        elif name not in self._stateful and not any_differs(recorded_ones):
            return packed
        raise IncomparableError(UNREPEATABLE)


def _forget_drawn_values(outcome: Outcome, others: list[Outcome]) -> None:
    """Of weights that start at random, only the dtype and the shape can be compared."""
    for label, tensor in outcome.state.items():
        again = [other.state.get(label) for other in others]
        if isinstance(tensor, Tensor) and any(differences(tensor, each, {}) for each in again):
            outcome.state[label] = replace(tensor, values=None)


def _shift_seeds() -> None:
    """What is drawn under a fixed seed repeats under PyTorch, but not under another framework."""
    import torch

    plain_seed, plain_generator = torch.manual_seed, torch.Generator

    class AnyGenerator(type(plain_generator)):  # type: ignore[misc]
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, plain_generator)

    class Generator(plain_generator, metaclass=AnyGenerator):  # type: ignore[misc, valid-type]
        def manual_seed(self, seed: int) -> Any:
            return super().manual_seed(seed ^ 1)

    def manual_seed(seed: Any) -> Any:
        return plain_seed(int(seed) ^ 1)

    vars(torch).update(manual_seed=manual_seed, Generator=Generator)
    vars(torch.random).update(manual_seed=manual_seed)

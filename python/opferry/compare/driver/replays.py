"""Takes all the calls of a recording through a worker, for the original or for the port."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator

from ..calls import Call, Json
from ..errors import UNREPEATABLE
from .progress import Progress
from .worker import CasualtyError, Worker

_SLOWER = 20  # A port may take so many times as long as the original, beyond the time limit.
_VARIED = 3  # Calls of each function.
# Each costs a new process, and a hang the whole time limit too, so a function gets only a few.
_COST_OF = {"crash": 1, "timeout": 3}
_MOST_COST = 3
_TRIES, _QUICK_SECONDS = 16, 0.01  # To see whether a call draws in the port too.


class _Casualties:
    def __init__(self) -> None:
        self._costs: Counter[str] = Counter()
        self._calls: set[str] = set()

    def add(self, call: Call, error: CasualtyError) -> None:
        culprit = call.function.module if error.was_loading else str(call.function)
        self._costs[culprit] += _COST_OF[error.kind]
        self._calls.add(call.id)

    def reason_to_spare(self, call: Call) -> str:
        reason = ""
        if max(self._costs[call.function.module], self._costs[str(call.function)]) >= _MOST_COST:
            reason = "earlier calls of it crashed or hung"
        elif not self._calls.isdisjoint(call.inner):
            reason = "a call inside it crashed or hung"
        self._calls |= {call.id} if reason else set()
        return reason


class _Queue:
    """Shows progress. A call may be put back once, for a library that a later call builds."""

    def __init__(self, calls: Iterable[Call], step: str) -> None:
        self.waiting = deque(call for call in calls if not call.reason)
        self._step = step
        self._put_back: set[str] = set()

    def __iter__(self) -> Iterator[Call]:
        done = 0
        with Progress(self._step) as progress:
            while self.waiting:
                progress.show(f"{done} of {done + len(self.waiting)} calls")
                yield self.waiting.popleft()
                done += 1

    def puts_back(self, call: Call, reply: Json) -> bool:
        if not (reply.get("is_missing") and call.function.is_native) or call.id in self._put_back:
            return False
        self._put_back.add(call.id)
        self.waiting.append(call)
        return True


def _ask(worker: Worker, call: Call, timeout: float, **more: object) -> Json:
    return worker.ask({"call": call.to_json(), **more}, timeout + _SLOWER * call.seconds)


def repeat_on_original(
    worker: Worker, calls: dict[str, Call], first: Iterable[Call], timeout: float, step: str
) -> None:
    """Gives each call its gradients, or a reason. Adds to `calls` those that this leads to."""
    queue, casualties = _Queue(first, step), _Casualties()
    for call in queue:
        is_trial, reply = call.outcome is None, {}
        try:
            if reason := casualties.reason_to_spare(call):
                call.leave_out(f"in the original, {reason}")
            else:
                reply = _ask(worker, call, timeout)
        except CasualtyError as error:
            casualties.add(call, error)
            call.leave_out(f"the original cannot repeat it: {error}")
        if queue.puts_back(call, reply):
            continue
        for inner in map(Call.from_json, reply.get("calls", ())):
            if calls.setdefault(inner.id, inner) is inner and not inner.reason:
                queue.waiting.append(inner)
        repeated = Call.from_json(reply["call"]) if reply else call
        if not (is_trial and repeated.reason):
            calls[call.id] = repeated


def variants(worker: Worker, calls: Iterable[Call], timeout: float) -> list[Call]:
    found: list[Call] = []
    shapes: dict[str, set[str]] = {}
    for call in (each for each in calls if not each.reason):
        seen = shapes.setdefault(str(call.function), set())
        form = repr([(each["dtype"], each["shape"]) for each in call.inputs["tensors"]])
        if form not in seen and len(seen) < _VARIED and not call.has_raised:
            seen.add(form)
            found += map(Call.from_json, _ask(worker, call, timeout, vary=True)["calls"])
    return found


def replay_on_port(worker: Worker, calls: Collection[Call], timeout: float) -> dict[str, Json]:
    """The verdicts of replay/port.py, by the id of the call."""
    verdicts: dict[str, Json] = {}
    queue, casualties = _Queue(calls, "replaying on the port"), _Casualties()
    for call in queue:
        try:
            reason = casualties.reason_to_spare(call)
            verdicts[call.id] = {"reason": reason} if reason else _ask(worker, call, timeout)
        except CasualtyError as error:
            casualties.add(call, error)
            message = f"before the call, {error}" if error.was_loading else str(error)
            failure = {"kind": error.kind, "message": message, "error": None}
            verdicts[call.id] = {"differences": [failure]}
        queue.puts_back(call, verdicts[call.id])
    for call in _perhaps_random(calls):
        found = verdicts[call.id].get("differences")
        if found and found[0]["error"] and _varies(worker, call, timeout, found):
            verdicts[call.id] = {"reason": UNREPEATABLE}
    return verdicts


def _perhaps_random(calls: Collection[Call]) -> Iterator[Call]:
    """The compared calls of functions with a part in what the original could not repeat.

    C++ with a generator of its own gives a small result twice every so often.
    """
    unrepeatable = [call for call in calls if call.reason == UNREPEATABLE]
    keys = {key for call in unrepeatable for key in (call.id, *call.inner)}
    functions = {call.function for call in calls if call.id in keys}
    found: set[str] = set()
    for call in (each for each in calls if not each.reason):
        if call.function in functions or not found.isdisjoint(call.inner):
            found.add(call.id)
            yield call


def _varies(worker: Worker, call: Call, timeout: float, first: Json) -> bool:
    tries = range(_TRIES if call.seconds < _QUICK_SECONDS else 1)
    try:
        return any(_ask(worker, call, timeout).get("differences") != first for _ in tries)
    except CasualtyError:
        return False

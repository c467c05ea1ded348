"""Records one call: its inputs before, its outcome after, and which calls it made."""

from __future__ import annotations

import contextlib
import hashlib
import json
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from ..calls import PYTHON, Call, Name
from ..errors import IncomparableError, last_words
from ..outcome import Observer, Unseen
from ..pytorch_side import PyTorch
from ..settings import Settings
from ..store import Store
from ..tree import is_harness
from .effects import EFFECTS, has_drawn_since, random_state
from .encoder import Encoder
from .journal import Journal
from .objects import Objects
from .sampling import Admission, samplers
from .wrappers import Function, Wrappers, callers

RANDOM = "it draws random numbers"
_READS = "it reads a file"
_WRITES = "it writes a file, starts a process or uses the network, which must not happen twice"
# Of each function that a recorded call calls, so many calls are recorded whatever the sample says.
# Without them, a fault would be blamed on the caller.
_INNER_CALLS = 16
_REPEAT = 1 / 8  # What it costs of a budget to find that a call is known.
_SIDE = PyTorch()
_NO_NAME = Name(PYTHON, "", "")


@dataclass
class Caller:
    """A recorded call that has not ended."""

    call: Call
    counts: Counter[Function] = field(default_factory=Counter)
    new_calls: int = 0  # At any depth.
    overhead: float = 0.0  # The seconds that recording those took.

    def wants(self, function: Function) -> bool:
        self.counts[function] += 1
        if self.counts[function] == _INNER_CALLS + 1:
            self.call.more_inner.append(str(function.name))
        return self.counts[function] <= _INNER_CALLS


class _Current(Caller):
    """The same, with what it takes to finish its record."""

    def __init__(self, call: Call, admission: Admission, encoder: Encoder, start: float) -> None:
        super().__init__(call)
        self.admission, self.encoder, self.start = admission, encoder, start
        self.size = sum(memory.size for memory in encoder.inputs.memories)
        self.result: Any = None


class _Thread(threading.local):
    caller: Caller | None = None
    is_busy = False  # With recording, which may run a property of the project's.


class Recorder:
    def __init__(self, wrappers: Wrappers, settings: Settings, journal: Journal | None) -> None:
        """With no journal, it records only during `calls_within`."""
        self._wrappers, self._tree, self._journal = wrappers, settings.tree, journal
        self._store = Store(settings.folder, settings.max_bytes)
        self._objects = Objects(wrappers)
        self._samplers = samplers(settings.sample)
        self._known: set[str] = set()
        self._within: list[Call] = []
        self._thread = _Thread()
        self._outermost: Caller | None = None  # A backward pass on a GPU has a thread of its own.

    @contextlib.contextmanager
    def calls_within(self, call: Call) -> Iterator[list[Call]]:
        """Records what is called meanwhile as inner calls of `call`, and gives the new ones."""
        self._outermost, self._within = Caller(call), []
        self._known.clear()
        try:
            yield self._within
        finally:
            self._outermost = None

    def call(
        self,
        function: Function,
        callee: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        constructed: object = None,
    ) -> Any:
        thread = self._thread
        caller = thread.caller or self._outermost
        if thread.is_busy or (caller is None and self._journal is None):
            return callee(*args, **kwargs)
        is_forced = caller is not None and caller.wants(function)
        if admission := self._samplers[function].admit(args, kwargs, is_forced):
            current = self._begin(function, admission, args, kwargs)
            if caller is not None:
                caller.call.inner.append(current.call.id)
            if current.call.id not in self._known:
                with self._recording(current, caller, constructed):
                    current.result = callee(*args, **kwargs)
                return current.result
            admission.charge(_REPEAT, 0, current.size, 0)
        if self._journal is not None:
            self._journal.passed_over += 1
        return callee(*args, **kwargs)

    def construct(
        self,
        function: Function | None,
        instance: object,
        initialise: Callable[..., None],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> None:
        """Notes how an object is made. With a function, that is also a call to compare."""
        construction, made = self._objects.begin(instance), Call("", _NO_NAME)
        with self._guarded(made):
            _check_modes(may_autocast=True)
            made.inputs = self._encoder(None).encode(args, kwargs)
        writes = EFFECTS.writes
        if function is None:
            initialise(*args, **kwargs)
        else:
            self.call(function, initialise, args, kwargs, constructed=instance)
        construction.inputs = made.inputs
        construction.reason = made.reason or (_WRITES if EFFECTS.writes != writes else "")
        with self._guarded(made):
            self._objects.finish(instance, construction)

    def _encoder(self, function: Function | None) -> Encoder:
        return Encoder(self._wrappers, self._objects, self._store, function)

    def _begin(self, function: Function, admission: Admission, args: Any, kwargs: Any) -> _Current:
        call, encoder, start = Call("", function.name), self._encoder(function), time.perf_counter()
        with self._guarded(call):
            _check_modes()
            _SIDE.synchronize()
            call.inputs = encoder.encode(args, kwargs)
        likeness = call.inputs or [call.reason, repr(admission.signature)]
        identity = json.dumps([function.name.kind, str(function.name), likeness])
        call.id = hashlib.sha256(identity.encode()).hexdigest()[:20]
        return _Current(call, admission, encoder, start)

    @contextlib.contextmanager
    def _recording(
        self, current: _Current, caller: Caller | None, constructed: object
    ) -> Iterator[None]:
        call, effects = current.call, replace(EFFECTS)
        state = [] if call.reason else random_state()
        outer, self._thread.caller = self._thread.caller, current
        start, error = time.perf_counter(), None
        try:
            yield
        except Exception as raised:
            error = raised
            raise
        except BaseException:
            call.leave_out("it ends the program, or the test")
            raise
        finally:
            self._thread.caller = outer
            call.seconds = time.perf_counter() - start - current.overhead
            if not call.reason:
                with self._guarded(call):
                    if constructed is None and has_drawn_since(state):
                        raise IncomparableError(RANDOM)
                    if effects != EFFECTS:
                        raise IncomparableError(
                            _READS if effects.writes == EFFECTS.writes else _WRITES
                        )
                    self._observe(current, error, constructed)
            del error  # It holds this frame.
            self._end(current, caller)

    def _observe(self, current: _Current, error: Exception | None, constructed: object) -> None:
        call, inputs, result = current.call, current.encoder.inputs, current.result
        _SIDE.synchronize()
        call.watched = current.encoder.watched()
        if constructed is not None and error is None:
            members = self._objects.members(result := constructed)
            call.watched += [(-1, path) for path, value in members if _SIDE.is_tensor(value)]
        observer = Observer(_SIDE, self._tree, inputs, self._store)
        outcome = observer.outcome(call, result, error)
        if constructed is None and not call.inputs["tensors"] and not call.watched:
            if isinstance(outcome.result, Unseen):
                raise IncomparableError(
                    f"its result cannot be compared: it is a {type(result).__name__}"
                )
            if outcome.result is None and call.inner:
                raise IncomparableError("it only drives other calls, with no tensor and no result")
        call.outcome = outcome.pack(self._store)

    def _end(self, current: _Current, caller: Caller | None) -> None:
        call = current.call
        call.inner = list(dict.fromkeys(call.inner))
        call.is_direct = self._journal is not None and not self._is_called_by_project()
        self._known.add(call.id)
        current.admission.charge(1, current.new_calls, current.size, call.seconds)
        if caller is not None:
            caller.new_calls += 1 + current.new_calls
            caller.overhead += time.perf_counter() - current.start - call.seconds
        if self._journal is not None:
            self._journal.add(call)
        else:
            self._within.append(call)

    def _is_called_by_project(self) -> bool:
        main = getattr(sys.modules["__main__"], "__file__", None)
        files = (self._wrappers.relative(file) for file in callers() if file != main)
        return any(file and not is_harness(file) for file in files)

    @contextlib.contextmanager
    def _guarded(self, call: Call) -> Iterator[None]:
        """Whatever goes wrong in recording a call, the command goes on as it would have."""
        was_busy, self._thread.is_busy = self._thread.is_busy, True
        try:
            yield
        except IncomparableError as error:
            call.leave_out(str(error))
        except Exception as error:
            call.leave_out(f"it cannot be recorded: {last_words(error)}")
        finally:
            self._thread.is_busy = was_busy


def _check_modes(may_autocast: bool = False) -> None:
    if torch._C._len_torch_dispatch_stack() or torch._C._are_functorch_transforms_active():
        raise IncomparableError("it runs under a tracer, or a transform such as vmap")
    if torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():  # type: ignore[no-untyped-call]
        raise IncomparableError("it runs while a CUDA graph is captured")
    if not may_autocast and torch._C._is_any_autocast_enabled():
        raise IncomparableError("it runs under autocast, whose choice of dtypes is PyTorch's own")

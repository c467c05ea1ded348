"""Running C++ on data that was made up, where a crash, a hang or a side effect does no harm."""

from __future__ import annotations

import faulthandler
import os
import pickle
import resource
import signal
import threading
import warnings
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import paddle

_Result = TypeVar("_Result")


class TrialError(Exception):
    pass


def in_a_child(function: Callable[[], _Result], seconds: float) -> _Result:
    """What `function` returns in a forked process, eagerly and on the CPU."""
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The time limit ends a deadlock.
        child = os.fork()
    if child == 0:
        _serve(function, seconds, writer)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    status = os.waitpid(child, 0)[1]
    if os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGALRM:
        raise TrialError(f"it took more than {seconds:.0f} seconds")
    if status != 0 or not answer:
        raise TrialError("it crashed")
    result: _Result
    result, error = pickle.loads(answer)
    if error is not None:
        raise TrialError(error)
    return result


def _serve(function: Callable[[], Any], seconds: float, writer: int) -> NoReturn:
    def work() -> None:
        answer: tuple[Any, str | None]
        try:
            with paddle.base.dygraph.guard(paddle.CPUPlace()):
                answer = function(), None
        except Exception as error:
            answer = None, f"{type(error).__name__}: {error}"
        with open(writer, "wb") as pipe:
            pickle.dump(answer, pipe)

    try:
        _be_quiet()
        signal.setitimer(signal.ITIMER_REAL, seconds)
        # A new thread has neither the graph that is being built nor OpenMP's lost workers.
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    finally:
        os._exit(0)


def _be_quiet() -> None:
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for each in (signal.SIGALRM, signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGABRT):
        signal.signal(each, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)

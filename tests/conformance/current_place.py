"""Notices when converted code lets Paddle choose a tensor's device.

PyTorch makes a tensor on the CPU, or beside its operands. Paddle's own Python makes it on the
current place, which in a GPU build is the GPU. A CPU build gives the same result either way, so the
question itself is watched for.
"""

import re
import sys
import types
from pathlib import Path

from paddle.base import framework

# These name the current device, seed it, or make a number that stays on the CPU.
_HARMLESS = re.compile(r"get_device|seed|arange > fill_constant")

askers: list[str] = []


def _is_paddles(frame: types.FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] == "paddle"


def _note(frame: types.FrameType | None) -> None:
    names = []
    while frame is not None and _is_paddles(frame):
        names.append(frame.f_code.co_name)
        frame = frame.f_back
    calls = " > ".join(reversed(names))
    # The cases are converted code too. Other libraries, and the tests' own code, are not.
    file = Path(frame.f_code.co_filename if frame else "")
    is_converted = "opferry_runtime" in file.parts or file.name.startswith("cases_")
    if is_converted and not _HARMLESS.search(calls):
        askers.append(f"{file.name}: {calls}")


def watch() -> None:
    """Paddle's modules hold the function by name, so its code is replaced."""
    asked = framework._current_expected_place_
    answer = types.FunctionType(asked.__code__, asked.__globals__)
    default = answer()

    def answer_and_note() -> object:
        if framework._global_expected_place_ is default:  # Else the caller has chosen it.
            _note(sys._getframe(2))
        return answer()

    framework.watched_place = answer_and_note
    asked.__code__ = eval("lambda: watched_place()").__code__

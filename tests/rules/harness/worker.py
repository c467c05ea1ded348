"""Runs calls in a built module, in a process of its own: worker.py FRAMEWORK FOLDER CALLS OUTCOMES.

Each outcome is written as soon as it is known, so a crash is pinned on the call that caused it.
"""

import importlib
import pickle
import signal
import sys
from pathlib import Path

# Then the alarm ends the process, so a call that hangs counts as a crash.
_SECONDS_FOR_A_CALL = 20


def main(framework: str, folder: str, calls: str, outcomes: str) -> None:
    importlib.import_module(framework)
    sys.path.insert(0, folder)
    module = importlib.import_module("examples")
    with Path(outcomes).open("wb", buffering=0) as stream:
        for number, arguments in pickle.loads(Path(calls).read_bytes()):
            signal.alarm(_SECONDS_FOR_A_CALL)
            inputs = module.Inputs(arguments)
            try:
                outcome = {"result": module.run(number, inputs)}
            except Exception as error:
                outcome = {"error": type(error).__name__, "message": str(error)}
            stream.write(pickle.dumps({**outcome, "inputs": inputs.describe_tensors()}))


if __name__ == "__main__":
    main(*sys.argv[1:])

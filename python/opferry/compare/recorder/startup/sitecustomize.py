"""The driver puts this folder on PYTHONPATH, so that child processes are recorded too."""

import importlib.machinery
import importlib.util
import os
import sys


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path.remove(here)
    # Whatever this file hides still runs.
    hidden = importlib.machinery.PathFinder.find_spec(__name__)
    if hidden is not None and hidden.loader is not None:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))

    sys.path.insert(0, os.path.normpath(os.path.join(here, "../../../..")))
    from opferry.compare.recorder import hooks

    del sys.path[0]
    hooks.start_from_environment()


_start()

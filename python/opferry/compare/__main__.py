"""What the opferry program runs: `python -m opferry.compare (compare | rules) CACHE ARGS...`."""

from __future__ import annotations

import ctypes
import signal
import sys
from pathlib import Path

from .driver import command_line
from .errors import CannotRunError
from .examples import proving

_PR_SET_PDEATHSIG = 1


def main() -> int:
    # However the program ends, the processes that we start are then ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    name, cache, *arguments = sys.argv[1:]
    run = {"compare": command_line.run, "rules": proving.run}[name]
    try:
        return run(arguments, Path(cache, "compare"))
    except (CannotRunError, OSError) as error:
        print(f"opferry: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("opferry: interrupted", file=sys.stderr)
    except Exception:  # Python's own status, 1, would mean a difference.
        sys.excepthook(*sys.exc_info())
    return 2


sys.exit(main())

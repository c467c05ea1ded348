"""A worker: answers the driver's requests, a line of JSON each, on the socket that it is given."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import socket
import sys

from ..calls import Json
from ..settings import VARIABLE, Settings, script_arguments


def main() -> None:
    channel = socket.socket(fileno=int(sys.argv[1]))
    channel.set_inheritable(False)
    settings = Settings.load(os.environ.pop(VARIABLE))
    sys.argv[:] = script_arguments(settings.command)
    faulthandler.enable()

    def send(message: Json) -> None:
        channel.sendall(json.dumps(message).encode() + b"\n")

    if settings.target:
        from .port import Port as Replayer
    else:
        from .original import Original as Replayer  # type: ignore[assignment]
    replayer = Replayer(settings, on_call=lambda: send({"event": "calling"}))
    gc.freeze()  # Each collection would walk all that the framework has imported.
    send({"event": "ready"})
    for line in channel.makefile("rb"):
        send(replayer.answer(json.loads(line)))


if __name__ == "__main__":
    main()

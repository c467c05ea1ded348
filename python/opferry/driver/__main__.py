"""`python -m opferry.driver REQUEST.json RESPONSE.json insist|make-do`, as the program runs it.

With `insist` it fails at once if this Python lacks the target's converter, and the next is tried.
"""

import gc
import json
import os
import sys
from pathlib import Path

# Syntax trees are many small objects and no garbage, which the collector would walk many times.
gc.set_threshold(200_000)

from opferry.driver.requests import answer, engine_for  # noqa: E402


def main(request_path: str, response_path: str, manner: str) -> None:
    request = json.loads(Path(request_path).read_text("utf-8", "surrogateescape"))
    request["rules"] = [
        {**rule, "kind": kind, "name": name}
        for rule in request["rules"]
        for kind, name in rule["subjects"]
    ]
    engine = engine_for(request)
    if manner == "insist" and engine.lacks_converter:
        sys.exit("this Python lacks the target's converter")
    Path(response_path).write_text(json.dumps(answer(engine, request)), "ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # Freeing every object would take a twentieth of a short run.

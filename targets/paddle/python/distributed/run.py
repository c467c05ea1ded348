"""`python -m opferry_runtime.distributed.run`, which starts a script as torchrun does."""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
import sys

from ._meeting import free_port


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Starts one process of a script for each rank.")

    def add(name: str, kind: type, default: object, help: str) -> None:
        spellings = dict.fromkeys((name, "--" + name[2:].replace("-", "_")))
        parser.add_argument(*spellings, type=kind, default=default, help=help)

    add("--nproc-per-node", int, 1, "processes on this machine")
    add("--nnodes", int, 1, "machines")
    add("--node-rank", int, 0, "this machine's number")
    add("--master-addr", str, "127.0.0.1", "the address of machine 0")
    add("--master-port", int, 29500, "a free port there")
    parser.add_argument("--standalone", action="store_true", help="choose a free port")
    parser.add_argument("-m", "--module", action="store_true", help="the script is a module's name")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    return parser.parse_args()


def main() -> int:
    options = _options()
    here = options.nproc_per_node
    command = [sys.executable, "-u", *["-m"] * options.module, options.script, *options.arguments]
    common = {
        "MASTER_ADDR": options.master_addr,
        "MASTER_PORT": free_port() if options.standalone else options.master_port,
        "WORLD_SIZE": here * options.nnodes,
        "LOCAL_WORLD_SIZE": here,
        "GROUP_RANK": options.node_rank,
    }
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    running: dict[int, subprocess.Popen[bytes]] = {}
    try:
        for local in range(here):
            own = {**common, "RANK": options.node_rank * here + local, "LOCAL_RANK": local}
            variables = {**os.environ, **{name: str(value) for name, value in own.items()}}
            process = subprocess.Popen(command, env=variables)
            running[process.pid] = process
        while running:
            pid, status = os.wait()
            if running.pop(pid, None) and status:
                print(
                    f"process {pid} ended with {os.waitstatus_to_exitcode(status)}", file=sys.stderr
                )
                return 1
        return 0
    finally:
        for process in running.values():
            process.terminate()


if __name__ == "__main__":
    sys.exit(main())

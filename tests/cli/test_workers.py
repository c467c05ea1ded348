"""The processes that run Clang."""

import os
import signal
import subprocess

from support import run_opferry
from support.program import program, shared_cache
from support.samples import SOURCE
from support.watching import command_of, descendants, wait_for

ENDLESS = "".join(f"#define A{n} A{n - 1} + A{n - 1}\n" for n in range(1, 60)) + "#if A59\n#endif\n"


def test_a_worker_ends_with_the_program(project):
    command = [program(), "check", project({"hang.cpp": SOURCE + ENDLESS})]
    with subprocess.Popen(command, env=os.environ | shared_cache()) as process:
        (worker,) = wait_for(
            lambda: [pid for pid in descendants(process.pid) if b"\0parse\0" in command_of(pid)]
        )
        os.kill(worker, signal.SIGSTOP)  # So that it cannot end by reaching a limit.
        process.kill()
    wait_for(lambda: not command_of(worker))


def test_a_worker_refuses_a_library_of_another_release():
    answer = run_opferry("--as-worker", "0.0.0", "parse", "0", status=3).stdout
    assert "does not belong to this library: install opferry again" in answer

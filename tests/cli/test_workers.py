"""The processes that run Clang."""

import os
import signal
import subprocess

from support import run_opferry
from support.language_server import LanguageServer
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


def test_a_keeper_and_its_fork_end_with_the_language_server(project):
    def keeping():
        found = descendants(server.process.pid)
        return [pid for pid in found if b"\0keep-parsing\0" in command_of(pid)]

    server = LanguageServer(["env", *map("=".join, shared_cache().items()), program(), "lsp"])
    with server.process:
        server.open(project({"hang.cpp": SOURCE + ENDLESS}) / "hang.cpp")
        both = wait_for(lambda: keeping()[1:] and keeping())
        for pid in both:
            os.kill(pid, signal.SIGSTOP)
        server.process.kill()
    wait_for(lambda: not any(map(command_of, both)))


def test_a_worker_refuses_a_library_of_another_release():
    answer = run_opferry("--as-worker", "0.0.0", "parse", status=3).stdout
    assert "does not belong to this library: install opferry again" in answer

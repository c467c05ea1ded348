"""The processes that convert Python: what they may run, when they end, and what one file costs."""

import os
import re
import signal
import subprocess

from opferry.project.isolation import run_isolated
from support import convert, run_opferry
from support.engine import write_files
from support.program import program, shared_cache
from support.watching import command_of, descendants, wait_for

GOOD = "import torch\ntorch.pi\n"
GOOD_CONVERTED = "import paddle\npaddle.pi\n"
SLOW = "import torch\n" + "torch.cat(x.add(1))\n" * 400_000  # Just within the limit of size.


def test_the_projects_code_never_runs(tmp_path):
    root, trap = tmp_path / "project", tmp_path / "executed"
    names = ["sitecustomize", "usercustomize", "json", "ast", "paconvert", "yaml", "torch", "setup"]
    traps = [*(f"{name}.py" for name in names), "opferry/__init__.py", "start.py"]
    write_files(root, dict.fromkeys(traps, f"open({str(trap)!r}, 'w')\n") | {"a.py": GOOD})
    variables = {
        "PYTHONPATH": f"{root}::.",
        "PYTHONSTARTUP": str(root / "start.py"),
        "OPFERRY_CACHE_DIR": str(tmp_path / "cache"),
    }
    run_opferry("convert", ".", "-o", tmp_path / "out", cwd=root, env=variables)
    assert (tmp_path / "out" / "a.py").read_text() == GOOD_CONVERTED
    assert not trap.exists()


def test_a_bad_file_costs_that_file_alone(tmp_path):
    root = tmp_path / "project"
    files = {"slow.py": SLOW, "old.py": "import torch\nprint 1\n", "large.py": SLOW * 2}
    write_files(root, files | {"good.py": f"from dangling import *\nfrom slow import *\n{GOOD}"})
    (root / "dangling.py").symlink_to("nowhere.py")
    (root / "loop.py").symlink_to("loop.py")
    result = convert(root, tmp_path / "out", "--timeout=1", status=1)
    assert [(each["file"], each["code"]) for each in result.findings("unanalysed")] == [
        ("large.py", "limit"),
        ("old.py", "parse-error"),
        ("slow.py", "timeout"),
    ]
    assert (result.output / "good.py").read_text().endswith(GOOD_CONVERTED)
    assert all((result.output / name).read_text() == text for name, text in files.items())


def test_another_worker_takes_over_from_one_that_crashes():
    def work(path):
        if path == "killed.py":
            os.kill(os.getpid(), signal.SIGKILL)
        return 1 // (path != "raises.py")

    results = run_isolated(work, ["a.py", "killed.py", "raises.py", "z.py"], seconds=60)
    assert (results.pop("a.py"), results.pop("z.py")) == (1, 1)
    assert [(each.code, each.culprit) for each in results.values()] == [
        ("crash", "killed.py"),
        ("crash", "raises.py"),
    ]


def test_the_engine_and_its_worker_end_with_the_program(tmp_path):
    write_files(tmp_path, {"slow.py": SLOW})
    command = [program(), "check", tmp_path]
    with subprocess.Popen(command, env=os.environ | shared_cache()) as process:

        def engine_and_worker():
            # The interpreter's own command, and not that of a script that stands for it.
            is_engine = re.compile(rb"[^\0]*python[^\0]*\0-BES\0.*opferry\.driver", re.DOTALL).match
            found = [pid for pid in descendants(process.pid) if is_engine(command_of(pid))]
            return found if len(found) > 1 else []

        children = wait_for(engine_and_worker)
        for pid in children:
            os.kill(pid, signal.SIGSTOP)  # So that they cannot end by finishing their work.
        process.kill()
    wait_for(lambda: not any(map(command_of, children)))


def test_the_output_does_not_depend_on_the_number_of_processes(tmp_path):
    module = "import torch\n" + "".join(f"x{i} = torch.cat(y.add({i}))\n" for i in range(1000))
    write_files(tmp_path / "project", {f"m{i}.py": module + f"torch.no{i}\n" for i in range(6)})
    one, three = (
        run_opferry(
            *("convert", tmp_path / "project", "--diff", "-j", jobs),
            status=1,
            env={"OPFERRY_CACHE_DIR": str(tmp_path / jobs)},
        )
        for jobs in "13"
    )
    assert one.stdout == three.stdout
    assert one.stderr[one.stderr.index(" uses of") :] in three.stderr
    assert one.stdout.count("+x999 = _joining.cat(") == 6

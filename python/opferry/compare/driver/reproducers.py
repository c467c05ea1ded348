"""Writes, for each function that is to blame, a script that makes a differing call again."""

from __future__ import annotations

import re
import shutil
import tempfile
from dataclasses import asdict
from pathlib import Path
from pprint import pformat

from ..settings import PACKAGE_FOLDER
from .recording import Recording
from .report import Report
from .session import Port, Session
from .text import first_of_each_cause, printable

_SUPPORT = "opferry_support"  # What the scripts import, so that they need no opferry.
_SCRIPT = '''\
#!{python}
# Makes one recorded call on the port. The status is 1 while it differs, and 0 once it is the same.
#
{comments}

import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).with_name({support!r})))
from opferry.compare.replay.reproducing import reproduce

PORT = {port!r}
OPTIONS = {options}


def make_call(function, args, kwargs):
    """The arguments are the recorded ones, as the port's tensors. A debugger can stop here."""
    return function(*args, **kwargs)


sys.exit(reproduce(Path(__file__).with_suffix(".recording"), Path(PORT), make_call, **OPTIONS))
'''


def write(
    report: Report, recording: Recording, session: Session, port: Port, folder: Path | None
) -> None:
    findings = first_of_each_cause(report.differences)
    if not findings:
        return
    folder = (folder or Path(tempfile.mkdtemp(prefix="opferry-differences."))).absolute()
    ours = shutil.ignore_patterns("__pycache__", "examples")
    package = folder / _SUPPORT / "opferry"
    shutil.copytree(
        PACKAGE_FOLDER / "opferry/compare", package / "compare", ignore=ours, dirs_exist_ok=True
    )
    shutil.copy(PACKAGE_FOLDER / "opferry/__init__.py", package)
    plan = session.plan
    options = {"target": port.target.name, "cache": str(plan.cache), "timeout": plan.timeout}
    for each in findings:
        script = folder / (
            re.sub("[^A-Za-z0-9]+", "_", f"{each.function[-80:]} {each.call[:8]}") + ".py"
        )
        lines = [f"function: {each.function}({each.arguments})", f"difference: {each.message}"]
        text = _SCRIPT.format(
            python=printable(port.python.program),
            comments="\n".join(f"# {printable(line)}" for line in lines),
            support=_SUPPORT,
            port=str(port.root),
            options=pformat({**options, **asdict(port.criteria)}, width=100),
        )
        script.write_text(text, encoding="utf-8")
        script.chmod(0o755)
        call = recording.calls[each.call]
        Recording(recording.command, {call.id: call}).save(
            script.with_suffix(".recording"), session.store
        )
        each.script = str(script)

"""The options of `opferry compare`."""

from __future__ import annotations

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..errors import CannotRunError
from ..settings import DEFAULT_SAMPLE, Criteria
from ..tolerance import FLOATS
from . import page, reproducers, text
from .session import Plan, Session

_USAGE = """opferry compare ORIGINAL PORT [OPTIONS] -- ARGS...
       opferry compare ORIGINAL --save FILE [OPTIONS] -- ARGS...
       opferry compare FILE PORT [OPTIONS]"""

_DESCRIPTION = """\
Runs `python ARGS...` in ORIGINAL under PyTorch, records the calls of the project's functions,
replays each on PORT, and names the innermost call that differs.

Unlike convert, this runs the project's code and its build. Use it only on code that you trust."""

_EXAMPLES = """\
Examples:
  opferry compare my_ext my_ext_ported -- -m pytest tests
  opferry compare my_ext my_ext_ported --vary -- train.py --steps 3
  opferry compare my_ext --save calls.recording -- -m pytest tests
  opferry compare calls.recording my_ext_ported         needs no PyTorch

Exit status: 0 all the same; 1 a difference; 2 could not run, or compared no call."""


def _whole(word: str) -> int:
    if not (word.isascii() and word.isdigit() and 0 < int(word) < 10**7):
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number from 1 to 9999999")
    return int(word)


def _tolerance(word: str) -> dict[str, float]:
    dtype, _, text = word.rpartition("=")
    if dtype and dtype not in FLOATS:
        raise argparse.ArgumentTypeError(f"{dtype!r} is not one of {', '.join(FLOATS)}")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of 0 or more")
    return dict.fromkeys([dtype] if dtype else FLOATS, number)


def _rename(word: str) -> dict[str, str]:
    old, _, new = word.partition("=")
    if not old or not new:
        raise argparse.ArgumentTypeError(f"{word!r} is not of the form OLD=NEW")
    return {old: new}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "opferry compare",
        _USAGE,
        _DESCRIPTION,
        _EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument

    def repeated(flag: str, kind: Callable[[str], object], metavar: str, help: str) -> None:
        add(flag, type=kind, metavar=metavar, help=help, action="append", default=[])

    add("original", type=Path, metavar="ORIGINAL", help="the project, or a saved recording")
    add("port", type=Path, metavar="PORT", nargs="?", help="its port, converted or made by hand")
    add("--report", type=Path, metavar="FILE.json", help="also write the result as JSON")
    add("--html", type=Path, metavar="FILE", help="also write it as a page for a browser")
    add("--source-python", metavar="P", default="python3", help="the Python that has PyTorch")
    add("--target-python", metavar="P", default="python3", help="the one that has the target")
    add("--target", metavar="NAME", help="the port's framework; by default the one that it names")
    repeated("--rtol", _tolerance, "[DTYPE=]X", "the error allowed, relative to the value")
    repeated("--atol", _tolerance, "[DTYPE=]X", "the error allowed beyond that")
    add("--strides", action="store_true", help="compare the strides of every result")
    add("--vary", action="store_true", help="also try other layouts, and empty and odd sizes")
    repeated("--rename", _rename, "OLD=NEW", "what the port calls a package, module or function")
    repeated("--skip", str, "GLOB", "leave out the functions with such a name")
    add("--save", type=Path, metavar="FILE", help="keep the recording")
    add("--scripts", type=Path, metavar="DIR", help="where to write the reproducing scripts")
    add("--allow-failure", action="store_true", help="go on if the command fails")
    add("--timeout", type=_whole, metavar="SECONDS", default=20, help="for a call in the port; 20")
    add("--max-size", type=_whole, metavar="MIB", default=1024, help="of the recording; 1024")
    add(
        "--sample",
        type=_whole,
        metavar="N",
        default=DEFAULT_SAMPLE,
        help="calls of a function before only some are recorded; %(default)s",
    )
    return parser


def run(arguments: list[str], cache: Path) -> int:
    dashes = arguments.index("--") if "--" in arguments else len(arguments)
    options, command = _parser().parse_intermixed_args(arguments[:dashes]), arguments[dashes + 1 :]
    _check(options, command)
    rtol, atol, renames = (
        {key: value for table in tables for key, value in table.items()}
        for tables in (options.rtol, options.atol, options.rename)
    )
    plan = Plan(
        cache=cache,
        criteria=Criteria(rtol, atol, options.strides, renames),
        source_python=options.source_python,
        target_python=options.target_python,
        target=options.target,
        skipped=options.skip,
        vary=options.vary,
        allow_failure=options.allow_failure,
        timeout=options.timeout,
        max_bytes=options.max_size << 20,
        sample=options.sample,
    )
    with tempfile.TemporaryDirectory(prefix="opferry-compare.") as scratch:
        session = Session(plan, Path(scratch))
        port = options.port and session.examine_port(options.port)
        if command:
            recording = session.record(options.original, command)
        else:
            recording = session.load(options.original)
        if options.save:
            size = recording.save(options.save, session.store)
            print(f"saved {len(recording.calls)} calls in {options.save} ({size / 2**20:.1f} MiB)")
        if port is None:
            return 0
        report = session.replay(recording, port)
        reproducers.write(report, recording, session, port, options.scripts)
    if options.report:
        options.report.write_text(json.dumps(report.to_json(), indent=1) + "\n")
    if options.html:
        options.html.write_text(page.render(report.to_json(), port.root.name), "utf-8")
    sys.stdout.write(text.render(report))
    if not report.summary["same"] and not report.differences:
        raise CannotRunError("no call could be compared, for the reasons above")
    return int(bool(report.differences))


def _check(options: argparse.Namespace, command: list[str]) -> None:
    """All that can be refused before the long run."""
    original, port = options.original, options.port
    if not original.exists():
        raise CannotRunError(f"{original} does not exist")
    if original.is_dir() and not command:
        raise CannotRunError("say what to run after --, such as: -- -m pytest tests")
    if not original.is_dir() and (command or options.vary):
        raise CannotRunError(
            f"{original} is not a folder, and a command or --vary needs the project"
        )
    if port is None and options.save is None:
        raise CannotRunError("name the PORT, or keep the recording with --save")
    if port is not None and not port.is_dir():
        raise CannotRunError(f"{port} is not a folder")
    if command and Path(command[0]).name in ("python", "python3", "pytest"):
        raise CannotRunError("what follows -- is given to Python, as in: -- -m pytest tests")
    if options.html and port is None:
        raise CannotRunError("--html needs the PORT to compare with")
    if options.html and not page.may_replace(options.html):
        raise CannotRunError(
            f"the page would replace {options.html}, which is no page of opferry's"
        )
    outputs = [path for path in (options.report, options.html, options.save) if path]
    for path in outputs:
        if path.is_dir() or not path.absolute().parent.is_dir():
            raise CannotRunError(f"cannot write {path}: it must be a file in a folder that exists")
    written = [path.resolve() for path in (original, *outputs)]
    if len(set(written)) < len(written):
        raise CannotRunError("the recording, --html, --save and --report must be different files")

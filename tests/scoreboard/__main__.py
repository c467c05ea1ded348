"""`scripts/scoreboard [PACKAGE...]`: converts, compiles and compares, then prints the table."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from corpus.public.usages import USAGES
from scoreboard.calls import CPU_CODE
from scoreboard.compiler import Compiler
from scoreboard.conversion import convert_package
from scoreboard.counting import count_uses
from scoreboard.files import SourceFile, check_file
from scoreboard.packages import Package, load_packages
from scoreboard.results import Results, compare
from scoreboard.table import Score, render
from scoreboard.whole import try_whole
from support import BUILD, paddle_framework, torch_framework

WORK = BUILD.resolve() / "scoreboard"
_PADDLE_HEADERS = ["paddle/phi/api/include/api.h", "paddle/phi/core/dense_tensor.h"]


def parse_options(packages: dict[str, Package]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/scoreboard")
    parser.add_argument("names", nargs="*", metavar="PACKAGE", help="all of them by default")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--objects",
        action="store_true",
        help="compile each file to an object, with no precompiled header; several times slower",
    )
    parser.add_argument(
        "--slow-tests", action="store_true", help="also run the own tests that take minutes"
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if unknown := [name for name in options.names if name not in packages]:
        parser.error(f"there is no package {unknown[0]}; choose from {', '.join(packages)}")
    return options


def score(
    package: Package, torch: Compiler, paddle: Compiler, options: argparse.Namespace
) -> Score:
    print(f"{package.name}: converting", file=sys.stderr)
    converted = convert_package(package, WORK / package.name, options.jobs)

    def check(path: str) -> SourceFile:
        file = check_file(converted, path, paddle, options.objects)
        print(f"{package.name}: {path} {file.error or 'compiles'}", file=sys.stderr)
        return file

    with ThreadPoolExecutor(options.jobs) as pool:
        code = CPU_CODE.get(package.name)
        comparing = code and pool.submit(compare, converted, code, torch, paddle)
        files = list(pool.map(check, package.source_files(converted.original)))
    results = comparing.result() if comparing else Results()
    usage = USAGES.get(package.name)
    whole = usage and try_whole(converted, usage, torch, options.slow_tests)
    return Score(package, count_uses(converted, files), files, results, whole)


def main() -> int:
    packages = load_packages()
    options = parse_options(packages)
    torch = Compiler(torch_framework(), ["torch/extension.h"], WORK / "cache")
    paddle = Compiler(paddle_framework(), _PADDLE_HEADERS, WORK / "cache")
    scores = [
        score(packages[name], torch, paddle, options)
        for name in dict.fromkeys(options.names or packages)
    ]
    print(render(scores))
    fails = any(not file.compiles for each in scores for file in each.files)
    is_unsound = any(each.whole and not each.whole.is_sound for each in scores)
    return int(fails or is_unsound or any(each.results.differing for each in scores))


if __name__ == "__main__":
    sys.exit(main())

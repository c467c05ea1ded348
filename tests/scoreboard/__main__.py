"""`scripts/scoreboard [PACKAGE...]`: converts, builds and compares, then prints the tables."""

import argparse
import os
import sys
import traceback
from pathlib import Path

from scoreboard.packages import WORK, Package, load_packages
from scoreboard.port import make_port
from scoreboard.scoring import Score, score_of
from scoreboard.table import render


def parse_options(packages: dict[str, Package]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/scoreboard")
    parser.add_argument("names", nargs="*", metavar="PACKAGE", help="all of them by default")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--objects", action="store_true", help="no effect: objects are always made")
    parser.add_argument(
        "--slow-tests", action="store_true", help="also run the own tests that take minutes"
    )
    parser.add_argument(
        "--stored", action="store_true", help="run nothing, and print each package's last result"
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if unknown := [name for name in options.names if name not in packages]:
        parser.error(f"there is no package {unknown[0]}; choose from {', '.join(packages)}")
    return options


def stored_at(package: Package) -> Path:
    return WORK / package.name / "score.json"


def measure(package: Package, options: argparse.Namespace) -> None:
    print(f"{package.name}: converting and building in {WORK / package.name}", file=sys.stderr)
    try:
        score = score_of(make_port(package, options.jobs), options.slow_tests)
    except Exception:  # One package must not cost the others their results.
        traceback.print_exc()
    else:
        score.save(stored_at(package))
        print(f"{package.name}: {len(score.faults)} faults", file=sys.stderr)


def main() -> int:
    packages = load_packages()
    options = parse_options(packages)
    chosen = [packages[name] for name in dict.fromkeys(options.names or packages)]
    for package in () if options.stored else chosen:
        measure(package, options)
    scored = [(each, Score.read(stored_at(each))) for each in chosen if stored_at(each).exists()]
    missing = [each.name for each in chosen if not stored_at(each).exists()]
    print(render(scored), *(f"- {name}: FAILED: not measured" for name in missing), sep="\n")
    return int(bool(missing) or any(score.faults for _, score in scored))


if __name__ == "__main__":
    sys.exit(main())

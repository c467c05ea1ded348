"""Runs PyTorch's own samples and the rules' examples through the converter, and compares."""

import argparse
import re
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from conformance import converting, expected, table
from conformance.results import Export, Record, Verdict

SUITES = ("operators", "subscripts", "second_derivatives", "modules", "optimizers", "examples")


def summary(records: list[Record], verdicts: list[str]) -> str:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        counts[f"{record.group.partition('/')[0]}, {record.form}"][record.result.verdict] += 1
    rows = [["Cases", "All", *verdicts], ["---"] * (len(verdicts) + 2)]
    rows += [
        [name, each.total(), *map(each.__getitem__, verdicts)]
        for name, each in sorted(counts.items())
    ]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def details(records: list[Record], verdicts: list[str], most: int) -> str:
    """A few cases for each group and cause."""
    causes = defaultdict(list)
    for record in records:
        if record.result.verdict in verdicts:
            cause = re.sub(r"\[[-\d, ]*\]|[-\d.e+]{2,}|\s+", " ", record.result.detail or "")[:70]
            causes[record.group.partition("/")[2], record.result.verdict, cause].append(record)
    lines = []
    for (group, verdict, _), found in causes.items():
        forms = ", ".join(f"{n} {form}" for form, n in Counter(each.form for each in found).items())
        lines.append(f"{verdict}: {group} ({forms})")
        for each in found[:most]:
            detail = " ".join((each.result.detail or "").split())[:240]
            lines.append(f"    {each.code[-160:]}  # {each.shapes[:100]}\n    {detail}")
    return "".join(f"{line}\n" for line in lines)


def report(records: list[Record], verdicts: list[str], options: argparse.Namespace) -> int:
    print(details(records, options.show.split(","), options.cases), end="")
    print(summary(records, verdicts), end="")
    return int(any(record.result.verdict == "wrong" for record in records))


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("-k", default="", metavar="REGEX", help="only the groups that match")
    parser.add_argument("--show", default="wrong,raises,fails", help="the verdicts to list")
    parser.add_argument("--cases", type=int, default=1, help="how many to list for each cause")
    parser.add_argument("--most", type=int, help="at most so many cases of each form of a group")
    parser.add_argument("--export", type=int, metavar="N", help="export N cases of each group")
    parser.add_argument("-j", "--jobs", type=int, default=1)
    parser.add_argument("--write", action="store_true", help="replace the table that ships")
    options = parser.parse_args()
    if options.write and (options.suites or options.k or options.most or options.export):
        parser.error("the table is written from a whole run")

    def select(groups: list[str]) -> list[str]:
        return [name for name in groups if re.search(options.k, name)]

    files = {
        f"{suite}/{group}": file
        for suite in options.suites or SUITES
        for group, file in expected.prepare(suite, select, options.most).items()
    }
    with tempfile.TemporaryDirectory() as folder:
        exports = options.export or 0
        records, signatures = converting.run(
            files, Path(folder), options.jobs, exports, exports > 0
        )
    if exports:
        records = [replace(each, result=each.export) for each in records if each.export]
        return report(records, list(Export), options)
    proofs = table.make(records, signatures)
    table.apply(proofs, records)
    if options.write:
        table.TABLE.write_text(proofs)
    return report(records, list(Verdict), options)


sys.exit(main())

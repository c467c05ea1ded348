"""An upstream and its port, and what a person does to them."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support import run, run_opferry
from support.engine import write_files
from support.samples import snapshot

CONFLICT = re.compile(r"^<{7} .*?\n(.*?)^={7}\r?\n(.*?)^>{7} .*?\n", re.MULTILINE | re.DOTALL)


def numbered(word: str, count: int = 12) -> str:
    return "".join(f"{word} {number}\n" for number in range(count))


def edit(file: Path, old: str, new: str) -> None:
    text = file.read_bytes().decode()
    assert old in text, f"{file} lacks {old!r}"
    file.write_bytes(text.replace(old, new, 1).encode())


def append(file: Path, text: str) -> None:
    file.write_bytes(file.read_bytes() + text.encode())


def git(folder: Path, *arguments: str | Path, status: int | None = 0, stdin: str = "") -> str:
    settings = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null"}
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return run(command, cwd=folder, env=settings, status=status, stdin=stdin).stdout


def commit(folder: Path) -> None:
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Work")


def temporary_files(folder: Path) -> list[Path]:
    return [*folder.rglob(".opferry-*"), *folder.rglob("opferry-scratch.*")]


@dataclass(frozen=True)
class Synced:
    stdout: str
    report: dict

    @property
    def outcomes(self) -> dict[str, str]:
        """For the project's own files. A file that has two has them joined by a plus."""
        by_file: dict[str, list[str]] = {}
        for each in self.report.get("sync", []):
            if not each["file"].startswith("opferry_runtime/") or each["outcome"] != "added":
                by_file.setdefault(each["file"], []).append(each["outcome"])
        return {file: "+".join(outcomes) for file, outcomes in by_file.items()}

    def findings(self, code: str) -> list[tuple[str, int]]:
        return [(f["file"], f["line"]) for f in self.report["findings"] if f["code"] == code]


@dataclass(frozen=True)
class Pair:
    upstream: Path
    port: Path

    @classmethod
    def converted(cls, folder: Path, files, *options, status: int = 0) -> "Pair":
        pair = cls(folder / "upstream", folder / "port")
        write_files(pair.upstream, files)
        pair.sync(*options, status=status)
        return pair

    def sync(self, *options, status: int | None = 0, env=None) -> Synced:
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.json")
            arguments = ["convert", self.upstream, "-o", self.port, "--report", report, *options]
            stdout = run_opferry(*arguments, status=status, env=env).stdout
            return Synced(stdout, json.loads(report.read_text()))

    def refusal(self, *options) -> str:
        """The message of a sync that cannot run, and so changes nothing."""
        before = snapshot(self.port, with_record=True)
        result = run_opferry("convert", self.upstream, "-o", self.port, *options, status=2)
        assert snapshot(self.port, with_record=True) == before
        return result.stderr

    def text(self, path: str) -> str:
        return (self.port / path).read_bytes().decode()

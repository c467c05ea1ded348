"""Through any edits, renames, deletions, kills and full disks, no line of a user's disappears.

OPFERRY_TEST_SEED chooses the histories, and OPFERRY_TEST_HISTORIES their number.
"""

import itertools
import os
import random
from collections import Counter
from pathlib import Path

from support import run_opferry
from support.samples import snapshot
from sync.ports import CONFLICT, temporary_files

SEED = int(os.environ.get("OPFERRY_TEST_SEED", "0"))
HISTORIES = int(os.environ.get("OPFERRY_TEST_HISTORIES", "8"))
ROUNDS = 10
# Few names, so that the two sides collide, and a name is a file in one and a folder in the other.
NAMES = ["a.txt", "b.txt", "c.py", "d", "d/a.txt", "src/b.txt", "src/c.py", "src/deep/e.txt"]
LATEST_FAULT = 30


class History:
    """Each line is unique, and says who wrote it. In a Python file it also needs converting."""

    def __init__(self, folder: Path, seed: str, fault) -> None:
        self.random, self.fault = random.Random(seed), fault
        self.upstream, self.port = folder / "upstream", folder / "port"
        self.numbers = itertools.count()
        self.users_lines: set[str] = set()
        self.seen: Counter[str] = Counter()
        self.upstream.mkdir(parents=True)
        (self.upstream / "README").write_text("It never changes.\n")
        for _ in range(5):
            self.create(self.upstream)

    def line(self, root: Path) -> str:
        if root == self.upstream:
            return f"theirs_{next(self.numbers)} = 0\n"
        self.users_lines.add(line := f"mine_{next(self.numbers)} = 0\n")
        return line

    def files(self, root: Path) -> list[Path]:
        names = (name for name in sorted(snapshot(root)) if ".opferry-" not in name)
        return [root / name for name in names if name != "README"]

    def free_place(self, root: Path) -> Path | None:
        places = (root / name for name in self.random.sample(NAMES, len(NAMES)))
        place = next((p for p in places if not p.exists() and not p.parent.is_file()), None)
        if place:
            place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def create(self, root: Path) -> None:
        if place := self.free_place(root):
            needs_edit = root == self.upstream and place.suffix == ".py"
            head = "import torch\ntorch.zeros_like(x)\n" if needs_edit else ""
            place.write_text(head + "".join(self.line(root) for _ in range(10)))

    def change(self, root: Path) -> None:
        action = self.random.choice(["insert"] * 3 + ["replace"] * 3 + ["create", "move", "delete"])
        if action == "create" or not (files := self.files(root)):
            return self.create(root)
        file = self.random.choice(files)
        lines = file.read_text().splitlines(keepends=True)
        at = self.random.choice([i for i, line in enumerate(lines) if "= 0" in line] or [0])
        if action == "move":
            file.rename(self.free_place(root) or file)
        elif action == "delete":
            self.users_lines -= set(lines)
            file.unlink()
        else:
            end = at + (action == "replace")
            self.users_lines -= set(lines[at:end])
            file.write_text("".join([*lines[:at], self.line(root), *lines[end:]]))
        return None

    def resolve(self) -> None:
        """Keeps both sides of a conflict, and its own where markers cannot go."""
        for name in snapshot(self.port):
            if ".opferry-upstream" in name:
                (self.port / name).unlink()
        for file in self.files(self.port):
            file.write_text(CONFLICT.sub(r"\1\2", file.read_text()))

    def sync(self, kind: str) -> int:
        at, variables = self.random.randint(1, LATEST_FAULT), {}
        if kind in ("kill", "full"):
            variables = self.fault(kind, at, self.port)
        elif kind == "save" and (
            tops := [f for f in self.files(self.port) if f.parent == self.port]
        ):
            line = f"mine_{next(self.numbers)} = 0\n"
            variables = self.fault(kind, at, self.port, self.random.choice(tops), line)
        result = run_opferry("convert", self.upstream, "-o", self.port, env=variables, status=None)
        if has_fault := "fault\n" in result.stderr:
            self.seen[kind] += 1
            if kind == "save":
                self.users_lines.add(line)
        failures = {"kill": [-9], "full": [2]}.get(kind, []) if has_fault else []
        assert result.returncode in (0, 1, *failures), result.stderr
        self.seen.update(line.split()[0] for line in result.stdout.splitlines() if line.strip())
        self.check_users_lines(result.stdout + result.stderr)
        return result.returncode

    def check_users_lines(self, output: str) -> None:
        texts = snapshot(self.port) | snapshot(self.port / ".opferry/saved", with_record=True)
        visible = (text for name, text in texts.items() if not name.endswith(".tmp"))
        present = {line for text in visible for line in text.decode().splitlines(keepends=True)}
        assert self.users_lines <= present, output

    def play(self) -> None:
        self.sync(self.random.choice(["none", "kill"]))
        for _ in range(ROUNDS):
            for _ in range(self.random.randint(2, 7)):
                self.change(self.random.choice([self.upstream, self.port]))
            self.sync(self.random.choice(["none", "none", "kill", "kill", "full", "save"]))
            if self.random.random() < 0.7:
                self.resolve()
        # A file that waited for its conflict to be resolved may meet another.
        for _ in range(4):
            if self.sync("none") == 0:
                break
            self.resolve()
        settled = snapshot(self.port, with_record=True)
        assert self.sync("none") == 0
        assert snapshot(self.port, with_record=True) == settled
        assert temporary_files(self.port) == []


def test_no_line_that_a_user_wrote_disappears(tmp_path, fault):
    seen: Counter[str] = Counter()
    for number in range(HISTORIES):
        history = History(tmp_path / str(number), f"{SEED} {number}", fault)
        history.play()
        seen += history.seen
    kinds = ["kill", "full", "save", "merged", "conflict", "renamed", "removed", "kept", "left-out"]
    assert [kind for kind in kinds if not seen[kind]] == []

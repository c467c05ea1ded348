"""Builds a project's extensions if it has not been built, in a copy, so that it stays as it is.

CACHE/copies/KEY/    the copy of one folder. It is kept, so that the next build is incremental
CACHE/builds/KEY/    what some sources build to. An edit of Python alone needs no new one
"""

from __future__ import annotations

import contextlib
import fcntl
import filecmp
import hashlib
import json
import mmap
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path, PurePath

from opferry import RUNTIME

from ..errors import CannotRunError
from ..tree import METADATA, NATIVE_HEADERS, NATIVE_SOURCES, Tree, files_of, is_harness
from .processes import Python, ending, started
from .progress import Progress, say

_KEPT = 8  # Copies, and builds.
_LARGE = 4 << 20  # A larger file is data, and is linked to.
_BUILD_FILES = (
    "setup.py",
    "setup.cfg",
    "pyproject.toml",
    "CMakeLists.txt",
    "meson.build",
    ".cmake",
)
_BUILDS_EXTENSIONS = {
    "setup.py": re.compile(rb"ext_modules|Extension|skbuild"),
    "pyproject.toml": re.compile(rb"scikit_build|mesonpy|ext-modules"),
}
_VARIABLES = re.compile(r"CC|CXX|\w*FLAGS|\w*CUDA(?!_VISIBLE)\w*|FORCE_\w*|PYTORCH_NVCC")
_SHOWN_LINES = 30


class BuildError(CannotRunError):
    def __init__(self, message: str, log: str) -> None:
        super().__init__(message)
        self.log = log


@contextlib.contextmanager
def built(root: Path, python: Python, cache: Path, is_port: bool) -> Iterator[Tree]:
    """The copy is not given to another run meanwhile."""
    files = list(files_of(root))
    projects = _projects(root, files)
    if not projects or _is_built(root, files, is_port):
        yield Tree(str(root))
        return
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _locked(cache / "copies" / _key(root, python.identity)) as folder:
        copy, tree = folder / "tree", Tree(str(root), str(folder / "tree"))
        _synchronise(root, [file for file in files if not _is_module(file)], copy)
        inputs = [file for file in files if _shapes_build(file) and (root / file).is_file()]
        variables = sorted(each for each in os.environ.items() if _VARIABLES.fullmatch(each[0]))
        sources = _key(python.identity, variables, [(f, (root / f).read_bytes()) for f in inputs])
        for project in projects:
            try:
                with _locked(cache / "builds" / _key(sources, project)) as build:
                    if not (build / "site").exists():
                        _build(python, copy / project, build, root / project)
                    _lay_over(build / "site", tree, project, files)
            except BuildError as error:
                if len(projects) == 1:
                    raise
                say(f"warning: {error}")  # One of several may be for another kind of machine.
        yield tree


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def _is_module(file: str) -> bool:
    return file.endswith(".so") and not PurePath(file).name.startswith("lib")


def _shapes_build(file: str) -> bool:
    is_native = file.endswith((*NATIVE_SOURCES, *NATIVE_HEADERS, ".pyx", ".in"))
    return is_native or file.endswith(_BUILD_FILES) or file.startswith(f"{RUNTIME}/opferry/")


def _projects(root: Path, files: list[str]) -> list[str]:
    """The folders that build extensions: the root, or else those below it."""
    folders = [
        str(PurePath(file).parent)
        for file in files
        if (pattern := _BUILDS_EXTENSIONS.get(PurePath(file).name))
        and (root / file).is_file()
        and pattern.search((root / file).read_bytes())
    ]
    if not any(file.endswith((*NATIVE_SOURCES, ".pyx")) for file in files):
        return []
    apart = re.compile(r"(^|/)(third_?party|external|vendor)(/|$)")
    return ["."] if "." in folders else [f for f in dict.fromkeys(folders) if not apart.search(f)]


def _is_built(root: Path, files: list[str], is_port: bool) -> bool:
    """In place, since the last edit. A port may have a copy of the original's modules."""
    present = [file for file in files if (root / file).is_file()]
    modules = [root / file for file in present if _is_module(file)]
    if not modules or (is_port and any(map(_needs_pytorch, modules))):
        return False
    sources = [root / file for file in present if file.endswith(NATIVE_SOURCES + NATIVE_HEADERS)]
    return max(path.stat().st_mtime for path in modules) >= max(
        (path.stat().st_mtime for path in sources), default=0
    )


def _needs_pytorch(module: Path) -> bool:
    if not module.stat().st_size:
        return False
    with module.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as image:
        return any(image.find(name) >= 0 for name in (b"\0libc10.so\0", b"\0libtorch_cpu.so\0"))


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[Path]:
    """Also drops the folders beside it that were used longest ago."""
    folder.parent.mkdir(exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        folder.mkdir(exist_ok=True)
        folder.touch()
        with contextlib.suppress(FileNotFoundError):  # Another run is dropping them.
            others = sorted(filter(Path.is_dir, folder.parent.iterdir()), key=os.path.getmtime)
            for old in others[:-_KEPT]:
                with (
                    contextlib.suppress(BlockingIOError),
                    old.with_suffix(".lock").open("w") as its,
                ):
                    fcntl.flock(its, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(old, ignore_errors=True)
        yield folder


def _synchronise(root: Path, files: list[str], copy: Path) -> None:
    """Touches only what has changed."""
    listing = copy.with_name("files.json")
    earlier = json.loads(listing.read_text()) if listing.exists() else []
    changed = [file for file in files if not _is_current(root / file, copy / file)]
    changed += set(earlier) - set(files)
    # PyTorch's build without ninja looks at no header, and no flag.
    if any(_shapes_build(file) and not file.endswith(NATIVE_SOURCES) for file in changed):
        shutil.rmtree(copy, ignore_errors=True)
        changed = files
    listing.write_text(json.dumps(files))
    for file in changed:
        (copy / file).unlink(missing_ok=True)
    for file in set(changed) & set(files):
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        if _is_linked(root / file):
            (copy / file).symlink_to(root / file)
        else:
            shutil.copy(root / file, copy / file)


def _is_linked(source: Path) -> bool:
    return not source.is_file() or source.stat().st_size > _LARGE


def _is_current(source: Path, copy: Path) -> bool:
    if _is_linked(source) or copy.is_symlink():
        return _is_linked(source) and copy.is_symlink()
    return copy.is_file() and filecmp.cmp(source, copy, shallow=False)


def _build(python: Python, project: Path, folder: Path, shown: Path) -> None:
    draft, log = folder / "draft", folder / "log"
    shutil.rmtree(draft, ignore_errors=True)
    steps = ["-m", "pip", "install", "-v", "--no-build-isolation", "--no-deps", ".", "--target"]
    if (project / "setup.py").exists():
        steps = [
            "setup.py",
            "build",
            "--build-lib",
            str(draft),
            "install_egg_info",
            "--install-dir",
        ]
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    if not (project / "PKG-INFO").exists():  # The copy has no repository to ask.
        environment.setdefault("SETUPTOOLS_SCM_PRETEND_VERSION", "0")
    command = [python.program, *steps, str(draft)]
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(log.open("wb"))
        progress = stack.enter_context(Progress(f"building a copy of {shown}"))
        process = stack.enter_context(
            started(command, cwd=project, env=environment, stdout=output, stderr=output)
        )
        while process.returncode is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
            if progress.is_due():
                progress.show(f"{sum(1 for _ in project.rglob('*.o'))} objects so far")
    if process.returncode:
        lines = log.read_text(errors="replace").splitlines()
        errors = [line for line in lines if re.search(r"\berror\b|Error\b", line)]
        cause = "\n".join(
            f"  {line[:300]}" for line in (errors or lines[-_SHOWN_LINES:])[:_SHOWN_LINES]
        )
        message = f"the build of {shown} {ending(process.returncode)}; {log} has all of:\n{cause}"
        raise BuildError(message, "\n".join(lines))
    draft.rename(folder / "site")


def _lay_over(site: Path, tree: Tree, project: str, files: list[str]) -> None:
    """Puts what the build made where the copy has the package that it belongs to."""
    own, copy = set(files), Path(tree.copy)
    for top in site.iterdir():
        if top.name.endswith((".egg-info", ".dist-info")):
            shutil.copytree(top, copy / METADATA / top.name, dirs_exist_ok=True)
        if top.name == RUNTIME or top.name.endswith((".opferry", ".pth", "-info")):
            continue
        homes = [
            PurePath(*parts[: parts.index(top.name)])
            for parts in (PurePath(file).parts for file in files if not is_harness(file))
            if top.name in parts and parts[-1].endswith(".py")
        ]
        home = min(homes, key=lambda each: len(each.parts), default=PurePath(project))
        for made in filter(Path.is_file, [top, *top.rglob("*")]):
            file = str(home / made.relative_to(site))
            if file not in own or _is_module(file):
                (copy / file).parent.mkdir(parents=True, exist_ok=True)
                (copy / file).unlink(missing_ok=True)
                shutil.copy(made, copy / file)
        tree.built[top.name.partition(".")[0]] = str(copy / home)

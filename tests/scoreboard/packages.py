"""The packages of test_corpus/scoreboard.toml."""

import shutil
import tarfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support import BUILD
from support.corpus import CORPUS, verified_archive


@dataclass(frozen=True)
class Package:
    name: str
    archive: str
    sha256: str
    sources: Sequence[str]
    include: Sequence[str] = ()
    define: Sequence[str] = ()
    undefine: Sequence[str] = ()
    nvcc: Sequence[str] = ()
    exclude: Sequence[str] = ()
    replaces: str | None = None

    def unpack(self, folder: Path) -> Path:
        """Leaves the package's files, and nothing else, in FOLDER/original."""
        archive = verified_archive(self.name, self.archive, self.sha256, BUILD / "corpus")
        shutil.rmtree(folder / "original", ignore_errors=True)
        with tarfile.open(archive) as tar:
            # Debian 12's Python has no filters; the checksum vouches for the content.
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder)
        return (folder / self.archive.removesuffix(".tar.gz")).rename(folder / "original")

    def source_files(self, root: Path) -> list[str]:
        paths = (path for pattern in self.sources for path in sorted(root.glob(pattern)))
        return [str(path.relative_to(root)) for path in paths]

    def include_flags(self, root: Path) -> list[str]:
        return [f"-I{root / folder}" for folder in self.include]

    def define_flags(self) -> list[str]:
        return [*(f"-D{macro}" for macro in self.define), *(f"-U{name}" for name in self.undefine)]


def load_packages() -> dict[str, Package]:
    pins, builds = (
        tomllib.loads((CORPUS / name).read_text(encoding="utf-8"))
        for name in ("packages.toml", "scoreboard.toml")
    )
    return {name: Package(name, **pins.get(name, {}), **facts) for name, facts in builds.items()}

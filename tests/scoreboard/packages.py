"""The packages of test_corpus/scoreboard.toml."""

import shutil
import tarfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support import BUILD
from support.corpus import CORPUS, verified_archive

WORK = (BUILD / "scoreboard").resolve()
# Where scripts/scoreboard installs what the packages need, apart from the tests' environment.
DEPENDENCIES = WORK / "dependencies"


@dataclass(frozen=True)
class Package:
    name: str
    archive: str
    sha256: str
    python: str
    exclude: Sequence[str] = ()
    undefine: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    load: Sequence[str] = ()

    def unpack(self, folder: Path) -> Path:
        """Leaves the package's files, and nothing else, in FOLDER/original."""
        archive = verified_archive(self.name, self.archive, self.sha256, BUILD / "corpus")
        shutil.rmtree(folder / "original", ignore_errors=True)
        with tarfile.open(archive) as tar:
            # Debian 12's Python has no filters; the checksum vouches for the content.
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder)
        return (folder / self.archive.removesuffix(".tar.gz")).rename(folder / "original")

    def options(self) -> list[str]:
        """What follows `opferry convert PACKAGE -o OUT`."""
        flags = [f"-U{name}" for name in self.undefine]
        return [*(f"--exclude={glob}" for glob in self.exclude), *(["--", *flags] if flags else [])]

    def choices(self) -> Iterator[str]:
        """What its user has to say, in short."""
        if self.options():
            yield f"{len(self.exclude)} `--exclude`, {len(self.undefine)} `-U`"
        yield from (f"`{name}={value}`" for name, value in self.environment.items())
        if self.load:
            yield "a call of `load`"


def load_packages() -> dict[str, Package]:
    pins, scored = (
        tomllib.loads((CORPUS / name).read_text(encoding="utf-8"))
        for name in ("packages.toml", "scoreboard.toml")
    )
    return {name: Package(name, **pins.get(name, {}), **facts) for name, facts in scored.items()}

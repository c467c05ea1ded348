"""The projects of test_corpus/: our own folders, and the pinned public packages."""

import hashlib
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from support.paths import BUILD, ROOT
from support.process import run

CORPUS = ROOT / "test_corpus"
_PINS = tomllib.loads((CORPUS / "packages.toml").read_text(encoding="utf-8"))

PROJECT_NAMES = [*sorted(path.parent.name for path in CORPUS.glob("*/setup.py")), *_PINS]


def project_source(name: str, scratch: Path) -> Path:
    """The unconverted project. A public package is unpacked into `scratch`."""
    if name not in _PINS:
        return CORPUS / name
    return unpacked_archive(name, **_PINS[name], scratch=scratch)


def unpacked_archive(name: str, archive: str, sha256: str, scratch: Path) -> Path:
    with tarfile.open(verified_archive(name, archive, sha256, BUILD / "corpus")) as tar:
        # Debian 12's Python has no filters; the checksum vouches for the content.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(scratch)
    return scratch / archive.removesuffix(".tar.gz")


def verified_archive(name: str, archive: str, sha256: str, cache: Path) -> Path:
    path = cache / archive
    if path.exists() and _digest(path) == sha256:
        return path
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        download = Path(scratch, archive)
        fetcher = Path(__file__).with_name("fetch_archive.py")
        run([sys.executable, "-P", fetcher, name, archive, download])
        if _digest(download) != sha256:
            raise ValueError(f"{archive} has the checksum {_digest(download)}, not {sha256}")
        download.replace(path)
    return path


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()

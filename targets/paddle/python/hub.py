"""The part of `torch.hub` that fetches weights. It shares PyTorch's cache of them."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
import urllib.parse
import urllib.request
from typing import Any

from . import serialization

_chosen: list[str] = []


def get_dir() -> str:
    cache = os.path.join(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "torch")
    usual = os.path.join(os.environ.get("TORCH_HOME", cache), "hub")
    return os.path.expanduser(_chosen[-1] if _chosen else usual)


def set_dir(d: Any) -> None:
    _chosen[:] = [os.fspath(d)]


def download_url_to_file(
    url: str, dst: Any, hash_prefix: str | None = None, progress: bool = True
) -> None:
    """`dst` appears only once it is whole."""
    target, digest = os.path.abspath(os.path.expanduser(dst)), hashlib.sha256()
    with tempfile.TemporaryDirectory(dir=os.path.dirname(target)) as folder:
        partial = os.path.join(folder, "partial")
        with urllib.request.urlopen(url) as source, open(partial, "wb") as file:
            while chunk := source.read(1 << 20):
                digest.update(chunk)
                file.write(chunk)
            promised = source.headers.get("Content-Length")
            if promised and int(promised) != file.tell():
                raise RuntimeError(f"{url} gave {file.tell()} of its {promised} bytes")
        if not digest.hexdigest().startswith(hash_prefix or ""):
            raise RuntimeError(f"{url} has the hash {digest.hexdigest()}, not {hash_prefix}")
        os.replace(partial, target)


def load_state_dict_from_url(
    url: str,
    model_dir: Any = None,
    map_location: Any = None,
    progress: bool = True,
    check_hash: bool = False,
    file_name: str | None = None,
    weights_only: bool = True,
) -> Any:
    """Unlike PyTorch's, it runs no code from the file unless it is told that it may."""
    folder = os.path.join(get_dir(), "checkpoints") if model_dir is None else model_dir
    name = file_name or os.path.basename(urllib.parse.urlparse(url).path)
    if not os.path.exists(path := os.path.join(folder, name)):
        os.makedirs(folder, exist_ok=True)
        named_hash = re.search(r"-([a-f0-9]*)\.", name) if check_hash else None
        download_url_to_file(url, path, named_hash[1] if named_hash else None)
    return serialization.load(path, map_location, weights_only=weights_only)

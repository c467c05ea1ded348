"""`torch.load`: telling the formats apart, and reading the bytes of storages."""

from __future__ import annotations

import contextlib
import io
import os
import pickle
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import paddle

from .. import tensors
from . import _paddle_files
from ._format import LEGACY_MAGIC, LEGACY_VERSION, size_of
from ._rebuilding import Storage
from .unpickling import RefusedNameError, SafeUnpickler, storages_in, trusting_unpickler

_CHUNK = 1 << 24
# What the pickles and archives of a damaged file lead to.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, pickle.UnpicklingError, EOFError),
    *(ValueError, TypeError, LookupError, OverflowError, AttributeError),
)


def load(
    f: Any,
    map_location: Any = None,
    pickle_module: Any = None,
    *,
    weights_only: bool | None = None,
    mmap: bool | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    fix_imports: bool = True,
) -> Any:
    if weights_only and pickle_module is not None:
        raise RuntimeError("weights_only rules out a pickle_module")
    is_path = isinstance(f, (str, bytes, os.PathLike))
    if mmap and not is_path:
        raise ValueError("mmap needs the path of a file")
    is_trusted = pickle_module is not None if weights_only is None else not weights_only
    unpickler = trusting_unpickler(pickle_module or pickle) if is_trusted else None
    options = {"encoding": encoding, "errors": errors, "fix_imports": fix_imports}
    with open(f, "rb") if is_path else contextlib.nullcontext(f) as file:
        name = os.fsdecode(f) if is_path else getattr(f, "name", "the buffer")
        return _Reader(file, str(name), map_location, unpickler, options).read(bool(mmap))


def _read_bytes(source: Any, length: int) -> Any:
    made = paddle.empty([length], paddle.uint8, device="cpu")
    rest = memoryview(tensors.numpy(made))
    while len(rest):
        chunk = source.read(min(len(rest), _CHUNK))
        if not chunk:
            raise EOFError(f"it ends {len(rest)} bytes before a tensor does")
        rest[: len(chunk)], rest = chunk, rest[len(chunk) :]
    return made


class _Reader:
    def __init__(
        self, file: Any, name: str, map_location: Any, unpickler: Any, options: dict[str, Any]
    ) -> None:
        self._file, self._name, self._map_location = file, name, map_location
        self._trusting, self._options = unpickler, options
        self._storages: dict[str, Storage] = {}
        self._start = start = file.tell()
        self._head, self._length = file.read(64), file.seek(0, io.SEEK_END) - start
        file.seek(start)

    def read(self, is_mapped: bool) -> Any:
        if not self._head:
            raise EOFError(f"{self._name} is empty")
        if self._head.startswith(b"PK"):
            with self._explaining(), zipfile.ZipFile(self._file) as archive:
                return self._read_archive(archive, is_mapped)
        if self._head[8:9] == b"{":
            raise pickle.UnpicklingError(f"{self._name} is a safetensors file; use load_file")
        if not self._head.startswith(pickle.PROTO) and self._trusting is None:
            raise pickle.UnpicklingError(f"{self._name} is no checkpoint; it begins {self._head!r}")
        if is_mapped:
            raise RuntimeError(f"mmap needs a zip archive, and {self._name} has an older format")
        with self._explaining():
            first = self._unpickle(self._file, safe=_paddle_files.ArrayUnpickler)
            if type(first) is int and first == LEGACY_MAGIC:
                return self._read_legacy()
            return _paddle_files.with_tensors(first, lambda each: self._placed(each, "cpu"))

    @contextlib.contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except RefusedNameError as error:
            raise pickle.UnpicklingError(f"{self._name} is not loaded: {error}") from None
        except NotImplementedError as error:
            raise RuntimeError(f"{self._name} cannot be loaded without PyTorch: {error}") from error
        except _DAMAGE as error:
            if self._trusting and isinstance(error, AttributeError):  # A class has moved.
                raise
            cause = str(error) or "it ends too soon"
            if cause == "File is not a zip file":
                cause = "its directory is missing, as after a download or a save that was cut short"
            raise RuntimeError(f"{self._name} is damaged: {cause}") from error

    def _unpickle(self, file: Any, storage_for: Any = None, safe: Any = SafeUnpickler) -> Any:
        unpickler = (self._trusting or safe)(file, **self._options)
        if storage_for is not None:
            unpickler.persistent_load = storage_for
        return unpickler.load()

    def _placed(self, value: Any, location: str) -> Any:
        """A storage, or the tensor of a file that has none, where `map_location` wants it."""
        wanted = self._map_location
        if not isinstance(value, Storage):
            return self._placed(Storage(value, value.dtype), location).bytes
        if callable(wanted):
            placed = wanted(value, location)
            return value.to(location) if placed is None else placed
        if isinstance(wanted, dict):
            return value.to(wanted.get(location, location))
        return value.to(location if wanted is None else wanted)

    def _read_archive(self, archive: zipfile.ZipFile, is_mapped: bool) -> Any:
        members = {each.filename.partition("/")[2]: each for each in archive.infolist()}
        if "constants.pkl" in members:
            raise NotImplementedError("it is a TorchScript archive")
        if "data.pkl" not in members:
            raise RuntimeError(
                f"{self._name} is a zip archive, but no checkpoint: it has no data.pkl"
            )
        for member in members.values():
            if member.CRC == 0:  # PyTorch can be told to save no checksums.
                del member.CRC
        if "byteorder" in members and archive.read(members["byteorder"]) != b"little":
            raise NotImplementedError("it was saved by a big-endian machine")
        mapped = np.memmap(self._name, np.uint8, "c") if is_mapped else None

        def bytes_of(key: str, length: int) -> Any:
            member = members.get(f"data/{key}")
            if member is None or member.file_size != length:
                held = "missing" if member is None else f"of {member.file_size}"
                raise ValueError(f"its storage {key} should have {length} bytes, and is {held}")
            is_stored = member.compress_type == zipfile.ZIP_STORED
            if is_stored and member.header_offset + length > self._length + self._start:
                raise ValueError(f"its storage {key} is longer than the file")
            if mapped is not None and is_stored and length:
                lengths = struct.unpack_from("<HH", mapped.data, member.header_offset + 26)
                start = member.header_offset + 30 + sum(lengths)
                return tensors.from_numpy(mapped[start : start + length])
            with archive.open(member) as source:
                return _read_bytes(source, length)

        def storage_for(identity: Any) -> Storage:
            _, dtype, key, location, count = identity
            if key not in self._storages:
                made = Storage(bytes_of(key, count * size_of(dtype)), dtype)
                self._storages[key] = self._placed(made, location)
            return Storage(self._storages[key].bytes, dtype)

        return self._unpickle(io.BytesIO(archive.read(members["data.pkl"])), storage_for)

    def _read_legacy(self) -> Any:
        """The storages follow the objects, which alone know their dtypes and are read twice."""
        version, _ = self._unpickle(self._file), self._unpickle(self._file)
        if version != LEGACY_VERSION:
            raise ValueError(f"it claims the version {version} of the format")
        start = self._file.tell()
        lengths, contents = storages_in(self._file, self._options), {}
        for key in self._unpickle(self._file):
            if not 0 <= lengths[key] <= self._length:
                raise EOFError(f"it is shorter than its storage {key}")
            self._file.read(8)  # The number of elements again.
            contents[key] = _read_bytes(self._file, lengths[key])
        end = self._file.tell()

        def storage_for(identity: Any) -> Any:
            if identity[0] == "module":  # A class, with its source.
                return identity[1]
            _, dtype, key, location, _, part = identity
            if key not in self._storages:
                self._storages[key] = self._placed(Storage(contents.pop(key), dtype), location)
            return Storage(self._storages[key].bytes, dtype, part[1] if part else 0)

        self._file.seek(start)
        result = self._unpickle(self._file, storage_for)
        self._file.seek(end)
        return result

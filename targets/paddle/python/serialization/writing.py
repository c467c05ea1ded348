"""`torch.save`. It writes PyTorch's names for tensors, so that PyTorch can load the file too."""

from __future__ import annotations

import collections
import contextlib
import ctypes
import io
import os
import pickle
import struct
import zipfile
from collections.abc import Iterator
from typing import Any

import paddle
from paddle import Tensor

from .. import devices, tensors
from .._operands import refuse, requires_grad
from ..attributes import Size
from ._format import DTYPES, LEGACY_MAGIC, LEGACY_VERSION, STORAGE_DTYPES, extent

_DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
_STORAGE_NAMES = {DTYPES[name]: storage for storage, name in STORAGE_DTYPES.items()}
_ALIGNMENT = 64  # So that a file that is mapped into memory has aligned tensors.


class _Name:
    """Something of PyTorch's, which pickle would insist on importing."""

    def __init__(self, module: str, name: str) -> None:
        self.opcode = pickle.GLOBAL + f"{module}\n{name}\n".encode()

    def __call__(self) -> None:
        raise NotImplementedError("pickle only checks that it could be called")


class _Memory:
    """All that a tensor is a view of. Holding the tensor keeps its address from being reused."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, size = tensor, tensor.element_size()
        reached = extent(tensor.shape, tensor.strides) * size
        self.address = tensor.data_ptr() - tensor.offset if reached else 0
        self.length = (
            max(tensor.offset + reached, tensor._holder_size() // size * size) if reached else 0
        )
        self.location = str(devices.resolved(tensor.place))
        self.identity = self.location, self.address, self.length, tensor.dtype
        name = _STORAGE_NAMES.get(tensor.dtype)
        self.kind = _Name("torch", name) if name else _Name("torch.storage", "UntypedStorage")
        self.count = self.length // size if name else self.length

    def write_to(self, file: Any) -> None:
        address = self.address
        if self.location != "cpu" and self.length:
            flat = paddle.as_strided(
                self.tensor.detach(), [self.length // self.tensor.element_size()], [1]
            )
            copy = tensors.to(flat, "cpu")
            address = copy.data_ptr()
        if self.length:
            file.write(memoryview((ctypes.c_ubyte * self.length).from_address(address)).cast("B"))


class _AsPyTorchs:
    """Mixed into a pickler that is written in Python, as only that lets `save` be changed."""

    write: Any
    memories: dict[Any, tuple[str, _Memory]]
    is_legacy: bool

    def persistent_id(self, value: Any) -> Any:
        if not isinstance(value, _Memory):
            return None
        key, _ = self.memories.setdefault(value.identity, (str(len(self.memories)), value))
        identity = "storage", value.kind, key, value.location, value.count
        return (*identity, None) if self.is_legacy else identity

    def save(self, value: Any, save_persistent_id: bool = True) -> None:
        if isinstance(value, paddle.dtype) and value in _DTYPE_NAMES:
            value = _Name("torch", _DTYPE_NAMES[value])
        if isinstance(value, _Name):
            self.write(value.opcode)
        else:
            super().save(value, save_persistent_id)  # type: ignore[misc]

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Size):
            return _Name("torch", "Size"), (tuple(value),)
        if isinstance(value, devices.device):
            index = () if value.index is None else (value.index,)
            return _Name("torch", "device"), (str(value.type), *index)
        return _reduced(value) if isinstance(value, Tensor) else NotImplemented


def _reduced(tensor: Tensor) -> tuple[_Name, tuple[Any, ...]]:
    flags: tuple[Any, ...] = requires_grad(tensor), collections.OrderedDict()
    if isinstance(tensor, paddle.nn.Parameter):
        return _Name("torch._utils", "_rebuild_parameter"), (tensor.detach(), *flags)
    if tensor.is_sparse_coo():
        layout = _Call(_Name("torch.serialization", "_get_layout"), "torch.sparse_coo")
        parts = tensor.indices().astype("int64"), tensor.values().detach(), tensor.shape
        return _Name("torch._utils", "_rebuild_sparse_tensor"), (layout, parts)
    offset = 0 if 0 in tensor.shape else tensor.offset // tensor.element_size()
    view = _Memory(tensor), offset, tuple(tensor.shape), tuple(tensor.strides), *flags
    if tensor.dtype in _STORAGE_NAMES:
        return _Name("torch._utils", "_rebuild_tensor_v2"), view
    return _Name("torch._utils", "_rebuild_tensor_v3"), (*view, tensor.dtype)


class _Call:
    def __init__(self, function: _Name, *args: Any) -> None:
        self._reduced = function, args

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


def save(
    obj: Any,
    f: Any,
    pickle_module: Any = pickle,
    pickle_protocol: int = 2,
    _use_new_zipfile_serialization: bool = True,
) -> None:
    base = getattr(pickle_module, "_Pickler", None) or pickle_module.Pickler
    if not issubclass(base, pickle._Pickler):
        refuse("pickle_module", pickle_module)
    # The file is opened later, so that an object that cannot be pickled costs no old checkpoint.
    pickled = io.BytesIO()
    pickler = type("Pickler", (_AsPyTorchs, base), {})(pickled, pickle_protocol)
    pickler.memories, pickler.is_legacy = {}, not _use_new_zipfile_serialization
    pickler.dump(obj)
    with _opened(f) as file:
        if pickler.is_legacy:
            _write_legacy(file, pickled.getvalue(), dict(pickler.memories.values()))
        else:
            _write_archive(file, pickled.getvalue(), dict(pickler.memories.values()))


@contextlib.contextmanager
def _opened(f: Any) -> Iterator[Any]:
    if not isinstance(f, (str, os.PathLike)):
        if not hasattr(f, "write"):
            raise AttributeError(
                f"a checkpoint goes to a path or a file, not to {type(f).__name__}"
            )
        yield f
        return
    if not os.path.isdir(folder := os.path.dirname(f) or "."):
        raise RuntimeError(f"there is no folder {folder} to save in")
    with open(f, "wb") as file:
        yield file


def _write_archive(file: Any, pickled: bytes, memories: dict[str, _Memory]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in (("data.pkl", pickled), ("byteorder", b"little"), ("version", b"3\n")):
            archive.writestr(zipfile.ZipInfo(f"archive/{name}"), data)
        for key, memory in memories.items():
            member, is_large = zipfile.ZipInfo(f"archive/data/{key}"), memory.length >= 2**30
            # A header has 30 bytes, the name, 20 for large sizes, and 4 that begin the padding.
            padding = -(archive.start_dir + 34 + len(member.filename) + 20 * is_large) % _ALIGNMENT
            member.extra = struct.pack(f"<2sH{padding}x", b"FB", padding)
            with archive.open(member, "w", force_zip64=is_large) as target:
                memory.write_to(target)


def _write_legacy(file: Any, pickled: bytes, memories: dict[str, _Memory]) -> None:
    sizes = {"short": 2, "int": 4, "long": 4}
    machine = {"protocol_version": LEGACY_VERSION, "little_endian": True, "type_sizes": sizes}
    for part in (LEGACY_MAGIC, LEGACY_VERSION, machine):
        pickle.dump(part, file, 2)
    file.write(pickled)
    pickle.dump(list(memories), file, 2)
    for memory in memories.values():
        file.write(struct.pack("<q", memory.count))
        memory.write_to(file)

"""A PyTorch script that saves and loads: `checkpoints.py save FOLDER`, or `load FOLDER`.

Loading pickles a description of each file, or of its error, and saves the file's contents again.
"""

import argparse
import collections
import io
import pickle
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
    *(torch.complex64, torch.complex128, torch.float8_e4m3fn, torch.float8_e5m2),
]


def contents():
    base = torch.arange(24.0).reshape(2, 3, 4)
    model = nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2), nn.Linear(2, 2), nn.Linear(2, 2))
    model[3].weight = model[2].weight
    marked = torch.ones(2)
    marked.note = "kept"
    return {
        "dtypes": [base[0].to(dtype) for dtype in DTYPES],
        "views": [base, base[1], base.permute(2, 0, 1), base[:, ::2, 1], base[1, 2, 3], base[:0]],
        "layouts": [base[0, 0].expand(2, 4), base[:1, :1].permute(1, 0, 2), (base * 1j).conj()],
        "leaves": [nn.Parameter(base[0, 0] + 1), nn.Parameter(marked, False), marked],
        "needs": torch.ones(1, requires_grad=True),
        "state": model.state_dict(),
        "others": [base.shape, torch.bfloat16, torch.device("cuda", 1), {1}, 2j, b"\xff", "é"],
        "counter": collections.Counter("aab"),
    }, model


def save(folder):
    values, model = contents()
    torch.save(values, folder / "archive.pt")
    unsigned = [
        torch.from_numpy(np.array([[1, 2], [3, 60000]], np.uint64)),
        torch.from_numpy(np.array(7, np.uint32)),
    ]
    torch.save({"unsigned": unsigned, "sparse": torch.eye(3).to_sparse()}, folder / "rare.pt")
    torch.save(values["views"], folder / "mapped.pt")
    torch.save(model, folder / "trusted-model.pt")
    torch.save(argparse.Namespace(weights=values["views"]), folder / "trusted-object.pt")
    del values["dtypes"][-2:]  # PyTorch cannot read these back from its old format.
    torch.save(values, folder / "legacy.pt", _use_new_zipfile_serialization=False)


def described(value):
    if isinstance(value, torch.Tensor):
        if "uint64" in str(value.dtype) or "uint32" in str(value.dtype):
            return described(value.dtype), tuple(value.shape), np.asarray(value).tolist()
        data = value.to_dense().detach()
        data = torch.view_as_real(data.clone()) if data.is_complex() else data.float()
        kind = isinstance(value, nn.Parameter), value.requires_grad, described(value.dtype)
        return kind, tuple(value.shape), data.tolist()
    if isinstance(value, nn.Module):
        return repr(value), described(value.state_dict())
    if isinstance(value, dict):
        items = {key: described(each) for key, each in value.items()}
        return type(value).__name__, items, dict(getattr(value, "_metadata", {}))
    if isinstance(value, argparse.Namespace):
        return described(vars(value))
    if isinstance(value, list):
        return list(map(described, value))
    return str(value).rpartition(".")[2] if isinstance(value, torch.dtype) else repr(value)


def load_one(path, again):
    is_trusted, is_mapped = path.name.startswith("trusted"), path.name.startswith("mapped")
    source = io.BytesIO(path.read_bytes()) if path.name.startswith("legacy") else path
    where = "cpu" if path.name.startswith("moved") else None
    value = torch.load(source, where, weights_only=not is_trusted, mmap=is_mapped)
    seen = [described(value)]
    if not isinstance(value, nn.Module):
        is_archive = not path.name.startswith("legacy")
        torch.save(value, again / path.name, _use_new_zipfile_serialization=is_archive)
    views = value if is_mapped else value.get("views") if isinstance(value, dict) else None
    if views:  # They must still share their memory.
        views[0].mul_(2)
        seen.append(described(views))
    return seen


def load(folder):
    seen = {}
    (again := folder / "again").mkdir(exist_ok=True)
    for path in folder.glob("*.pt"):
        try:
            seen[path.stem] = load_one(path, again)
        except Exception as error:
            seen[path.stem] = f"{type(error).__name__}: {error}"
    (folder / "seen.pickle").write_bytes(pickle.dumps(seen))


if __name__ == "__main__":
    for action, folder in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        {"save": save, "load": load}[action](Path(folder))

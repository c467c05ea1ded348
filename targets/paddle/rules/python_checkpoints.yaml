# Saving and loading. tests/python/test_checkpoints.py exchanges files with PyTorch.
version: 1
rules:
  - id: py.checkpoints
    python: [torch.load, torch.save, torch.serialization.load, torch.serialization.save]
    to: opferry_runtime.serialization.$name
    examples:
      - |
        import io
        def again(value, **options):
            buffer = io.BytesIO()
            torch.save(value, buffer, **options)
            buffer.seek(0)
            return torch.load(buffer)
        value = {"tensors": [xt, xb, mask, l0, hollow], "more": (torch.half, x.shape, b"\xff")}
        whole, row = again((x, x[1]))
        row.zero_()
        loaded = again(torch.nn.Parameter(v))
        again(value), again(value, _use_new_zipfile_serialization=False), whole, loaded.requires_grad
      - |
        import argparse, os, pickle, tempfile
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "saved.pt")
            torch.save(
                obj=(x, argparse.Namespace(rate=v)), f=path, pickle_module=pickle, pickle_protocol=4,
                _use_new_zipfile_serialization=True,
            )
            loaded = [
                torch.load(f=path, map_location="cpu", weights_only=False, mmap=True),
                torch.load(path, lambda storage, where: storage, pickle, encoding="latin1"),
                torch.load(path, {"cuda:0": "cpu"}, weights_only=False, errors="strict", fix_imports=True),
            ]
        [(first, options.rate) for first, options in loaded]
      - |
        import io
        buffer = io.BytesIO()
        torch.serialization.save(obj=x, f=buffer)
        torch.serialization.load(f=io.BytesIO(buffer.getvalue()), map_location="cpu", weights_only=True)
      - "torch.load('absent.pt')"

  - id: py.checkpoints.trust
    python:
      [torch.serialization.add_safe_globals, torch.serialization.safe_globals,
       torch.serialization.get_safe_globals, torch.serialization.clear_safe_globals]
    to: opferry_runtime.serialization.$name
    examples:
      - |
        import argparse, io, pickle
        buffer = io.BytesIO()
        torch.save(argparse.Namespace(rate=v), buffer)
        def rate():
            try:
                return torch.load(io.BytesIO(buffer.getvalue())).rate
            except pickle.UnpicklingError:
                return "refused"
        with torch.serialization.safe_globals(safe_globals=[argparse.Namespace]):
            seen = [rate()]
        seen.append(rate())
        torch.serialization.add_safe_globals(safe_globals=[argparse.Namespace])
        seen += rate(), argparse.Namespace in torch.serialization.get_safe_globals()
        torch.serialization.clear_safe_globals()
        seen, rate()

  - id: py.hub
    python:
      [torch.hub.load_state_dict_from_url, torch.hub.download_url_to_file, torch.hub.get_dir,
       torch.hub.set_dir]
    to: opferry_runtime.hub.$name
    examples:
      - |
        import os, tempfile
        with tempfile.TemporaryDirectory() as folder:
            torch.save({"x": x}, f"{folder}/weights-00000000.pt")
            url, usual = f"file://{folder}/weights-00000000.pt", torch.hub.get_dir()
            torch.hub.set_dir(d=folder)
            torch.hub.download_url_to_file(url=url, dst=f"{folder}/copy", hash_prefix=None, progress=False)
            try:
                torch.hub.load_state_dict_from_url(url, check_hash=True, progress=False)
            except RuntimeError:
                seen = [os.listdir(f"{folder}/checkpoints")]
            seen.append(torch.hub.load_state_dict_from_url(url=url, map_location="cpu", progress=False))
            os.remove(f"{folder}/weights-00000000.pt")
            seen.append(torch.hub.load_state_dict_from_url(url, model_dir=folder, file_name="copy", weights_only=True))
            torch.hub.set_dir(usual)
        seen, usual

  - id: py.hub.model_zoo
    python: torch.utils.model_zoo.load_url
    to: opferry_runtime.hub.load_state_dict_from_url
    examples:
      - |
        import tempfile
        from torch.utils import model_zoo
        with tempfile.TemporaryDirectory() as folder:
            torch.save(x, f"{folder}/weights.pt")
            url = f"file://{folder}/weights.pt"
            loaded = model_zoo.load_url(url=url, model_dir=f"{folder}/cache", map_location="cpu", progress=False)
        loaded

  - id: py.safetensors
    python:
      [safetensors.torch.load, safetensors.torch.load_file, safetensors.torch.load_model,
       safetensors.torch.save, safetensors.torch.save_file, safetensors.torch.save_model,
       safetensors.torch.safe_open, safetensors.safe_open]
    to: opferry_runtime.safetensors.$name
    examples:
      - |
        import tempfile
        import safetensors.torch
        from safetensors import safe_open
        from safetensors.torch import load, load_file, save, save_file
        saved = {"x": x, "half": xb, "mask": mask, "number": l0, "hollow": hollow, "row": y[1]}
        with tempfile.TemporaryDirectory() as folder:
            save_file(tensors=saved, filename=f"{folder}/saved", metadata={"format": "pt"})
            loaded = load_file(filename=f"{folder}/saved", device="cpu")
            with safe_open(filename=f"{folder}/saved", framework="pt", device="cpu") as file:
                parts = file.metadata(), file.get_tensor("half"), file.get_slice("x")[1:, :2].clone()
            with safetensors.torch.safe_open(filename=f"{folder}/saved", framework="pt", device="cpu") as file:
                names = file.keys()
        data = save(tensors=saved, metadata={"k": "v"})
        sorted(loaded.items()), parts, names, data, sorted(load(data=data).items())
      - |
        import tempfile
        from safetensors.torch import load_file, load_model, save_model
        def tied():
            model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Linear(4, 4))
            model[1].weight = model[0].weight
            return model
        first, second = tied(), tied()
        with tempfile.TemporaryDirectory() as folder:
            save_model(model=first, filename=f"{folder}/saved", metadata={}, force_contiguous=True)
            keys = load_model(model=second, filename=f"{folder}/saved", strict=True, device="cpu")
            names = sorted(load_file(f"{folder}/saved"))
        keys, names, torch.equal(first(x), second(x))
      - |
        from safetensors.torch import save
        save({"whole": x, "row": x[1]})  # Raises.

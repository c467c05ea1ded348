"""Runs saved models in Paddle Inference, in a process with only Paddle and the libraries.

As a program, it reads its request from one pickle and writes the results to another.
"""

import importlib.util
import pickle
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def serve(
    feeds: Mapping[Path, Sequence[Sequence[Any]]],
    libraries: Sequence[Path] = (),
    modules: Mapping[str, Path] | None = None,
) -> dict[Path, list[Any]]:
    """For each model, the outputs for each list of inputs, or else the text of the error."""
    from support.process import run

    with tempfile.TemporaryDirectory() as folder:
        request, answer = Path(folder, "request"), Path(folder, "answer")
        request.write_bytes(pickle.dumps((feeds, libraries, modules or {})))
        run([sys.executable, "-I", __file__, request, answer], cwd=Path(folder), timeout=300)
        results: dict[Path, list[Any]] = pickle.loads(answer.read_bytes())
        return results


def _predict(model: Path, feeds: Sequence[Sequence[Any]]) -> list[Any]:
    import paddle.inference

    config = paddle.inference.Config(f"{model}.json", f"{model}.pdiparams")
    config.disable_glog_info()
    predictor = paddle.inference.create_predictor(config)
    results: list[Any] = []
    for arrays in feeds:
        for name, array in zip(predictor.get_input_names(), arrays, strict=True):
            predictor.get_input_handle(name).copy_from_cpu(array)
        try:
            predictor.run()
        except Exception as error:
            results.append(str(error))
        else:
            handles = map(predictor.get_output_handle, predictor.get_output_names())
            results.append([handle.copy_to_cpu() for handle in handles])
    return results


def _main(request: str, answer: str) -> None:
    from paddle.utils.cpp_extension import load_op_meta_info_and_register_op

    feeds, libraries, modules = pickle.loads(Path(request).read_bytes())
    for name, library in modules.items():
        spec = importlib.util.spec_from_file_location(name, library)
        assert spec is not None
        importlib.util.module_from_spec(spec)
    for library in (*libraries, *modules.values()):
        load_op_meta_info_and_register_op(str(library))
    results = {model: _predict(model, given) for model, given in feeds.items()}
    assert "opferry_runtime" not in sys.modules
    Path(answer).write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    _main(*sys.argv[1:])

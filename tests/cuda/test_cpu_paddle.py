"""CUDA code loads into Paddle's CPU build, where its GPU calls say why they fail."""

from pathlib import Path
from types import ModuleType

import paddle
import pytest

from cuda.proof import building
from support import build_module, cuda_home, import_module, paddle_framework, runtime_roots

pytestmark = pytest.mark.skipif(paddle.is_compiled_with_cuda(), reason="this is a GPU build")


@pytest.fixture(scope="module")
def module(tmp_path_factory: pytest.TempPathFactory) -> ModuleType:
    library = build_module(
        paddle_framework(),
        "cpu_paddle",
        [Path(__file__).with_name("cpu_paddle.cpp")],
        tmp_path_factory.mktemp("cpu_paddle"),
        include_dirs=[*runtime_roots(), cuda_home() / "include"],
        link_flags=building.toolkit_link_flags(),
    )
    return import_module(paddle_framework(), library)


def test_every_gpu_call_names_the_cause(module: ModuleType) -> None:
    assert module.gpu_calls
    for call in module.gpu_calls.values():
        with pytest.raises(RuntimeError, match="this Paddle was built without CUDA"):
            call()


def test_asking_about_gpus_does_not_throw(module: ModuleType) -> None:
    assert module.harmless_calls() == (0, False)


def test_paddles_blocks_take_the_hook_of_record_stream_and_are_still_freed(
    module: ModuleType,
) -> None:
    def allocated() -> int:
        return paddle.base.core.host_memory_stat_current_value("Allocated", 0)

    before = allocated()
    tensor = paddle.ones([1 << 20])
    assert module.hook_deleter(tensor)
    assert allocated() >= before + (4 << 20)
    del tensor
    assert allocated() == before

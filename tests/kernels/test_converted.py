"""What a converted project gets of the kernel library, as far as that shows without a GPU."""

import json
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import (
    BUILD,
    ROOT,
    compile_object,
    convert,
    cuda_home,
    link_module,
    paddle_framework,
    run,
)

HERE = Path(__file__).parent
ACCUMULATION = {"detail/accumulate.cu"}
UNIQUE = {
    "unique.cpp",
    "unique/hashing.cu",
    "unique/sorting.cu",
    "detail/scan.cu",
    "detail/sort.cu",
}


def python(script: str, folder: Path, **environment: str):
    """What the script prints last, as JSON."""
    output = run([sys.executable, "-c", script], cwd=folder, env=environment)
    return json.loads(output.stdout.splitlines()[-1])


def kernel_sources(project: Path) -> set[str]:
    folder = project / "opferry_runtime/opferry/kernels"
    paths = (path for path in folder.rglob("*") if path.suffix in (".cu", ".cpp"))
    return {path.relative_to(folder).as_posix() for path in paths}


@pytest.mark.parametrize("target", ["paddle", "tvm-ffi"])
@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("x.add_(x)", set()),
        ("x.index_add_(0, x, x)", {"index_add.cu", *ACCUMULATION}),
        ("at::layer_norm(x, {1})", {"layer_norm/forward.cu", "layer_norm/backward.cu"}),
        ("at::_unique(x)", UNIQUE),
    ],
)
def test_only_the_kernels_in_use_are_copied(tmp_path, target, call, expected):
    (tmp_path / "in").mkdir()
    source = f"#include <ATen/ATen.h>\nvoid f(at::Tensor x) {{ {call}; }}\n"
    (tmp_path / "in/f.cpp").write_text(source)
    output = convert(tmp_path / "in", tmp_path / "out", "--target", target).output
    assert kernel_sources(output) == expected


def test_every_source_has_a_header_that_brings_it():
    sources = [
        path for path in (ROOT / "kernels/opferry").rglob("*") if path.suffix in (".cu", ".cpp")
    ]
    assert sources
    for path in sources:
        assert path.with_suffix(".h").exists() or path.parent.with_suffix(".h").exists(), path


@pytest.mark.parametrize("target", ["paddle", "tvm-ffi"])
def test_importing_a_python_operator_brings_its_kernels(tmp_path, target):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/n.py").write_text("from opferry_runtime.graph_reindex import graph_reindex\n")
    output = convert(tmp_path / "in", tmp_path / "out", "--target", target).output
    assert kernel_sources(output) == {"graph_reindex.cu", "detail/scan.cu"}
    assert (output / "opferry_runtime/opferry/bindings/graph_reindex.cpp").is_file()


def test_a_copy_with_no_list_of_sources_has_all_of_them_compiled(tmp_path):
    project = convert(HERE / "extension", tmp_path / "out", "--target", "tvm-ffi").output
    (project / "opferry_runtime/opferry/kernels/sources.json").unlink()
    script = """
import json
from opferry_runtime import _kernels, cpp_extension
header = "opferry_runtime/opferry/kernels/unique.h"
print(json.dumps(_kernels.sources(cpp_extension.CUDAExtension("a", []), [header])))
"""
    compiled = {path.partition("/opferry/kernels/")[2] for path in python(script, project)}
    assert compiled == kernel_sources(project) > UNIQUE


def test_a_build_compiles_what_it_includes_and_with_its_own_flags(tmp_path):
    project = convert(HERE / "extension", tmp_path / "out", "--target", "tvm-ffi").output
    script = """
import json
from opferry_runtime import _commands, _kernels, _toolkit, cpp_extension
header = "opferry_runtime/opferry/kernels/unique.h"
flags = ["--use_fast_math", "-gencode", "arch=compute_80,code=sm_80", "-maxrregcount", "32"]
commands = _commands.Commands([], [], {"nvcc": flags})
print(json.dumps([
    _kernels.sources(cpp_extension.CUDAExtension("a", []), [header]),
    _kernels.sources(cpp_extension.CppExtension("a", []), [header]),
    cpp_extension.runtime_sources(cpp_extension.CUDAExtension("a", [])),
    *(_kernels.commands_for(commands, name).cuda(_toolkit.find_toolkit())
      for name in ("any.cu", "any_sm90.cu")),
]))
"""
    with_cuda, without, always, ordinary, hopper = python(script, project)
    assert {path.partition("/opferry/kernels/")[2] for path in with_cuda} == UNIQUE
    assert without == []
    assert not {"kernels", "bindings"} & {
        p for path in always for p in path.split("/opferry/")[-1].split("/")
    }
    assert not {"--use_fast_math", "-maxrregcount", "32"} & {*ordinary, *hopper}
    assert [flag for flag in ordinary if "compute_" in flag] == ["arch=compute_80,code=sm_80"]
    assert [flag for flag in hopper if "compute_" in flag] == [
        "-gencode=arch=compute_90a,code=sm_90a"
    ]


@pytest.fixture(scope="module")
def on_paddle(tmp_path_factory) -> Path:
    """The converted project, with the modules `routed` and `probe` linked to the real kernels."""
    project = convert(HERE / "extension", tmp_path_factory.mktemp("paddle") / "out").output
    library = Path(os.environ.get("OPFERRY_TEST_KERNELS_BUILD", BUILD), "lib").absolute()
    compiled = compile_object(
        paddle_framework(),
        HERE / "paddle_probe.cpp",
        project / "probe.o",
        name="routed",
        include_dirs=[project, project / "opferry_runtime"],
        flags=[
            "-DOPFERRY_WITH_KERNELS",
            f"-isystem{cuda_home() / 'include'}",
            "-includerouted.cpp",
        ],
    )
    toolkit = cuda_home() / "lib64"
    flags = [library / "libopferry_kernels.a", f"-L{toolkit}", f"-Wl,-rpath,{toolkit}", "-lcudart"]
    link_module(paddle_framework(), [compiled], project / "routed.so", flags)
    (project / "probe.so").symlink_to("routed.so")
    return project


def test_paddles_output_takes_the_kernels_under_the_switch_and_on_a_gpu_only(on_paddle):
    script = """
import json, paddle, probe, routed
probe.divert_routes()

def routes_taken(deterministic, place):
    probe.set_deterministic(deterministic)
    out, source = place(paddle.ones([2, 2, 2])), place(paddle.ones([2, 2, 2]))
    rows, each = place(paddle.zeros([2], "int64")), place(paddle.zeros([2, 2, 2], "int64"))
    calls = [
        (routed.add_rows, out, 0, rows, source, 1),
        (routed.add_elements, out, 0, each, source),
        (routed.add_at, out, rows, rows, place(paddle.ones([2]))),
        (routed.normalise, out, None, None),
        (routed.distinct, rows),
    ]
    for function, *arguments in calls:
        try:
            function(*arguments)
            yield "ran"
        except RuntimeError as error:
            yield "kernel" if "took the route" in str(error) else str(error)

kept = []
on_gpu = lambda tensor: kept.append(tensor) or probe.as_if_on_gpu(tensor)
cases = (True, on_gpu), (False, on_gpu), (True, lambda tensor: tensor)
print(json.dumps([list(routes_taken(*case)) for case in cases]))
"""
    under_the_switch, without_it, on_the_cpu = python(script, on_paddle)
    assert under_the_switch == ["kernel"] * 5
    assert all("built without CUDA" in outcome for outcome in without_it), without_it
    assert on_the_cpu == ["ran"] * 5


def test_a_python_operator_on_paddle(on_paddle, tmp_path):
    """`unique` also serves the CPU. The gradient is recorded as that of c_concat is."""
    script = """
import json, paddle
from opferry_runtime import _adjoint
from opferry_runtime.unique import unique
x = paddle.to_tensor([[3, 1, 3, 2], [0, 2, 0, 1]])
results = [
    [[result.tolist() for result in function(x, True, True, True, axis)] for axis in (None, 1)]
    for function in (unique, paddle.unique)
]
leaf = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
fold = lambda gradient, times: gradient.reshape([times, -1]).sum(0)
_adjoint.apply(lambda tensor, times: tensor.tile([times]), fold, leaf, 3).sum().backward()
print(json.dumps([*results, leaf.grad.tolist()]))
"""
    environment = {"TORCH_EXTENSIONS_DIR": str(tmp_path), "CFLAGS": "-O0 -g0"}
    ours, paddles, gradient = python(script, on_paddle, **environment)
    assert ours == paddles
    assert gradient == [3, 3]


def test_rings_come_from_paddles_groups(on_paddle):
    """Two processes on Gloo, which has the same groups and store as NCCL."""
    script = """
import json, os, time, paddle.distributed as distributed, probe
distributed.init_parallel_env()
group = distributed.new_group([0, 1])
while not (token := probe.token_of(group.id)):
    time.sleep(0.01)
try:
    unknown = probe.place_in(77)
except ValueError as error:
    unknown = str(error)
places = [probe.place_in(0), probe.place_in(group), probe.rank_in(group.name)]
distributed.barrier()
print(json.dumps({"pid": os.getpid(), "token": token, "places": places, "unknown": unknown}))
"""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    endpoints = [f"127.0.0.1:{port}", f"127.0.0.1:{port + 1}"]

    def start(rank: int):
        return python(
            script,
            on_paddle,
            PADDLE_DISTRI_BACKEND="gloo",
            GLOO_SOCKET_IFNAME="lo",
            PADDLE_TRAINER_ID=str(rank),
            PADDLE_TRAINERS_NUM="2",
            PADDLE_CURRENT_ENDPOINT=endpoints[rank],
            PADDLE_TRAINER_ENDPOINTS=",".join(endpoints),
        )

    with ThreadPoolExecutor() as pool:
        ranks = list(pool.map(start, range(2)))
    for rank, seen in enumerate(ranks):
        assert seen["places"] == [[rank, 2], [rank, 2], rank]
        assert seen["token"] == str(ranks[0]["pid"])
        assert "no ring 77" in seen["unknown"]

"""The device calls that need a GPU: what they ask of Paddle, and how often arguments are evaluated.

Paddle's device functions are replaced here: see recorded_gpu.py. tests/cuda/on_gpu.py runs streams,
events and graphs on a GPU.
"""

import json
import re
import runpy
import sys
import textwrap
from pathlib import Path

import pytest

from python.examples import WITHOUT_TORCH
from support import convert, cuda_home, run, runtime_roots

TO_FIRST, TO_SECOND = "_copy_to(gpu:0, blocking=True)", "_copy_to(gpu:1, blocking=True)"
NEW_STREAM = "Stream(device=gpu:1, priority=2)"
ON_SECOND = ["set_device(device=gpu:1)"]
BACK = ["set_device(device=gpu:0)"]
EVENT = "Event(enable_timing={}, blocking=False, interprocess=False)"

# The code, the calls that Paddle must receive, and the value returned.
CASES = [
    ('x.cuda("cuda:0" if once(False) else "cuda:1")', [TO_SECOND], None),
    ("once(x).cuda(0 if once(True) else 1)", [TO_FIRST], None),
    (
        'x.cuda(device=once(torch.device(once("cuda"), once(1))), non_blocking=once(True))',
        ["_copy_to(gpu:1, blocking=False)"],
        None,
    ),
    ('torch.cuda.set_device(1); x.cuda(); x.to("cuda")', [*ON_SECOND, TO_SECOND, TO_SECOND], None),
    ("x.to(once(1), torch.float64)", [TO_SECOND], None),
    (
        "torch.cuda.set_device(1); torch.eye(2); torch.eye(2, device=once('cuda'))\n"
        "with torch.device('cuda:0'): torch.eye(2)",
        [*ON_SECOND, "eye(Place(cpu))", "eye(gpu:1)", "eye(gpu:0)"],
        None,
    ),
    ('x.cuda("cpu")', [], "ValueError: expected a CUDA device, but got cpu"),
    (
        "x.requires_grad_().cuda().sum().backward(); return x.grad.tolist()",
        [TO_FIRST, "_copy_to(Place(cpu), blocking=True)"],
        [1, 1],
    ),
    (
        "s = torch.cuda.Stream(device=once(1), priority=once(-1))\n"
        "return s.priority, s.device.index, once(s).cuda_stream",
        ["Stream(device=gpu:1, priority=1)"],
        [-1, 1, 1],
    ),
    ("torch.cuda.Stream(priority=-5)", ["Stream(device=gpu:0, priority=1)"], None),
    (
        "torch.cuda.set_stream(once(s := torch.cuda.Stream(1)))\n"
        "return torch.cuda.current_stream() == s, torch.cuda.default_stream(once(1)).cuda_stream",
        [NEW_STREAM, *ON_SECOND, "set_stream(stream=stream 1)"],
        [True, 101],
    ),
    (
        'with torch.cuda.stream(once(torch.cuda.Stream("cuda:1"))):\n'
        "    inside = torch.cuda.current_stream().cuda_stream\n"
        "return inside, torch.cuda.current_stream(1).cuda_stream, torch.cuda.current_device()",
        [
            NEW_STREAM,
            *ON_SECOND,
            "set_stream(stream=stream 1)",
            *ON_SECOND,
            "set_stream(stream=stream 101)",
            *BACK,
        ],
        [1, 101, 0],
    ),
    ("with torch.cuda.stream(None), torch.cuda.device(-1): pass", [], None),
    ("with torch.cuda.device(once(1)): return torch.cuda.current_device()", ON_SECOND + BACK, 1),
    (
        "return torch.cuda.ExternalStream(once(77), device=once(1)).cuda_stream",
        ["get_stream_from_external(data_ptr=77, device=gpu:1)"],
        77,
    ),
    (
        "s = torch.cuda.current_stream(); s.stream_base = object(); s.cuda_stream",
        [],
        "TypeError: cuda_stream needs a CUDA stream, and this is a object",
    ),
    (
        "e = torch.cuda.Event(enable_timing=once(True))\n"
        "e.record(torch.cuda.current_stream(1)); torch.cuda.current_stream().wait_event(e)",
        [*ON_SECOND, EVENT.format(True), "record(stream=stream 101)", *BACK, "wait_event(100)"],
        None,
    ),
    (
        "t = OnGpu([1.0]); t.record_stream(once(torch.cuda.current_stream(1)))\n"
        "torch.cuda.synchronize(); del t; torch.cuda.empty_cache()",
        [
            "synchronize(device=gpu:0)",
            *ON_SECOND,
            EVENT.format(False),
            "record(stream=stream 101)",
            *BACK,
            "query()",
            "empty_cache()",
        ],
        None,
    ),
    (
        "g = torch.cuda.CUDAGraph()\n"
        "with torch.cuda.graph(once(g), pool=once(9)): pass\ng.replay()",
        [
            "synchronize(device=gpu:0)",
            "CUDAGraph(place=gpu:0, mode=global, pool_id=9)",
            "capture_begin()",
            "capture_end()",
            "set_stream(stream=stream 100)",
            "replay()",
        ],
        None,
    ),
    (
        "g = torch.cuda.CUDAGraph()\n"
        "with torch.cuda.graph(g, 9, torch.cuda.Stream()): pass\ng.replay()",
        [
            "Stream(device=gpu:0, priority=2)",
            "synchronize(device=gpu:0)",
            *BACK,
            "set_stream(stream=stream 1)",
            "CUDAGraph(place=gpu:0, mode=global, pool_id=9)",
            "set_stream(stream=stream 100)",
            "capture_begin()",
            "capture_end()",
            "set_stream(stream=stream 1)",
            "set_stream(stream=stream 1)",
            *BACK,
            "set_stream(stream=stream 100)",
            *BACK,
            "replay()",
        ],
        None,
    ),
    (
        "return [torch.cuda.Stream(1).cuda_stream for _ in range(34)][-3:]",
        [NEW_STREAM] * 32,
        [32, 1, 2],
    ),
    (
        'for d in (once(1), "cuda:1", f"cuda:{once(1)}", torch.device("cuda", 1), "cuda"):\n'
        "    torch.cuda.set_device(d)",
        ON_SECOND * 5,
        None,
    ),
    (
        'torch.cuda.reset_peak_memory_stats(once("cuda:1"))\n'
        "return torch.cuda.memory_allocated(), torch.cuda.max_memory_reserved(1), "
        "torch.cuda.mem_get_info(1)",
        [
            "reset_max_memory_allocated(device=1)",
            "reset_max_memory_reserved(device=1)",
            "memory_allocated(device=0)",
            "max_memory_reserved(device=1)",
            "mem_get_info(device=1)",
        ],
        [512, 1024, [1, 2]],
    ),
    (
        'return torch.cuda.get_device_properties(once("cuda:1")).major, '
        "torch.cuda.is_bf16_supported()",
        ["get_device_properties(device=1)", "get_device_properties(device=0)"],
        [8, False],
    ),
    (
        'with torch.cuda.nvtx.range(once("step {} {k}"), once(3), k=once(4)):\n'
        '    depth = torch.cuda.nvtx.range_push("{}"), torch.cuda.nvtx.range_pop()\n'
        'torch.cuda.nvtx.mark(once("end")); return depth',
        [
            "range_push(msg=)",  # Whether Paddle finds the library.
            "range_pop()",
            "range_push(msg=step 3 4)",
            "range_push(msg={})",
            "range_pop()",
            "range_pop()",
            "range_push(msg=end)",
            "range_pop()",
        ],
        [1, 1],
    ),
    (
        "torch.use_deterministic_algorithms(once(True), warn_only=once(True))",
        [
            "set_flags(flags={'FLAGS_cudnn_deterministic': True})",
            "set_flags(flags={'FLAGS_embedding_deterministic': 1})",
        ],
        None,
    ),
]


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("devices")
    (folder / "source").mkdir()
    functions = [
        f"def example_{index}(x, once, OnGpu):\n{textwrap.indent(code, '    ')}\n"
        for index, (code, _, _) in enumerate(CASES)
    ]
    (folder / "source" / "examples.py").write_text("".join(["import torch\n", *functions]))
    output = convert(folder / "source", folder / "converted").output
    # Under -O, so that no `assert` can stand in for an exception.
    command = [sys.executable, "-P", "-O", Path(__file__).with_name("recorded_gpu.py")]
    done = run([*command, output / "examples.py"], env={"PYTHONPATH": f"{output}:{WITHOUT_TORCH}"})
    return json.loads(done.stdout)


@pytest.mark.parametrize("index", range(len(CASES)), ids=lambda index: CASES[index][0][:50])
def test_call(outcomes, index):
    code, calls, value = CASES[index]
    expected = {"calls": calls, "value": value, "evaluated": code.count("once(")}
    assert outcomes[f"example_{index}"] == expected


def test_the_properties_have_the_drivers_numbers():
    (module,) = (path for root in runtime_roots() for path in root.glob("_gpu_properties.py"))
    header = (cuda_home() / "include" / "cuda.h").read_text()
    drivers = {int(n): name for name, n in re.findall(r"CU_DEVICE_ATTRIBUTE_(\w+) = (\d+)", header)}
    spelled = {"regs": "registers", "multi_processor": "multiprocessor", "is_": ""}
    for name, number in runpy.run_path(module)["DRIVER_ATTRIBUTES"].items():
        expected = re.sub("|".join(spelled), lambda found: spelled[found[0]], name)
        assert re.fullmatch(f"(MAX_|GLOBAL_)?{expected.upper()}", drivers[number]), name

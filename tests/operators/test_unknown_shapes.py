"""What export cannot run on the CPU is reported as it is converted, and nothing else is."""

from support import convert
from support.program import run_opferry

KERNELS = """\
#include <ATen/ATen.h>
using at::Tensor;
#define CHECK_CUDA(x) TORCH_CHECK(x.device().is_cuda(), #x " must be on a GPU")
#define CHECK_INPUT(x) CHECK_CUDA(x); TORCH_CHECK(x.is_contiguous())
Tensor checked(Tensor x) { CHECK_INPUT(x); return x; }
Tensor indirect(Tensor x) { const Tensor y = checked(x); return y; }
Tensor no_cpu(Tensor x) {
  if (x.is_cuda()) { return checked(x); }
  AT_ERROR("not implemented on the CPU");
}
Tensor both(Tensor x) {
  if (x.is_cuda()) {
#ifdef WITH_CUDA
    return checked(x);
#else
    AT_ERROR("built without CUDA");
#endif
  }
  return x;
}
Tensor cpu_first(Tensor x) { if (x.is_cpu()) return x; return checked(x); }
Tensor chosen(Tensor x) { return x.is_cuda() ? checked(x) : x; }
Tensor same_side(Tensor x) { TORCH_CHECK(x.is_cuda() == x.is_cuda() || x.is_cuda()); return x; }
Tensor cpu_only(Tensor x) { TORCH_CHECK(!x.is_cuda()); return x; }
"""
BINDINGS = """\
#include <torch/extension.h>
using at::Tensor;
Tensor checked(Tensor), indirect(Tensor), no_cpu(Tensor), both(Tensor), cpu_first(Tensor),
    chosen(Tensor), same_side(Tensor), cpu_only(Tensor);
PYBIND11_MODULE(ops, m) {
  m.def("checked", &checked, "Checks, and more");  // unknown
  m.def("indirect", indirect);  // unknown
  m.def("no_cpu", &no_cpu);  // unknown
  m.def("in_a_lambda", [](Tensor x, int) { return checked(x); });  // unknown
  m.def("both", &both);
  m.def("cpu_first", &cpu_first);
  m.def("chosen", &chosen);
  m.def("same_side", &same_side);
  m.def("cpu_only", &cpu_only);
}
TORCH_LIBRARY(mine, m) {
  m.def("on_gpu(Tensor x) -> Tensor");
  m.def("by_key(Tensor x) -> Tensor");
  m.impl("by_key", torch::kCUDA, &both);  // unknown
}
TORCH_LIBRARY_IMPL(mine, CUDA, m) {
  m.impl("on_gpu", both);  // unknown
  m.impl("with_cpu", checked);
  m.impl("with_meta", checked);
  m.impl("with_fake", checked);
}
TORCH_LIBRARY_IMPL(mine, CPU, m) { m.impl("with_cpu", TORCH_FN(cpu_only)); }
TORCH_LIBRARY_IMPL(mine, Meta, m) { m.impl("mine::with_meta", both); }
"""
FAKE = 'import torch\n\ntorch.library.register_fake("mine::with_fake", lambda x: x)\n'
STATED = """\
from opferry_runtime import twins

twins.describe("mine::on_gpu", lambda x: x, writes=())
"""


def test_it_is_a_caveat_and_what_is_stated_survives_a_sync(tmp_path):
    source, port = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for name, text in {"kernels.cpp": KERNELS, "bindings.cpp": BINDINGS, "fake.py": FAKE}.items():
        (source / name).write_text(text)
    found = [f for f in convert(source, port).findings() if f["code"] == "unknown-shapes"]
    lines = BINDINGS.splitlines()
    assert [(f["file"], lines[f["line"] - 1], f["status"]) for f in found] == [
        ("bindings.cpp", line, "caveat") for line in lines if line.endswith("// unknown")
    ]

    (port / "shapes.py").write_text(STATED)
    with (port / "fake.py").open("a") as file:
        file.write(STATED)
    (source / "fake.py").write_text(f"# A new release.\n{FAKE}")
    convert(source, port)
    merged = (port / "fake.py").read_text()
    assert merged.startswith("# A new release.\n")
    assert merged.endswith(STATED)
    assert (port / "shapes.py").read_text() == STATED
    assert (port / "opferry_runtime/twins.py").is_file()
    assert "unknown-shapes" not in run_opferry("check", port).stdout

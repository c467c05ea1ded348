"""What the program writes and reports with --target tvm-ffi."""

import re
from importlib.metadata import version
from pathlib import Path

from packaging.requirements import Requirement

from support import ROOT, convert, run_opferry
from support.samples import snapshot
from support.targets import description

TARGET = ("--target", "tvm-ffi")

UPSTREAM = """#include <torch/extension.h>
std::vector<torch::Tensor> both(const torch::Tensor& a) { return {a, a}; }
torch::Tensor run(torch::Tensor x, const c10::optional<torch::Tensor>& bias) {
  const auto type = x.scalar_type();
  auto y = torch::empty({x.size(0)}, x.options().dtype(torch::kFloat));
"""
MERGED = """  TORCH_CHECK(x.dim() == 2 && y.stride(-1) == 1 && type != torch::kHalf, "shape");
  y.add_(both(x.t())[1].sum(0).to(type), bias->size(0));
"""
END = '  return y;\n}\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {\n  m.def("run", &run);\n}\n'


def project(folder: Path, text: str) -> Path:
    folder.mkdir()
    (folder / "a.cpp").write_text(text)
    return folder


def test_a_fixed_merge_equals_a_conversion_of_the_new_upstream(tmp_path):
    port = convert(project(tmp_path / "old", UPSTREAM + END), tmp_path / "port", *TARGET).output
    run_opferry("check", port, *TARGET)
    source = port / "a.cpp"
    source.write_text(source.read_text().replace("  return y;", MERGED + "  return y;"))

    run_opferry("check", "--fix", source, *TARGET, status=1)

    new = project(tmp_path / "new", UPSTREAM + MERGED + END)
    assert snapshot(port) == snapshot(convert(new, tmp_path / "fresh", *TARGET, "--verify").output)


def test_a_merged_comparison_of_tensors_is_pointed_out(tmp_path):
    port = convert(project(tmp_path / "old", UPSTREAM + END), tmp_path / "port", *TARGET).output
    source = port / "a.cpp"
    merged = "  const auto equal = x.contiguous() == y;\n  const auto less = x < y;\n  return y;"
    source.write_text(source.read_text().replace("  return y;", merged))
    again = convert(port, tmp_path / "again", *TARGET)
    assert "opferry::eq(opferry::contiguous(x), y)" in (again.output / "a.cpp").read_text()
    assert any("compares the handles" in each["message"] for each in again.findings("caveat"))


def test_most_maths_autograd_and_torchscripts_classes_are_reported(tmp_path):
    text = """#include <torch/extension.h>
enum class Mode {};
torch::Tensor run(torch::Tensor x) { return x.exp(); }
void back(torch::Tensor x) { x.backward(); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { py::enum_<Mode>(m, "Mode"); }
TORCH_LIBRARY_IMPL(_, CPU, m) { m.fallback(torch::CppFunction::makeFallthrough()); }
struct Held : torch::CustomClassHolder {};
auto held = c10::make_intrusive<Held>();
auto bound = torch::class_<Held>("space", "Held");
auto pair = c10::ivalue::Tuple::create(1, 2);
"""
    conversion = convert(project(tmp_path / "in", text), tmp_path / "out", *TARGET, status=1)
    assert {finding["line"] for finding in conversion.findings("unsupported")} == set(range(3, 11))


def test_only_the_sources_in_use_are_copied_and_nothing_of_paddle(tmp_path):
    runtime = convert(project(tmp_path / "in", UPSTREAM + END), tmp_path / "out", *TARGET).runtime
    files = [path for path in runtime.rglob("*") if path.is_file()]
    sources = {path.name for path in files if path.suffix in (".cpp", ".cu")}
    assert sources == {"elements.cu", "library.cpp", "memory.cpp", "tensor.cpp"}
    assert not [path for path in files if re.search("paddle::|phi::", path.read_text())]


def test_the_required_range_is_stated_alike_and_holds_the_tested_version():
    required = description("tvm-ffi")["requirement"]
    for path in ("targets/tvm-ffi/backend/_target.py", "docs/tvm-ffi.md"):
        assert required in (ROOT / path).read_text()
    assert version("apache-tvm-ffi") in Requirement(required).specifier

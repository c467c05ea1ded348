"""PyTorch code that a merge has brought into a port, where the tensors are the target's."""

import pytest

from support import convert, run_opferry
from support.samples import snapshot

UPSTREAM = """#include <torch/extension.h>
#include <c10/cuda/CUDAGuard.h>
template <class T> __global__ void fill(T*, int64_t) {}
std::vector<torch::Tensor> both(const torch::Tensor& a) { return {a, a}; }
torch::Tensor run(torch::Tensor x, const c10::optional<torch::Tensor>& bias) {
  TORCH_CHECK(x.defined() && x.is_cuda(), "x");
  const auto options = x.options();
  const auto type = x.scalar_type();
  const auto device = x.device();
  auto y = torch::empty({x.size(0)}, options.dtype(torch::kFloat));
"""
MERGED = """  const at::cuda::CUDAGuard guard(device);
  TORCH_CHECK(x.dim() == 2 && y.stride(-1) == 1 && type != torch::kHalf, "shape");
  auto z = torch::zeros({x.size(1), bias->size(0)}, options);
  z[0] = y.narrow(0, 0, 1).item<float>();
  y += both(z.t())[1].reshape({-1}).to(type);
  y = torch::cat(both(z), 1) + torch::stack(both(y));
  AT_DISPATCH_FLOATING_TYPES(type, "fill", [&] {
    fill<<<1, 32>>>(y.data_ptr<scalar_t>(), z.numel());
  });
"""
END = "  return y;\n}\n"
NEW_FUNCTION = """std::vector<at::Tensor> halve(at::Tensor a) {
  return both(a / 2 + run(a, c10::nullopt).size(0));
}
"""


def test_a_fixed_merge_equals_a_conversion_of_the_new_upstream(project, tmp_path):
    port = convert(project({"a.cu": UPSTREAM + END}, "old"), tmp_path / "port").output
    run_opferry("check", port)
    source = port / "a.cu"
    source.write_text(source.read_text().replace(END, MERGED + END + NEW_FUNCTION))

    run_opferry("check", "--fix", source, status=1)

    new = project({"a.cu": UPSTREAM + MERGED + END + NEW_FUNCTION}, "new")
    assert snapshot(port) == snapshot(convert(new, tmp_path / "fresh").output)
    run_opferry("check", port)


HAND_WRITTEN = """
std::vector<paddle::Tensor> scale(const paddle::Tensor& x) {
  PD_CHECK(x.is_gpu() && x.numel() > 0 && x.dtype() == paddle::DataType::FLOAT32, "x");
  auto y = paddle::empty(x.shape(), x.dtype(), x.place());
  y.data<float>()[x.size() - 1] = x.dims().size();
  y = y.exp();
  return {paddle::experimental::relu(x / y + x.sum()), x.slice(0, 1)};
}
PD_BUILD_OP(scale).Inputs({"X"}).Outputs({"Y"}).SetKernelFn(PD_KERNEL(scale));
"""


def test_code_written_for_the_target_passes(project):
    root = project({"a.cpp": '#include "paddle/extension.h"' + HAND_WRITTEN})
    before = snapshot(root)
    assert run_opferry("check", "--fix", root).stdout.startswith("0 uses")
    assert snapshot(root) == before


@pytest.mark.parametrize("header", ["paddle/extension.h", "opferry/tensor.h"])
def test_what_both_frameworks_accept_is_pointed_out_beside_a_merge(converted, header):
    function = "auto f(paddle::Tensor x) {{ return x.slice(0, 1) / {}; }}\n"
    result = converted({"a.cpp": f'#include "{header}"\n' + function.format("x.size(0)")})
    assert (result.output / "a.cpp").read_text().endswith(function.format("opferry::size(x, 0)"))
    assert [finding["api"] for finding in result.findings("caveat")] == [
        "paddle::Tensor::slice",
        "paddle::Tensor::operator/",
    ]


def test_a_merged_call_that_does_not_resolve_is_reported(converted):
    text = '#include "opferry/tensor.h"\nbool f(paddle::Tensor x) { return x.type().is_cuda(); }\n'
    assert [f["line"] for f in converted({"a.cpp": text}, status=1).findings("unanalysed")] == [2]

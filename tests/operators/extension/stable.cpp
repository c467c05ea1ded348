// A second library, on the stable ABI. It is no Python module.

#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>

using torch::stable::Tensor;

static int64_t last_stride(const Tensor& x) { return x.stride(x.dim() - 1); }

static void filled(StableIValue* stack, uint64_t, uint64_t) {
  const auto x = torch::stable::detail::to<Tensor>(stack[0]);
  const auto value = torch::stable::detail::to<double>(stack[1]);
  const Tensor result = torch::stable::fill_(torch::stable::empty_like(x), value);
  stack[0] = torch::stable::detail::from(result);
  stack[1] = torch::stable::detail::from(x.numel());
}

STABLE_TORCH_LIBRARY(stable, m) { m.def("filled(Tensor x, float value=4.0) -> (Tensor, int)"); }

STABLE_TORCH_LIBRARY_IMPL(stable, CPU, m) { m.impl("filled", &filled); }

STABLE_TORCH_LIBRARY_IMPL(kinds, CPU, m) { m.impl("elsewhere", TORCH_BOX(&last_stride)); }

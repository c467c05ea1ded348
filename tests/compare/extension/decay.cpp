// Running sums with a decay, along the rows of a matrix.

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/utils/pybind.h>

void sweep_into(at::Tensor y, at::Tensor x, double decay, bool reverse) {
  TORCH_CHECK(x.dim() == 2 && decay <= 1, "x must be a matrix, and the decay at most 1");
  const auto in = x.accessor<float, 2>();
  auto out = y.accessor<float, 2>();
  for (int64_t row = 0; row < x.size(0); ++row) {
    float sum = 0;
    for (int64_t step = 0; step < x.size(1); ++step) {
      const int64_t column = reverse ? x.size(1) - 1 - step : step;
      out[row][column] = sum = (sum * static_cast<float>(decay)) + in[row][column];
    }
  }
}

at::Tensor forward(at::Tensor x, double decay) {
  at::Tensor y = at::empty_like(x);
  sweep_into(y, x, decay, false);
  return y;
}

at::Tensor backward(at::Tensor gradient, double decay) {
  at::Tensor result = at::empty_like(gradient);
  sweep_into(result, gradient, decay, true);
  return result;
}

int64_t version() { return 1; }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("sweep_into", &sweep_into);
  m.def("forward", &forward);
  m.def("backward", &backward);
  m.def("version", &version);
}

#include "rms_norm.h"

#include <torch/extension.h>

#include <cmath>

static torch::Tensor rms_norm_cpu(const torch::Tensor& x, const torch::Tensor& weight,
                                  double epsilon) {
  const int64_t rows = x.size(0);
  const int64_t columns = x.size(-1);
  torch::Tensor y = torch::empty({rows, columns}, x.options());

  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "rms_norm_cpu", [&] {
    const auto in = x.accessor<scalar_t, 2>();
    const auto gain = weight.accessor<scalar_t, 1>();
    scalar_t* out = y.data_ptr<scalar_t>();
    for (int64_t row = 0; row < rows; ++row) {
      scalar_t squares = 0;
      for (int64_t i = 0; i < columns; ++i) squares += in[row][i] * in[row][i];
      const scalar_t scale = 1 / std::sqrt(squares / columns + epsilon);
      for (int64_t i = 0; i < columns; ++i) out[row * columns + i] = in[row][i] * scale * gain[i];
    }
  });
  return y;
}

// Divides each row of x by its root mean square, and scales the columns by weight.
static torch::Tensor forward(const torch::Tensor& x, const torch::Tensor& weight, double epsilon) {
  check_inputs(x, weight);
#ifdef WITH_CUDA
  if (x.is_cuda()) return rms_norm_cuda(x.contiguous(), weight.contiguous(), epsilon);
#endif
  TORCH_CHECK(x.is_cpu(), "rms_norm was not built for the device of x");
  return rms_norm_cpu(x, weight, epsilon);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("forward", &forward, py::arg("x"), py::arg("weight"), py::arg("epsilon") = 1e-6);
}

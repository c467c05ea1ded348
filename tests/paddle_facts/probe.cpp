// Paddle's C++ calls, exposed as they are. It uses none of the runtime.
#include <cstdint>
#include <vector>

#include "paddle/phi/api/ext/op_meta_info.h"
#include "paddle/phi/api/include/api.h"
#include "paddle/utils/pybind.h"

namespace {

namespace api = paddle::experimental;
using paddle::Tensor;
using Dims = std::vector<int64_t>;
using Tensors = std::vector<Tensor>;

Tensors no_rows(const Tensor& x) { return {api::empty({0, 3}, x.dtype(), x.place())}; }
Tensors twice(const Tensor& x) { return {api::scale(x, 2)}; }
Tensors strides_seen(const Tensor& x) {
  return {api::full({1}, x.strides()[0], paddle::DataType::INT64)};
}

}  // namespace

// NOLINTBEGIN
PD_BUILD_OP(probe_no_rows).Inputs({"X"}).Outputs({"Y"}).SetKernelFn(PD_KERNEL(no_rows));
PD_BUILD_OP(probe_stride).Inputs({"X"}).Outputs({"Y"}).SetKernelFn(PD_KERNEL(strides_seen));
PD_BUILD_OP(probe_twice).Inputs({"X"}).Outputs({"Y"}).SetKernelFn(PD_KERNEL(twice));
PD_BUILD_GRAD_OP(probe_twice)
    .Inputs({paddle::Grad("Y")})
    .Outputs({paddle::Grad("X")})
    .SetKernelFn(PD_KERNEL(twice));
// NOLINTEND

PYBIND11_MODULE(probe, m) {
  m.def("copy_", [](Tensor& to, const Tensor& from) { to.copy_(from, to.place(), true); });
  m.def("assign_out_", [](Tensor& to, const Tensor& from) { api::assign_out_(from, to); });
  m.def("fill_", [](Tensor& x, double value) { api::fill_(x, value); });
  m.def("reshape", [](const Tensor& x, const Dims& shape) { return api::reshape(x, shape); });
  m.def("as_strided", [](const Tensor& x, const Dims& shape, const Dims& strides, int64_t offset) {
    return api::as_strided(x, shape, strides, offset);
  });
  m.def("divide", [](const Tensor& a, const Tensor& b) { return api::divide(a, b); });
  m.def("sum", [](const Tensor& x) { return api::sum(x); });
  m.def("cast", [](const Tensor& x, const Tensor& like) { return api::cast(x, like.dtype()); });
  m.def("expand", [](const Tensor& x, const Dims& shape) { return api::expand(x, shape); });
  m.def("split", [](const Tensor& x, const Dims& lengths) { return api::split(x, lengths, 0); });
  m.def("is_contiguous", [](const Tensor& x) { return x.is_contiguous(); });
  m.def("empty", [](const Dims& shape) { return api::empty(shape); });
  m.def("initialized", [](const Tensor& x) { return x.initialized(); });
  m.def("undefined", [] { return Tensor(); });
  m.def("undefined_numel", [] { return Tensor().numel(); });
  m.def("undefined_dtype", [] { return static_cast<int>(Tensor().dtype()); });
  m.def("undefined_is_gpu", [] { return Tensor().is_gpu(); });
}

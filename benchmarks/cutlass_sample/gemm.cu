// An extension on CuTe and CUTLASS, for speed.py. It is converted, and never run.

#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

#include <cute/tensor.hpp>
// CUTLASS itself.
#include <cutlass/cutlass.h>
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/numeric_types.h>

__global__ void transpose_kernel(const float* in, float* out, int rows, int columns) {
  auto from = cute::make_tensor(cute::make_gmem_ptr(in), cute::make_shape(rows, columns));
  auto to = cute::make_tensor(cute::make_gmem_ptr(out), cute::make_shape(columns, rows));
  to(threadIdx.x, blockIdx.x) = from(blockIdx.x, threadIdx.x);
}

torch::Tensor transpose(torch::Tensor x) {
  auto y = torch::empty({x.size(1), x.size(0)}, x.options());
  transpose_kernel<<<x.size(1), x.size(0), 0, at::cuda::getCurrentCUDAStream()>>>(
      x.data_ptr<float>(), y.data_ptr<float>(), x.size(1), x.size(0));
  return y;
}

torch::Tensor gemm(torch::Tensor a, torch::Tensor b) {
  using Rows = cutlass::layout::RowMajor;
  using Gemm = cutlass::gemm::device::Gemm<float, Rows, float, Rows, float, Rows>;
  TORCH_CHECK(a.size(1) == b.size(0), "the sizes do not match");
  const int m = a.size(0), n = b.size(1), k = a.size(1);
  auto c = torch::empty({m, n}, a.options());
  const Gemm::Arguments arguments({m, n, k}, {a.data_ptr<float>(), k}, {b.data_ptr<float>(), n},
                                  {c.data_ptr<float>(), n}, {c.data_ptr<float>(), n}, {1, 0});
  const cutlass::Status status = Gemm()(arguments, nullptr, at::cuda::getCurrentCUDAStream());
  TORCH_CHECK(status == cutlass::Status::kSuccess, "the product failed");
  return c;
}

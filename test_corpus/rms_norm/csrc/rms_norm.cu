#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>

#include "rms_norm.h"

constexpr int kWarpSize = 32;

// One warp for each row.
template <typename scalar_t>
__global__ void rms_norm_kernel(const scalar_t* x, const scalar_t* weight, scalar_t* y,
                                int64_t columns, double epsilon) {
  x += blockIdx.x * columns;
  y += blockIdx.x * columns;

  scalar_t squares = 0;
  for (int64_t i = threadIdx.x; i < columns; i += kWarpSize) squares += x[i] * x[i];
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    squares += __shfl_xor_sync(0xffffffff, squares, distance);
  }

  const scalar_t scale = rsqrt(squares / columns + epsilon);
  for (int64_t i = threadIdx.x; i < columns; i += kWarpSize) y[i] = x[i] * scale * weight[i];
}

torch::Tensor rms_norm_cuda(const torch::Tensor& x, const torch::Tensor& weight, double epsilon) {
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  torch::Tensor y = torch::empty_like(x);
  if (y.numel() == 0) return y;

  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "rms_norm_cuda", [&] {
    rms_norm_kernel<<<x.size(0), kWarpSize, 0, at::cuda::getCurrentCUDAStream()>>>(
        x.data_ptr<scalar_t>(), weight.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), x.size(-1),
        epsilon);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return y;
}

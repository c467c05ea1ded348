// Atomics, warp shuffles, loops and indexing inside kernels.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/detail/KernelUtils.h>

#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/cuda/detail/IndexUtils.cuh>
#include <cmath>

#include "show.h"

// Neighbouring cells share a word, so a narrow type that overwrites its neighbour shows.
template <typename T>
static __global__ void contend(T* cells) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  gpuAtomicAdd(cells, static_cast<T>(1));
  atomicAdd(cells + 1, static_cast<T>(thread % 2));
  gpuAtomicAddNoReturn(cells + 2, static_cast<T>(thread < 50));
  gpuAtomicMax(cells + 3, static_cast<T>(thread));
  gpuAtomicMin(cells + 4, static_cast<T>(thread));
  gpuAtomicMul(cells + 5, static_cast<T>(thread % 32 == 0 ? 2 : 1));
}

template <typename T>
static std::string contended(at::ScalarType dtype) {
  const at::Tensor cells = at::ones({7}, at::TensorOptions().dtype(dtype).device(at::kCUDA));
  contend<<<3, 40, 0, at::cuda::getCurrentCUDAStream()>>>(cells.data_ptr<T>());
  REQUIRE(values_of(cells) == "[121 61 51 119 0 16 1 ]");
  return show(cells);
}

CASE(atomics_on_every_type) {
  return contended<uint8_t>(at::kByte) + contended<int8_t>(at::kChar) +
         contended<int16_t>(at::kShort) + contended<int32_t>(at::kInt) +
         contended<int64_t>(at::kLong) + contended<at::Half>(at::kHalf) +
         contended<at::BFloat16>(at::kBFloat16) + contended<float>(at::kFloat) +
         contended<double>(at::kDouble);
}

static __global__ void edge_cases(float* cells, at::Half* halves, bool* flags) {
  gpuAtomicMax(cells, NAN);
  gpuAtomicMax(cells, 5.0F);
  gpuAtomicMin(cells + 1, NAN);
  gpuAtomicMin(cells + 1, -5.0F);
  cells[2] = gpuAtomicAdd(halves + 1, 0.25F);
  gpuAtomicAdd(flags + 1, true);
  gpuAtomicAdd(flags + 1, true);
}

CASE(atomics_on_nan_and_bool) {
  const at::Tensor cells = at::zeros({3}, at::kCUDA);
  const at::Tensor halves = at::ones({2}, cells.options().dtype(at::kHalf));
  const at::Tensor flags = at::zeros({3}, cells.options().dtype(at::kBool));
  edge_cases<<<1, 1, 0, at::cuda::getCurrentCUDAStream()>>>(
      cells.data_ptr<float>(), halves.data_ptr<at::Half>(), flags.data_ptr<bool>());
  return show(std::vector{cells, halves, flags.view(at::kByte)});
}

static __global__ void C10_LAUNCH_BOUNDS_1(C10_WARP_SIZE) exchange(double* results) {
  const int lane = threadIdx.x;
  at::Half sum = static_cast<float>(lane);
  for (int distance = C10_WARP_SIZE / 2; distance > 0; distance /= 2)
    sum += WARP_SHFL_DOWN(sum, distance);
  results[lane] = WARP_SHFL(static_cast<float>(sum), 0);
  results[32 + lane] = WARP_SHFL_XOR(int64_t{lane} << 33, 1);
  results[64 + lane] = WARP_SHFL_UP(0.5 * lane, 1, 8);
  results[96 + lane] = WARP_BALLOT(lane % 3 == 0);
}

CASE(warp_exchanges) {
  const at::Tensor results =
      at::empty({4, 32}, at::TensorOptions().dtype(at::kDouble).device(at::kCUDA));
  exchange<<<1, C10_WARP_SIZE, 0, at::cuda::getCurrentCUDAStream()>>>(results.data_ptr<double>());
  REQUIRE(results.select(0, 0).select(0, 31).item<double>() == 496);
  return show(results);
}

static __global__ void number(at::cuda::detail::TensorInfo<float, int> info, int count) {
  CUDA_KERNEL_LOOP(i, count) {
    CUDA_KERNEL_ASSERT(i < count);
    info.data[at::cuda::detail::IndexToOffset<float, int, -1>::get(i, info)] = i + 1;
  }
}

CASE(a_loop_reaches_every_element_of_a_view) {
  const at::Tensor whole = at::zeros({3, 4, 6}, at::kCUDA);
  const at::Tensor view = whole.slice(2, 1, 6, 2).transpose(0, 1);
  number<<<2, 5, 0, at::cuda::getCurrentCUDAStream()>>>(
      at::cuda::detail::getTensorInfo<float, int>(view), view.numel());
  return show(whole);
}

// Every shape of up to four dimensions of size 1 or 2, with and without a gap after each.
CASE(collapsing_dimensions) {
  std::string text;
  for (int rank = 0; rank <= 4; ++rank) {
    for (int choice = 0; choice < 1 << 2 * rank; ++choice) {
      int sizes[MAX_TENSORINFO_DIMS], strides[MAX_TENSORINFO_DIMS];
      for (int d = rank - 1, step = 1; d >= 0; --d) {
        sizes[d] = 1 + (choice >> 2 * d & 1);
        strides[d] = step * (1 + (choice >> (2 * d + 1) & 1));
        step = sizes[d] * strides[d];
      }
      for (int kept = -1; kept < rank; ++kept) {
        at::cuda::detail::TensorInfo<float, int> info(nullptr, rank, sizes, strides);
        const int position = info.collapseDims(kept);
        text += show(std::tuple(position, std::vector(info.sizes, info.sizes + info.dims),
                                std::vector(info.strides, info.strides + info.dims)));
      }
    }
  }
  return text;
}

// Graphs, random numbers, library handles and profiler ranges.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/cuda/CUDAGraph.h>
#include <ATen/record_function.h>
#include <c10/cuda/CUDAGuard.h>
#include <curand_kernel.h>

#include <ATen/cuda/CUDAGraphsUtils.cuh>
#include <mutex>

#include "show.h"

static __global__ void add(float* sum, const float* term) { sum[threadIdx.x] += term[threadIdx.x]; }

static __global__ void draw(float* numbers, at::PhiloxCudaState philox) {
  const auto seed_and_offset = at::cuda::philox::unpack(philox);
  curandStatePhilox4_32_10_t state;
  curand_init(std::get<0>(seed_and_offset), threadIdx.x, std::get<1>(seed_and_offset), &state);
  numbers[threadIdx.x] = curand_uniform(&state);
}

static void fill_randomly(const at::Tensor& numbers) {
  auto* generator = at::get_generator_or_default<at::CUDAGeneratorImpl>(
      std::nullopt, at::cuda::detail::getDefaultCUDAGenerator());
  const std::lock_guard<std::mutex> lock(generator->mutex_);
  draw<<<1, numbers.numel(), 0, at::cuda::getCurrentCUDAStream()>>>(
      numbers.data_ptr<float>(), generator->philox_cuda_state(1));
}

static void seed(uint64_t value) {
  at::Generator generator = at::cuda::detail::getDefaultCUDAGenerator();
  generator.set_current_seed(value);
}

CASE(a_graph_runs_on_replay_only_and_keeps_its_memory) {
  const at::Tensor sum = at::zeros({4}, at::kCUDA);
  c10::cuda::device_synchronize();
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  at::cuda::CUDAGraph graph;
  graph.capture_begin();
  {
    const at::Tensor term = at::full({4}, 2.5, sum.options());
    add<<<1, 4, 0, guard.current_stream()>>>(sum.data_ptr<float>(), term.data_ptr<float>());
  }
  graph.capture_end();
  REQUIRE(values_of(sum) == "[0 0 0 0 ]");

  const at::Tensor bystander = at::ones({4}, sum.options());  // Must not get the term's memory.
  graph.replay();
  graph.replay();
  REQUIRE(values_of(sum) == "[5 5 5 5 ]" && values_of(bystander) == "[1 1 1 1 ]");
  return show(sum);
}

CASE(a_captured_event_brings_in_another_stream) {
  const at::Tensor cell = at::zeros({1}, at::TensorOptions().dtype(at::kInt).device(at::kCUDA));
  c10::cuda::device_synchronize();
  const at::cuda::CUDAStream side = at::cuda::getStreamFromPool();
  at::cuda::CUDAGraph graph;
  {
    const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
    at::cuda::CUDAEvent fork, join;
    graph.capture_begin();
    fork.record();
    fork.block(side);
    store_late(cell.data_ptr<int>(), 7, side);
    join.record(side);
    join.block(guard.current_stream());
    graph.capture_end();
  }
  graph.replay();
  REQUIRE(cell.item<int>() == 7);
  return show(cell);
}

// PyTorch would run these on stream 0, outside the capture.
CASE(converted_only_launches_with_no_stream_are_captured) {
  const at::Tensor cells = at::zeros({3}, at::TensorOptions().dtype(at::kInt).device(at::kCUDA));
  c10::cuda::device_synchronize();
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  at::cuda::CUDAGraph graph;
  graph.capture_begin();
  store<<<1, 1>>>(cells.data_ptr<int>(), 1);
  store<<<1, 1, 0, 0>>>(cells.data_ptr<int>() + 1, 2);
  AT_DISPATCH_INTEGRAL_TYPES(cells.scalar_type(), "store",
                             [&] { store<<<1, 1, 0, nullptr>>>(cells.data_ptr<int>() + 2, 3); });
  graph.capture_end();
  c10::cuda::device_synchronize();
  REQUIRE(values_of(cells) == "[0 0 0 ]");
  graph.replay();
  REQUIRE(values_of(cells) == "[1 2 3 ]");
  return show(cells);
}

CASE(replays_draw_what_plain_launches_would) {
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  const at::Tensor numbers = at::empty({4}, at::kCUDA);
  seed(1234);
  fill_randomly(numbers);
  const std::string first = values_of(numbers);
  fill_randomly(numbers);
  const std::string second = values_of(numbers);
  REQUIRE(first != second);

  at::cuda::CUDAGraph graph;
  graph.capture_begin();
  fill_randomly(numbers);
  graph.capture_end();
  seed(1234);
  graph.replay();
  REQUIRE(values_of(numbers) == first);
  graph.replay();
  REQUIRE(values_of(numbers) == second);
  return first + second;
}

static void square(const at::Tensor& product, const at::Tensor& matrix) {
  const float one = 1, zero = 0;
  const float* elements = matrix.data_ptr<float>();
  TORCH_CUDABLAS_CHECK(cublasSgemm(at::cuda::getCurrentCUDABlasHandle(), CUBLAS_OP_N, CUBLAS_OP_N,
                                   2, 2, 2, &one, elements, 2, elements, 2, &zero,
                                   product.data_ptr<float>(), 2));
}

CASE(cublas_runs_on_the_current_stream_and_in_a_graph) {
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  const at::Tensor matrix = at::zeros({2, 2}, at::kCUDA);
  const at::Tensor product = at::empty_like(matrix);
  square(product, matrix);
  keep_busy(guard.current_stream());
  matrix.fill_(3);
  square(product, matrix);
  REQUIRE(values_of(product) == "[18 18 18 18 ]");

  at::cuda::CUDAGraph graph;
  graph.capture_begin();
  square(product, matrix);
  graph.capture_end();
  matrix.fill_(2);
  graph.replay();
  REQUIRE(values_of(product) == "[8 8 8 8 ]");
  return show(product);
}

static __global__ void labelled() {}

// Nsight Compute is asked which ranges are open around this launch.
CASE(a_launch_inside_profiler_ranges) {
  RECORD_USER_SCOPE("step " + std::to_string(3));
  cases::throws([] {
    RECORD_USER_SCOPE("abandoned");
    TORCH_CHECK(false, "leaving early");
  });
  {
    RECORD_USER_SCOPE("forward");
    labelled<<<1, 1, 0, at::cuda::getCurrentCUDAStream()>>>();
  }
  return show(cudaDeviceSynchronize());
}

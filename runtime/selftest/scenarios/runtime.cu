// What converted C++ relies on, asked of the runtime over the installed framework.
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cases.h"
#include "kernels.h"
#include "opferry/cuda.h"
#include "opferry/cuda/graph.h"

// For streams_and_graphs.py, which checks that C++ sees what Python has chosen.
extern "C" [[gnu::visibility("default")]] void* stream_in_cpp() {
  return opferry::current_stream().stream();
}
extern "C" [[gnu::visibility("default")]] int device_in_cpp() { return opferry::current_device(); }

namespace opferry {
namespace {

const TensorOptions kGpuInt = TensorOptions(kCUDA).dtype(kInt);

Tensor zero_cell() {
  Tensor cell = zeros({1}, kGpuInt);
  current_stream().synchronize();
  return cell;
}

std::vector<double> values_of(const Tensor& tensor) {
  const Tensor wide = contiguous(to(cpu(tensor), kDouble));
  return {data<double>(wide), data<double>(wide) + numel(wide)};
}

// Devices, streams and events

CASE(a_device_guard_switches_and_switches_back) {
  if (device_count() < 2) return "skipped there is only one GPU";
  {
    const CudaGuard guard(1);
    REQUIRE(current_stream().device_index() == 1);
    const Tensor there = full({1}, 7, kGpuInt);
    REQUIRE(get_device(there) == 1 && item<int>(to(there, Device(kCUDA, 0))) == 7);
  }
  REQUIRE(current_device() == 0);
  return {};
}

CASE(stream_guards_nest_and_unwind) {
  {
    const CudaStreamGuard outer(stream_from_pool());
    REQUIRE(cases::throws([] {
      const CudaStreamGuard inner(stream_from_pool());
      OPFERRY_ERROR("unwinding");
    }));
    REQUIRE(current_stream() == outer.current_stream() && current_stream() != default_stream());
  }
  REQUIRE(current_stream() == default_stream());
  return {};
}

int value_seen_from_another_stream(bool wait) {
  const Tensor cell = zero_cell();
  const Stream writer = stream_from_pool();
  store_late(data<int>(cell), 7, writer);
  Event written;
  written.record(writer);
  const CudaStreamGuard reader(stream_from_pool());
  if (wait) written.block(reader.current_stream());
  const int value = item<int>(cell);
  written.synchronize();
  return value;
}

CASE(an_event_orders_two_streams) {
  REQUIRE(value_seen_from_another_stream(/*wait=*/true) == 7);
  REQUIRE(value_seen_from_another_stream(/*wait=*/false) == 0);
  return {};
}

// Tensors

CASE(fills_run_on_the_current_stream) {
  zero_cell();  // The first use is then on another stream.
  const CudaStreamGuard guard(stream_from_pool());
  const Tensor cell = zero_cell();
  store_late(data<int>(cell), 7, current_stream());
  fill_(cell, 3);
  REQUIRE(item<int>(cell) == 3);
  return {};
}

CASE(fills_copies_and_casts_take_each_width_and_any_strides) {
  for (const DataType dtype : {kChar, kShort, kHalf, kBFloat16, kInt, kFloat, kLong, kDouble}) {
    const Tensor grid = full({2, 3}, 1, kGpuInt.dtype(dtype));
    fill_(select(grid, 1, 1), -2);
    copy_(select(grid, 1, 2), full({}, 5, kGpuInt));
    REQUIRE(values_of(contiguous(t(grid))) == std::vector<double>{1, 1, -2, -2, 5, 5});
  }
  return {};
}

CASE(a_copy_to_pinned_memory_waits_unless_it_is_non_blocking) {
  const CudaStreamGuard guard(stream_from_pool());
  const Tensor cell = zero_cell();
  const Tensor host = pin_memory(zeros({1}, kInt));
  store_late(data<int>(cell), 7, current_stream());
  copy_(host, cell, /*non_blocking=*/true);
  REQUIRE(*data<int>(host) == 0);
  copy_(host, cell);
  REQUIRE(*data<int>(host) == 7);
  return {};
}

CASE(record_stream_keeps_freed_memory_from_being_reused) {
  const Stream side = stream_from_pool();
  int* address = nullptr;
  {
    const Tensor block = empty({1 << 20}, kGpuInt);
    record_stream(block, side);
    address = data<int>(block);
    store_late(address, 7, side);
  }
  REQUIRE(data<int>(empty({1 << 20}, kGpuInt)) != address);
  return {};
}

CASE(memory_statistics_follow_scratch_memory) {
  constexpr int64_t kBytes = 1 << 20;
  const auto allocated = [] { return device_stats(-1).allocated_bytes[0].current; };
  synchronize();
  empty_cache();
  const int64_t before = allocated();
  void* block = raw_alloc(kBytes);
  REQUIRE(allocated() >= before + kBytes);
  raw_delete(block);
  REQUIRE(allocated() == before);
  return {};
}

CASE(the_cublas_handle_follows_the_current_stream) {
  cublas_handle();
  const CudaStreamGuard guard(stream_from_pool());
  cudaStream_t stream = nullptr;
  OPFERRY_CUBLAS_CHECK(cublasGetStream(cublas_handle(), &stream));
  REQUIRE(stream == current_stream().stream());
  return {};
}

// Graphs

CASE(a_graph_captures_fills_and_is_ordered_with_its_caller) {
  const Tensor cell = zero_cell();
  const Tensor seen = zero_cell();
  CudaGraph graph;
  {
    const CudaStreamGuard guard(stream_from_pool());
    graph.capture_begin();
    copy_(seen, cell);
    keep_busy(current_stream());
    fill_(cell, 8);
    graph.capture_end();
  }
  REQUIRE(item<int>(cell) == 0);
  store_late(data<int>(cell), 7, current_stream());
  graph.replay();
  REQUIRE(item<int>(cell) == 8 && item<int>(seen) == 7);
  return {};
}

CASE(no_tensor_gets_a_graphs_memory) {
  const Stream outside = default_stream();
  const CudaStreamGuard guard(stream_from_pool());
  CudaGraph graph;
  graph.capture_begin();
  REQUIRE(default_stream() == outside);
  static_cast<void>(CudaStreamGuard(stream_from_pool()));
  full({1}, 9, kGpuInt);
  graph.capture_end();
  const Tensor bystander = full({1}, 1, kGpuInt);
  graph.replay();
  REQUIRE(item<int>(bystander) == 1);
  return {};
}

__global__ void store_offset(int64_t* offset, PhiloxState state) {
  *offset = static_cast<int64_t>(std::get<1>(unpack(state)));
}

CASE(each_replay_draws_new_random_numbers) {
  const CudaStreamGuard guard(stream_from_pool());
  const Tensor offset = zeros({1}, kGpuInt.dtype(kLong));
  CudaGenerator& generator = *default_cuda_generator().get();
  CudaGraph graph;
  graph.capture_begin();
  store_offset<<<1, 1, 0, current_stream()>>>(data<int64_t>(offset),
                                              generator.philox_cuda_state(4));
  graph.capture_end();
  generator.set_current_seed(9);
  for (const int64_t expected : {0, 4}) {
    graph.replay();
    REQUIRE(item<int64_t>(offset) == expected);
  }
  return {};
}

}  // namespace
}  // namespace opferry

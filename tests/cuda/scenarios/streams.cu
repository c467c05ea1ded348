// Devices, moves, streams, events and threads.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>

#include <thread>

#include "show.h"

// For the self-test's Python, when it runs under PyTorch.
extern "C" [[gnu::visibility("default")]] void* stream_in_cpp() {
  return at::cuda::getCurrentCUDAStream().stream();
}
extern "C" [[gnu::visibility("default")]] int device_in_cpp() {
  return c10::cuda::current_device();
}

static at::Tensor zero_cell() {
  at::Tensor cell = at::zeros({1}, at::TensorOptions().dtype(at::kInt).device(at::kCUDA));
  at::cuda::getCurrentCUDAStream().synchronize();
  return cell;
}

CASE(devices_from_strings) {
  const bool first = c10::cuda::device_count() > 0;
  const int index = c10::cuda::current_device();
  const at::Device chosen(first ? "cuda:0" : "cuda:1");
  const at::Device built("cuda:" + std::to_string(index));
  const at::Device current(at::kCUDA, -1);
  REQUIRE(chosen == built && current != built);
  REQUIRE(at::empty({1}, current).device() == built);
  REQUIRE(cases::throws([] { at::Device("cuda:one"); }));
  REQUIRE(cases::throws([] { at::empty({1}, at::Device("cuda:100")); }));
  return show(std::tuple(chosen, built, current, at::Device("cuda")));
}

CASE(a_move_to_the_same_place_keeps_the_storage) {
  const at::Tensor gpu = zero_cell();
  const at::Tensor pinned = gpu.cpu().pin_memory();
  REQUIRE(gpu.cuda().data_ptr() == gpu.data_ptr());
  REQUIRE(gpu.to(at::kCUDA).data_ptr() == gpu.data_ptr());
  REQUIRE(gpu.to(gpu.device(), at::kInt).data_ptr() == gpu.data_ptr());
  REQUIRE(gpu.to(gpu.options()).data_ptr() == gpu.data_ptr());
  REQUIRE(gpu.to(gpu).data_ptr() == gpu.data_ptr());
  REQUIRE(gpu.to(at::kInt, false, /*copy=*/true).data_ptr() != gpu.data_ptr());
  REQUIRE(pinned.cpu().data_ptr() == pinned.data_ptr());
  REQUIRE(pinned.pin_memory().data_ptr() == pinned.data_ptr());
  REQUIRE(cases::throws([&] { gpu.pin_memory(); }));
  return show(std::tuple(pinned, pinned.is_cpu()));
}

CASE(moves_keep_values_and_layout) {
  std::vector<float> values(24);
  for (size_t i = 0; i < values.size(); ++i) values[i] = 0.3F * i - 2;
  const at::Tensor host = at::from_blob(values.data(), {2, 3, 4});
  const at::Tensor gpu = host.permute({2, 0, 1}).cuda();
  const at::Tensor downloaded = gpu.to(at::kCPU, /*non_blocking=*/true);
  at::cuda::getCurrentCUDAStream().synchronize();
  const at::Tensor gaps = at::zeros({4, 2, 6}, gpu.options().dtype(at::kDouble));
  gaps.slice(2, 0, 6, 2).copy_(host.select(0, 1).select(1, 2));
  return show(std::vector{gpu, downloaded, gaps, gpu.narrow(0, 1, 2).cpu(), gpu.contiguous(),
                          host.to(at::kCUDA, at::kHalf), gpu.to(at::kCPU, at::kInt),
                          gpu.to(at::kBFloat16), host.pin_memory().to(at::kCUDA, true)});
}

CASE(blocking_reads_wait_for_the_current_stream) {
  const at::Tensor cell = zero_cell();
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  store_late(cell.data_ptr<int>(), 1, guard.current_stream());
  REQUIRE(cell.item<int>() == 1);
  store_late(cell.data_ptr<int>(), 2, guard.current_stream());
  REQUIRE(*cell.cpu().data_ptr<int>() == 2);
  keep_busy(guard.current_stream());
  const at::Tensor uploaded = at::ones({1}).cuda();
  REQUIRE(guard.current_stream().query());
  return show(cell);
}

CASE(a_non_blocking_copy_does_not_wait) {
  const at::Tensor cell = zero_cell();
  const at::Tensor host = cell.cpu().pin_memory();
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  store_late(cell.data_ptr<int>(), 7, guard.current_stream());
  host.copy_(cell, /*non_blocking=*/true);
  REQUIRE(*host.data_ptr<int>() == 0);
  guard.current_stream().synchronize();
  REQUIRE(*host.data_ptr<int>() == 7);
  return show(host);
}

static int value_seen_from_another_stream(bool wait) {
  const at::Tensor cell = zero_cell();
  const at::cuda::CUDAStream writer = at::cuda::getStreamFromPool();
  const at::cuda::CUDAStream reader = at::cuda::getStreamFromPool();
  store_late(cell.data_ptr<int>(), 7, writer);
  at::cuda::CUDAEvent written;
  written.record(writer);
  if (wait) written.block(reader);
  const at::cuda::CUDAStreamGuard guard(reader);
  const int value = cell.item<int>();
  written.synchronize();
  return value;
}

CASE(an_event_orders_two_streams) {
  const std::pair seen(value_seen_from_another_stream(true), value_seen_from_another_stream(false));
  REQUIRE(seen == std::pair(7, 0));
  return show(seen);
}

static bool reused_while_in_use(bool record) {
  const at::cuda::CUDAStream side = at::cuda::getStreamFromPool();
  const auto options = at::TensorOptions().dtype(at::kInt).device(at::kCUDA);
  int* address = nullptr;
  {
    const at::Tensor block = at::empty({1 << 20}, options);
    if (record) block.narrow(0, 0, 1).record_stream(side);
    address = block.data_ptr<int>();
    store_late(address, 7, side);
  }
  const bool reused = at::empty({1 << 20}, options).data_ptr<int>() == address;
  side.synchronize();
  return reused;
}

CASE(record_stream_covers_later_work) {
  const std::pair reused(reused_while_in_use(true), reused_while_in_use(false));
  REQUIRE(reused == std::pair(false, true));
  return show(reused);
}

CASE(a_launch_with_no_stream_follows_the_frameworks_work) {
  keep_busy(at::cuda::getCurrentCUDAStream());
  const at::Tensor cell = at::full({1}, 3, at::TensorOptions().dtype(at::kInt).device(at::kCUDA));
  store<<<1, 1>>>(cell.data_ptr<int>(), 7);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  REQUIRE(cell.item<int>() == 7);
  return show(cell);
}

CASE(an_external_stream_can_be_current) {
  const at::Tensor cell = zero_cell();
  cudaStream_t own = nullptr;
  C10_CUDA_CHECK(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
  {
    const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromExternal(own, 0));
    REQUIRE(at::cuda::getCurrentCUDAStream().stream() == own);
    store_late(cell.data_ptr<int>(), 7, own);
    REQUIRE(cell.item<int>() == 7);
  }
  C10_CUDA_CHECK(cudaStreamDestroy(own));
  return show(at::cuda::getCurrentCUDAStream() == at::cuda::getDefaultCUDAStream());
}

CASE(threads_order_their_own_streams) {
  const at::Tensor cells = at::zeros({8}, zero_cell().options());
  c10::cuda::device_synchronize();
  std::vector<at::cuda::CUDAEvent> done(8);
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      const at::cuda::CUDAGuard guard(cells.device());
      const at::cuda::CUDAStream own = at::cuda::getStreamFromPool();
      store_late(cells.data_ptr<int>() + i, i + 1, own);
      done[i].record(own);
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (at::cuda::CUDAEvent& event : done) event.block(at::cuda::getCurrentCUDAStream());
  REQUIRE(values_of(cells) == "[1 2 3 4 5 6 7 8 ]");
  return show(cells);
}

CASE(another_thread_keeps_its_current_stream) {
  const at::cuda::CUDAStreamGuard guard(at::cuda::getStreamFromPool());
  bool kept = false;
  std::thread([&] { kept = at::cuda::getCurrentCUDAStream() == guard.original_stream(); }).join();
  return show(kept);
}

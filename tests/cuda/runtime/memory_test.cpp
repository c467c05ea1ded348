#include <array>
#include <thread>

#include "fixture.h"
#include "opferry/cuda.h"

namespace opferry {
namespace {

using Memory = OnGpu;
using Moves = OnGpu;
using Handles = OnGpu;

const TensorOptions kGpuInt = TensorOptions(kCUDA).dtype(kInt);

int64_t allocated() { return device_stats(-1).allocated_bytes[0].current; }

// Whether a freed block is handed out again while another stream has still to write it.
bool reused_too_early(bool record) {
  const Stream side = stream_from_pool();
  void* address = nullptr;
  {
    const Tensor whole = empty({8}, kGpuInt);
    // Before the work is queued, and through a view that is gone before then.
    if (record) record_stream(narrow(whole, 0, 0, 1), side);
    address = data(whole);
    write_late(address, 7, side);
  }
  const bool reused = data(empty({8}, kGpuInt)) == address;
  side.synchronize();
  EXPECT_EQ(data(empty({8}, kGpuInt)), address) << "the block must come back in the end";
  return reused;
}

TEST_F(Memory, RecordStreamCoversWorkQueuedAfterIt) { EXPECT_FALSE(reused_too_early(true)); }
TEST_F(Memory, WithoutRecordStreamTheBlockIsReused) { EXPECT_TRUE(reused_too_early(false)); }

TEST_F(Memory, RecordingAgainKeepsOneEntryForEachStream) {
  const Tensor tensor = empty({8}, kGpuInt);
  const std::array sides{stream_from_pool(), stream_from_pool()};
  for (int i = 0; i < 100; ++i) record_stream(tensor, sides[i % 2]);
  const auto* deleter =
      std::get_deleter<target::gpu::AllocationDeleter>(target::allocation(tensor));
  EXPECT_EQ(deleter->target<detail::HoldOnRelease>()->streams.size(), 2);
}

TEST_F(Memory, BorrowedMemoryIsStillReleasedAfterRecordStream) {
  const DataPtr block(sizeof(int), current_stream());
  int releases = 0;
  record_stream(
      from_blob(block.get(), {1}, [&](void*) { ++releases; }, kGpuInt), stream_from_pool());
  EXPECT_EQ(releases, 1);
}

TEST_F(Memory, StatisticsFollowScratchMemory) {
  constexpr int64_t kBytes = 1 << 20;
  const int64_t before = allocated();
  reset_peak_stats(-1);
  void* block = raw_alloc(kBytes);
  EXPECT_EQ(allocated(), before + kBytes);
  raw_delete(block);
  EXPECT_EQ(allocated(), before);
  EXPECT_EQ(device_stats(-1).allocated_bytes[0].peak, before + kBytes);
  EXPECT_ERROR(raw_delete(block), "not from raw_alloc");
  EXPECT_ERROR(device_stats(-1).allocated_bytes[1], "only for StatType::AGGREGATE");

  const int64_t reserved = device_stats(-1).reserved_bytes[0].current;
  empty_cache();
  EXPECT_EQ(device_stats(-1).reserved_bytes[0].current, reserved - kBytes);
}

TEST_F(Moves, AMoveToTheSamePlaceIsTheSameTensor) {
  const Tensor gpu = empty({2}, kGpuInt);
  EXPECT_TRUE(is_same(to(gpu, kCUDA), gpu));
  EXPECT_TRUE(is_same(to(gpu, device(gpu), kInt), gpu));
  const Tensor pinned = pin_memory(empty({2}));
  EXPECT_TRUE(is_same(cpu(pinned), pinned));
  EXPECT_TRUE(is_same(pin_memory(pinned), pinned));
}

TEST_F(Moves, PinnedMemoryOutlivesACopyInTheBackground) {
  const Tensor cell = zeros({1}, kGpuInt);
  const Tensor other = pin_memory(zeros({1}, kInt));
  std::weak_ptr<target::gpu::Allocation> memory;
  {
    const Tensor host = pin_memory(full({1}, 7, kInt));
    memory = target::allocation(host);
    hold_up(current_stream());
    copy_(cell, host, /*non_blocking=*/true);
  }
  EXPECT_FALSE(memory.expired());
  EXPECT_EQ(item<int>(cell), 7);
  copy_(cell, other, /*non_blocking=*/true);
  EXPECT_TRUE(memory.expired());
}

cudaStream_t stream_of(cublasHandle_t handle) {
  cudaStream_t stream = nullptr;
  OPFERRY_CUBLAS_CHECK(cublasGetStream(handle, &stream));
  return stream;
}

TEST_F(Handles, CublasFollowsTheCurrentStream) {
  EXPECT_EQ(stream_of(cublas_handle()), default_stream().stream());
  void* workspace = cublaslt_workspace();
  const CudaStreamGuard guard(stream_from_pool());
  EXPECT_EQ(stream_of(cublas_handle()), guard.current_stream().stream());
  EXPECT_NE(cublaslt_workspace(), workspace);
}

TEST_F(Handles, EachThreadHasItsOwnAndLeavesItToTheNext) {
  const auto of_new_thread = [] {
    cublasHandle_t handle = nullptr;
    std::thread([&] { handle = cublas_handle(); }).join();
    return handle;
  };
  const cublasHandle_t own = cublas_handle();
  const cublasHandle_t other = of_new_thread();
  EXPECT_NE(other, own);
  EXPECT_EQ(of_new_thread(), other);
}

}  // namespace
}  // namespace opferry

#include <thread>
#include <unordered_set>
#include <vector>

#include "fixture.h"
#include "opferry/context.h"
#include "opferry/cuda/device.h"
#include "opferry/cuda/event.h"
#include "opferry/cuda/memory.h"
#include "opferry/cuda/stream_guard.h"

namespace opferry {
namespace {

using Devices = OnGpu;
using Streams = OnGpu;
using Events = OnGpu;

const Stream kHostStream(Stream::DEFAULT, kCPU);

TEST(WithoutGpu, TheHostStreamHasNoCudaHandle) {
  EXPECT_ERROR(static_cast<void>(static_cast<cudaStream_t>(kHostStream)), "a stream of cpu");
  EXPECT_ERROR(CudaStreamGuard{kHostStream}, "expected a CUDA stream");
  EXPECT_ERROR(set_current_stream(kHostStream), "expected a CUDA stream");
  EXPECT_TRUE(kHostStream.query());
}

TEST(WithoutGpu, OnlyGenericGuardsTakeTheCpu) {
  EXPECT_EQ(DeviceGuard(kCPU).current_device(), Device(kCPU));
  EXPECT_EQ(StreamGuard(kHostStream).current_stream(), kHostStream);
  EXPECT_ERROR(CudaGuard{Device(kCPU)}, "needs a CUDA device, but got cpu");
  EXPECT_ERROR(OptionalCudaGuard{std::optional<Device>(kCPU)}, "needs a CUDA device");
  EXPECT_FALSE(OptionalCudaGuard(std::optional<Device>()).current_device());
}

TEST(WithoutGpu, AFailedCheckNamesTheErrorAndEvaluatesOnce) {
  int calls = 0;
  EXPECT_ERROR(OPFERRY_CUDA_CHECK((++calls, cudaErrorInvalidValue)), "cudaErrorInvalidValue");
  EXPECT_EQ(calls, 1);
}

TEST(WithoutGpu, NondeterminismIsRefusedOrWarnedOfOnlyWhenAskedFor) {
  EXPECT_NO_THROW(Context::alertNotDeterministic("scatter"));
  global_context().setDeterministicAlgorithms(true, /*warn_only=*/false);
  EXPECT_TRUE(target::gpu::deterministic_flag());
  EXPECT_ERROR(Context::alertNotDeterministic("scatter"), "scatter has no deterministic");
  global_context().setDeterministicAlgorithms(true, /*warn_only=*/true);
  testing::internal::CaptureStderr();
  Context::alertNotDeterministic("scatter");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "Warning: scatter",
                      testing::internal::GetCapturedStderr());
  global_context().setDeterministicAlgorithms(false, false);
}

TEST_F(Devices, MinusOneIsTheCurrentDevice) {
  const CudaGuard guard(-1);
  EXPECT_EQ(guard.current_device(), Device(kCUDA, current_device()));
  EXPECT_EQ(device_properties(-1), device_properties(current_device()));
}

TEST_F(Devices, ABadIndexIsNamed) {
  EXPECT_ERROR(CudaGuard{100}, "invalid CUDA device index 100");
  EXPECT_ERROR(set_device(device_count()), "invalid CUDA device index");
  EXPECT_ERROR(current_stream(-2), "invalid CUDA device index -2");
  EXPECT_ERROR(synchronize(256), "invalid CUDA device index 256");
}

TEST_F(Devices, AGuardSwitchesAndSwitchesBack) {
  if (device_count() < 2) GTEST_SKIP() << "there is only one GPU";
  {
    const CudaGuard guard(1);
    EXPECT_EQ(current_stream().device_index(), 1);
  }
  EXPECT_EQ(current_device(), 0);
  {
    const CudaGuard guard(0);
    OPFERRY_CUDA_CHECK(cudaSetDevice(1));
  }
  EXPECT_EQ(current_device(), 0);
  {
    const CudaStreamGuard guard(stream_from_pool(false, 1));
    EXPECT_EQ(current_device(), 1);
  }
  EXPECT_EQ(current_device(), 0);
  EXPECT_EQ(current_stream(1), default_stream(1));
}

TEST_F(Streams, TheFrameworkIsAskedEveryTime) {
  const Stream side = stream_from_pool();
  ASSERT_NE(current_stream(), side);
  const auto saved = target::gpu::exchange_stream(side.device_index(), side);
  EXPECT_EQ(current_stream(), side);
  target::gpu::restore_stream(side.device_index(), saved);
  EXPECT_EQ(current_stream(), default_stream());
}

TEST_F(Streams, AGuardCannotMoveToTheCpu) {
  CudaStreamGuard guard(stream_from_pool());
  EXPECT_ERROR(guard.reset_stream(kHostStream), "cannot take one of cpu");
  EXPECT_EQ(current_stream(), guard.current_stream());
}

TEST_F(Streams, AMultiGuardRestoresInReverse) {
  const std::vector sides{stream_from_pool(), stream_from_pool()};
  {
    const MultiStreamGuard guard(sides);
    EXPECT_EQ(current_stream(), sides[1]);
  }
  EXPECT_EQ(current_stream(), default_stream());
}

TEST_F(Streams, ThePoolStaysFixedUnderManyThreads) {
  std::vector<std::vector<Stream>> taken(8);
  std::vector<std::thread> threads;
  threads.reserve(taken.size());
  for (auto& own : taken) {
    threads.emplace_back([&own] {
      for (int i = 0; i < 100; ++i) own.push_back(stream_from_pool());
    });
  }
  for (auto& thread : threads) thread.join();
  std::unordered_set<Stream> distinct;
  for (const auto& own : taken) distinct.insert(own.begin(), own.end());
  EXPECT_EQ(distinct.size(), 32);
}

TEST_F(Events, QueryFollowsTheWorkAndLeavesNoError) {
  Event start(cudaEventDefault);
  Event end(cudaEventDefault);
  start.record();
  hold_up(current_stream());
  end.record();
  EXPECT_FALSE(end.query());
  EXPECT_ERROR(start.elapsed_time(end), "to be complete");
  end.synchronize();
  EXPECT_TRUE(end.query());
  EXPECT_GE(start.elapsed_time(end), 99);
}

TEST_F(Events, AMoveTakesTheHandleAlong) {
  Event first;
  first.record();
  const cudaEvent_t handle = first;
  const Event second = std::move(first);
  EXPECT_EQ(second.event(), handle);
}

}  // namespace
}  // namespace opferry

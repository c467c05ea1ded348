#include <array>

#include "fixture.h"
#include "opferry/cuda/graph.h"
#include "opferry/cuda/stream_guard.h"

namespace opferry {
namespace {

using Graphs = OnGpu;
using Generators = OnGpu;
using SeedAndOffset = std::array<uint64_t, 2>;

TEST_F(Generators, TheDefaultOneSharesTheFrameworksSequence) {
  CudaGenerator& generator = *default_cuda_generator().get();
  target::gpu::seed_philox(current_device(), 5);
  EXPECT_EQ(generator.philox_engine_inputs(6), std::pair(5UL, 0UL));
  EXPECT_EQ(target::gpu::advance_philox(current_device(), 3), std::pair(5UL, 8UL));

  const uint64_t offset = generator.philox_engine_inputs(4).second;
  EXPECT_GE(offset, 11);
  EXPECT_EQ(offset % 4, 0);
  EXPECT_EQ(generator.get_offset(), offset + 4);
}

TEST_F(Generators, ACreatedOneLeavesTheFrameworksAlone) {
  const auto before = target::gpu::advance_philox(current_device(), 0);
  const Generator own = create_cuda_generator();
  own.set_current_seed(before.first + 1);
  own.get()->philox_cuda_state(100);
  EXPECT_EQ(target::gpu::advance_philox(current_device(), 0), before);
}

TEST_F(Generators, ACaptureBySomeoneElseIsRefused) {
  const CudaStreamGuard guard(stream_from_pool());
  CudaGenerator& generator = *default_cuda_generator().get();
  OPFERRY_CUDA_CHECK(cudaStreamBeginCapture(current_stream(), cudaStreamCaptureModeGlobal));
  EXPECT_EQ(capture_status(), CaptureStatus::Active);
  EXPECT_ERROR(generator.philox_cuda_state(4), "every replay would repeat them");
  EXPECT_ERROR(generator.philox_engine_inputs(4), "during CUDA graph capture");
  cudaGraph_t graph = nullptr;
  OPFERRY_CUDA_CHECK(cudaStreamEndCapture(current_stream(), &graph));
  OPFERRY_CUDA_CHECK(cudaGraphDestroy(graph));
}

TEST_F(Graphs, EachReplayDrawsTheNextRange) {
  const CudaStreamGuard guard(stream_from_pool());
  const DataPtr drawn(sizeof(SeedAndOffset), current_stream());
  CudaGenerator& generator = *default_cuda_generator().get();
  CudaGraph graph;
  graph.capture_begin();
  generator.philox_cuda_state(5);
  write_philox(drawn.get(), generator.philox_cuda_state(4), current_stream());
  graph.capture_end();

  generator.set_current_seed(9);
  graph.replay();
  EXPECT_EQ(read<SeedAndOffset>(drawn.get(), current_stream()), (SeedAndOffset{9, 8}));
  graph.replay();
  EXPECT_EQ(read<SeedAndOffset>(drawn.get(), current_stream()), (SeedAndOffset{9, 20}));
}

TEST_F(Graphs, WorkThatStaysOnTheMainStreamIsRefused) {
  const CudaStreamGuard guard(stream_from_pool());
  CudaGraph graph;
  graph.capture_begin();
  hold_up(current_stream());
  target::gpu::context_of(current_device()).CublasCall(hold_up);
  EXPECT_ERROR(graph.capture_end(), "work went to the default stream");
  EXPECT_ERROR(graph.replay(), "needs a finished capture");
}

TEST_F(Graphs, MisuseIsNamed) {
  CudaGraph graph;
  EXPECT_ERROR(graph.replay(), "needs a finished capture");
  EXPECT_ERROR(graph.capture_end(), "needs a capture_begin");
  EXPECT_ERROR(graph.capture_begin(), "on the default stream");
  CudaStreamGuard guard(stream_from_pool());
  graph.capture_begin();
  EXPECT_ERROR(graph.capture_begin(), "already captured");
  guard.reset_stream(stream_from_pool());
  EXPECT_ERROR(graph.capture_end(), "where it began");
}

TEST_F(Graphs, AnAbandonedCaptureLeavesTheStreamUsable) {
  const CudaStreamGuard guard(stream_from_pool());
  {
    CudaGraph graph;
    graph.capture_begin();
    EXPECT_ERROR(current_stream().synchronize(), "cudaErrorStreamCaptureUnsupported");
    EXPECT_EQ(capture_status(), CaptureStatus::Invalidated);
  }
  EXPECT_EQ(capture_status(), CaptureStatus::None);
  EXPECT_FALSE(default_cuda_generator().get()->philox_cuda_state(4).captured_);
}

}  // namespace
}  // namespace opferry

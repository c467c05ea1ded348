// Captures the work of the current stream once, and replays it.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "opferry/cuda/capture.h"
#include "opferry/cuda/event.h"
#include "opferry/cuda/generator.h"
#include "opferry/cuda/memory.h"
#include "opferry/cuda/stream.h"
#include "opferry/target/gpu.h"

namespace opferry {

// Names a memory pool that graphs may share. Sharing only saves memory, and is not done here.
using GraphPool = std::pair<unsigned long long, unsigned long long>;

inline GraphPool graph_pool_handle() {
  static std::atomic<unsigned long long> last{0};
  return {0, ++last};
}

class CudaGraph {
 public:
  CudaGraph() = default;
  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;
  ~CudaGraph() {
    detail::ignoring_errors([this] { reset(); });
  }

  // Lets captured kernels draw from `generator`. The device's default one is always registered.
  void register_generator_state(const Generator& generator) {
    OPFERRY_CHECK(!graph_, "a generator must be registered before the capture begins");
    for (const Randomness& known : randomness_) {
      if (known.generator == generator) return;
    }
    randomness_.push_back({generator, {}, {}});
  }

  void capture_begin(GraphPool pool = {},
                     cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    OPFERRY_CHECK(!graph_, "this graph is already captured: reset it, or use another");
    const Stream stream = current_stream();
    OPFERRY_CHECK(stream != default_stream(), "a graph cannot be captured on the default stream");
    register_generator_state(default_cuda_generator());
    for (Randomness& source : randomness_) {
      source.memory = DataPtr(2 * sizeof(int64_t), stream);
      source.capture = {static_cast<int64_t*>(source.memory.get()), 0};
    }
    graph_.emplace(stream.device_index(), mode);
    stream_ = stream;
    pool_ = pool == GraphPool() ? graph_pool_handle() : pool;
    set_capturing(true);
  }

  void capture_end() {
    OPFERRY_CHECK(capturing_, "capture_end needs a capture_begin");
    OPFERRY_CHECK(current_stream() == *stream_, "a capture must end on the stream where it began");
    finish_capture();
  }

  // Runs in order with the current stream's other work.
  void replay() {
    OPFERRY_CHECK(graph_ && !capturing_, "replay needs a finished capture");
    const CudaGuard guard(stream_->device());
    const Stream caller = current_stream();
    order(caller, *stream_);
    for (const Randomness& source : randomness_) reseed(source);
    graph_->replay();
    order(*stream_, caller);
  }

  void reset() {
    if (capturing_) finish_capture();
    if (graph_) stream_->synchronize();  // A replay may still be using the graph's pool.
    graph_.reset();
    randomness_.clear();
  }

  GraphPool pool() const {
    OPFERRY_CHECK(graph_ && !capturing_, "a graph has no pool until its capture has finished");
    return pool_;
  }

 private:
  struct Randomness {
    Generator generator;
    DataPtr memory;
    CudaGenerator::Capture capture;
  };

  void set_capturing(bool capturing) {
    capturing_ = capturing;
    for (Randomness& source : randomness_) {
      source.generator.get()->capture_ = capturing ? &source.capture : nullptr;
    }
  }

  void finish_capture() {
    set_capturing(false);
    try {
      graph_->end_capture();
    } catch (...) {
      graph_.reset();
      throw;
    }
  }

  void reseed(const Randomness& source) const {
    if (source.capture.drawn == 0) return;
    const std::lock_guard lock(source.generator.mutex());
    const auto [seed, offset] = source.generator.get()->reserve(source.capture.drawn);
    const std::array<uint64_t, 2> values{seed,
                                         offset};  // Pageable, so read before the call returns.
    OPFERRY_CUDA_CHECK(cudaMemcpyAsync(source.capture.seed_and_offset, values.data(), sizeof values,
                                       cudaMemcpyHostToDevice, *stream_));
  }

  // The framework replays a graph on the stream that captured it.
  static void order(const Stream& first, const Stream& second) {
    if (first == second) return;
    Event done;
    done.record(first);
    done.block(second);
  }

  std::optional<target::gpu::Graph> graph_;
  std::optional<Stream> stream_;
  std::list<Randomness> randomness_;  // Generators point into it during a capture.
  GraphPool pool_;
  bool capturing_ = false;
};

}  // namespace opferry

#include "paddle_gpu.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "opferry/bare/memory.h"
#include "opferry/target/gpu.h"

// NOLINTBEGIN(readability-identifier-naming): the names in this style are Paddle's.

namespace bare = opferry::bare;
using opferry::target::gpu::context_of;

bool paddle_flags::FLAGS_cudnn_deterministic = false;

namespace {

std::unique_ptr<phi::backends::gpu::CUDAGraph> capture;

// With PLAIN_CUDA_TWO_GPUS, one GPU answers to two numbers, so that a switch can be seen.
bool is_doubled() {
  static const bool doubled = std::getenv("PLAIN_CUDA_TWO_GPUS") && bare::device_count() == 1;
  return doubled;
}

thread_local int doubled_device = 0;

int real_device(int device) { return is_doubled() ? 0 : device; }

phi::Stream create_stream(int device) {
  const int previous = bare::current_device();
  bare::set_device(real_device(device));
  cudaStream_t stream = nullptr;
  OPFERRY_CUDA_CHECK(cudaStreamCreate(&stream));
  bare::set_device(previous);
  return phi::Stream(reinterpret_cast<phi::StreamId>(stream));
}

/// Made on first use and never destroyed, as tensors may outlive everything else.
template <typename T, typename... Arguments>
T* of_device(int device, Arguments... arguments) {
  static auto& known = *new std::map<int, T>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return &known.try_emplace(device, arguments...).first->second;
}

}  // namespace

namespace phi {

/// Blocks that only the graphs of one pool are meant to use.
class GraphPool : public std::enable_shared_from_this<GraphPool> {
 public:
  std::shared_ptr<Allocation> allocate(int device, size_t bytes, cudaStream_t stream) {
    const std::pair shelf(stream, bytes);
    auto freed = idle_.extract(shelf);
    const auto block = freed ? freed.mapped() : bare::allocate(real_device(device), bytes, stream);
    const auto release = [pool = shared_from_this(), shelf, block](Allocation*) {
      pool->idle_.emplace(shelf, block);
    };
    return {block.get(), Allocator::DeleterType(release)};
  }

 private:
  std::multimap<std::pair<cudaStream_t, size_t>, std::shared_ptr<Allocation>> idle_;
};

// NOLINTNEXTLINE(performance-no-int-to-ptr)
cudaStream_t Stream::handle() const { return reinterpret_cast<cudaStream_t>(id); }

Generator* DefaultCUDAGenerator(int device) { return of_device<Generator>(device); }

GPUContext::GPUContext(int device)
    : device_(device), main_(GPUPlace(device), create_stream(device)) {}

void GPUContext::Wait() const { OPFERRY_CUDA_CHECK(cudaStreamSynchronize(current_->raw_stream())); }

void GPUContext::SetCUDAStream(CUDAStream* stream, bool) {
  current_ = stream;
  pool_ = capture ? capture->pool() : nullptr;
}

cudaStream_t GPUContext::stream_of(Library library) const {
  std::optional<cudaStream_t>& stream = bound_[library];
  return stream ? *stream : stream.emplace(current_->raw_stream());
}

std::shared_ptr<Allocation> GPUContext::allocate(size_t bytes) const {
  cudaStream_t stream = current_->raw_stream();
  const std::shared_ptr<GraphPool>& pool = capture ? capture->pool() : pool_;
  return pool ? pool->allocate(device_, bytes, stream)
              : bare::allocate(real_device(device_), bytes, stream);
}

int backends::gpu::GetGPUDeviceCount() { return is_doubled() ? 2 : bare::device_count(); }

int backends::gpu::GetCurrentDeviceId() {
  return is_doubled() ? doubled_device : bare::current_device();
}

void backends::gpu::SetDeviceId(int device_id) {
  doubled_device = device_id;
  bare::set_device(real_device(device_id));
}

}  // namespace phi

namespace paddle {

phi::CUDAStream* GetCurrentCUDAStream(const phi::Place& place) {
  return context_of(place.device).current();
}

phi::GPUContext* experimental::DeviceContextPool::GetMutable(const phi::Place& place) const {
  return of_device<phi::GPUContext>(place.device, place.device);
}

namespace memory {

std::shared_ptr<phi::Allocation> AllocShared(const phi::Place& place, size_t size,
                                             const phi::Stream& stream) {
  return capture ? capture->pool()->allocate(place.device, size, stream.handle())
                 : bare::allocate(real_device(place.device), size, stream.handle());
}

std::shared_ptr<phi::Allocation> AllocShared(const phi::Place& place, size_t size) {
  const phi::GPUContext& context = context_of(place.device);
  return capture ? context.allocate(size)
                 : bare::allocate(real_device(place.device), size, context.main_stream());
}

cudaStream_t GetStream(const std::shared_ptr<phi::Allocation>&) {
  const phi::GPUContext& context = context_of(phi::backends::gpu::GetCurrentDeviceId());
  return capture ? context.current()->raw_stream() : context.main_stream();
}

void RecordStream(const std::shared_ptr<phi::Allocation>& block, cudaStream_t stream) {
  bare::hold_for_queued_work(block.get(), stream);
}

uint64_t Release(const phi::Place& place) {
  bare::release_cached_memory(real_device(place.device));
  return 0;
}

int64_t DeviceMemoryStatCurrentValue(const std::string& stat_type, int dev_id) {
  return bare::memory_usage(real_device(dev_id), stat_type == "Reserved").first;
}

int64_t DeviceMemoryStatPeakValue(const std::string& stat_type, int dev_id) {
  return bare::memory_usage(real_device(dev_id), stat_type == "Reserved").second;
}

void DeviceMemoryStatResetPeakValue(const std::string&, int dev_id) {
  bare::reset_peak_memory_usage(real_device(dev_id));
}

}  // namespace memory

namespace platform {

void BeginCUDAGraphCapture(phi::GPUPlace place, cudaStreamCaptureMode mode, int64_t pool) {
  OPFERRY_CHECK(!capture, "another graph is being captured");
  static std::map<int64_t, std::weak_ptr<phi::GraphPool>> pools;
  std::shared_ptr<phi::GraphPool> memory = pool == 0 ? nullptr : pools[pool].lock();
  if (!memory) pools[pool] = memory = std::make_shared<phi::GraphPool>();

  const phi::GPUContext& context = context_of(place.device);
  context.stream_of(phi::GPUContext::kCublas);
  context.stream_of(phi::GPUContext::kCudnn);
  capture = std::make_unique<phi::backends::gpu::CUDAGraph>(context.current()->raw_stream(), mode,
                                                            std::move(memory));
}

std::unique_ptr<phi::backends::gpu::CUDAGraph> EndCUDAGraphCapture() {
  std::unique_ptr<phi::backends::gpu::CUDAGraph> graph = std::move(capture);
  graph->end_capture();
  return graph;
}

bool IsCUDAGraphCapturing() { return capture != nullptr; }

}  // namespace platform
}  // namespace paddle

// NOLINTEND(readability-identifier-naming)

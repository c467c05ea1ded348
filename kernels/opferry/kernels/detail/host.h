// The host's side of a kernel: checks, scratch memory and the device's traits.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "opferry/kernels/context.h"

namespace opferry::kernels::detail {

template <typename Exception, typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Exception(message.str());
}

/// Refuses an argument. The message starts with the operator's name.
template <typename... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) fail<std::invalid_argument>(message...);
}

/// `subject` is such as "layer_norm: the input".
inline void require_dtype(const char* subject, Dtype dtype, std::initializer_list<Dtype> served) {
  if (std::find(served.begin(), served.end(), dtype) != served.end()) return;
  std::string names;
  for (const Dtype each : served) names.append(names.empty() ? "" : ", ").append(name_of(each));
  fail<std::invalid_argument>(subject, " is ", name_of(dtype), ", but must be one of ", names);
}

/// Refuses a negative size, or sizes whose product is beyond any memory.
inline void require_sizes(const char* operation, std::initializer_list<int64_t> sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) {
    require(size >= 0, operation, ": the size ", size, " is negative");
    require(!__builtin_mul_overflow(product, size, &product) && product < int64_t{1} << 48,
            operation, ": the sizes are too large");
  }
}

/// Positions in a list are 32 bits wide. Offsets of elements never are.
inline void require_listable(const char* operation, int64_t count, const char* things) {
  require(count <= INT32_MAX, operation, ": ", count, " ", things, " are more than 2^31 - 1");
}

inline void check(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the next launch would report it again.
  fail<std::runtime_error>(operation, ": CUDA error: ", cudaGetErrorString(status));
}

inline void check_launch(const char* operation) { check(cudaGetLastError(), operation); }

/// Copies a value from the device, which waits for the stream.
template <typename T>
T read_back(const Context& context, const T* address, const char* operation) {
  T value;
  check(cudaMemcpyAsync(&value, address, sizeof(T), cudaMemcpyDeviceToHost, context.stream),
        operation);
  check(cudaStreamSynchronize(context.stream), operation);
  return value;
}

inline bool is_capturing(const Context& context) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(context.stream, &status), "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

/// Lets this thread set a library up, although a graph is being captured.
class OutsideCapture {
 public:
  OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

/// Of the current device.
inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "cudaDeviceGetAttribute");
  return value;
}

inline int multiprocessor_count() { return device_attribute(cudaDevAttrMultiProcessorCount); }

/// Whether the sources named *_sm90.cu can run.
inline bool is_hopper() { return device_attribute(cudaDevAttrComputeCapabilityMajor) == 9; }

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

/// How many bits hold every number below `limit`.
constexpr int bits_below(int64_t limit) {
  int bits = 0;
  while (bits < 63 && (int64_t{1} << bits) < limit) ++bits;
  return bits;
}

template <typename... Pointees>
bool are_aligned(size_t bytes, const Pointees*... pointers) {
  return ((reinterpret_cast<uintptr_t>(pointers) % bytes == 0) && ...);
}

/// Uninitialised arrays from the caller's allocator, which last as long as this object.
class Scratch {
 public:
  explicit Scratch(const Context& context) : context_(context) {}

  template <typename T>
  T* take(int64_t count) {
    if (count == 0) return nullptr;
    blocks_.push_back(context_.allocate(count * sizeof(T)));
    if (!blocks_.back())
      fail<std::runtime_error>("out of memory for ", count * sizeof(T), " bytes");
    return static_cast<T*>(blocks_.back().get());
  }

  /// The same with every byte set.
  template <typename T>
  T* take_filled(int64_t count, uint8_t byte) {
    T* array = take<T>(count);
    if (count > 0)
      check(cudaMemsetAsync(array, byte, count * sizeof(T), context_.stream), "cudaMemsetAsync");
    return array;
  }

 private:
  const Context& context_;
  std::vector<std::shared_ptr<void>> blocks_;
};

}  // namespace opferry::kernels::detail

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

inline void check(cudaError_t status, const char* operation) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the next launch would report it again.
  fail<std::runtime_error>(operation, ": CUDA error: ", cudaGetErrorString(status));
}

inline void check_launch(const char* operation) { check(cudaGetLastError(), operation); }

/// Of the current device.
inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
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

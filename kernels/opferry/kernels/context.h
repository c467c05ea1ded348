// What every kernel takes. The public headers need no CUDA toolkit.
//
// A kernel runs on the current device and only queues work, unless it says otherwise. It throws
// std::invalid_argument for a bad shape or dtype, before any launch, and std::runtime_error when a
// CUDA call fails. Arrays are contiguous, and aligned to their elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

struct CUstream_st;  // What a cudaStream_t points to.

namespace opferry::kernels {

struct Context {
  CUstream_st* stream = nullptr;
  /// Gives device memory for work on `stream`, aligned to 256 bytes. A kernel lets go of it once
  /// that work is queued, so it may be reused only in stream order, as a framework's pool does.
  std::function<std::shared_ptr<void>(size_t bytes)> allocate;
};

enum class Dtype : uint8_t {
  kBool,
  kUInt8,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
};

constexpr const char* name_of(Dtype dtype) {
  constexpr const char* kNames[] = {"bool",  "uint8",   "int8",     "int16",   "int32",
                                    "int64", "float16", "bfloat16", "float32", "float64"};
  return kNames[static_cast<int>(dtype)];
}

constexpr bool is_floating(Dtype dtype) { return dtype >= Dtype::kFloat16; }

constexpr int size_of(Dtype dtype) {
  constexpr int kSizes[] = {1, 1, 1, 2, 4, 8, 2, 2, 4, 8};
  return kSizes[static_cast<int>(dtype)];
}

}  // namespace opferry::kernels

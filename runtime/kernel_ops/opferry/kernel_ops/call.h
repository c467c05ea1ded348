// Calling the kernel library on tensors. This folder has each of its operators in that form, for
// every target.
//
// A build that compiles the library's sources defines OPFERRY_WITH_KERNELS in all of its files.
// Without it, these headers need no CUDA toolkit and throw for a tensor on a GPU.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "opferry/context.h"
#include "opferry/kernels/context.h"
#include "opferry/ops/operand.h"

#ifdef OPFERRY_WITH_KERNELS
#include "opferry/cuda/capture.h"
#endif

namespace opferry::detail {

inline kernels::Dtype kernel_dtype(DataType dtype, const char* operation) {
  using kernels::Dtype;
  constexpr std::pair<DataType, Dtype> kPairs[] = {
      {kBool, Dtype::kBool},     {kByte, Dtype::kUInt8},        {kChar, Dtype::kInt8},
      {kShort, Dtype::kInt16},   {kInt, Dtype::kInt32},         {kLong, Dtype::kInt64},
      {kHalf, Dtype::kFloat16},  {kBFloat16, Dtype::kBFloat16}, {kFloat, Dtype::kFloat32},
      {kDouble, Dtype::kFloat64}};
  for (const auto& [ours, theirs] : kPairs) {
    if (ours == dtype) return theirs;
  }
  throw NotImplementedError(
      opferry::str(operation, "() is not implemented for ", opferry::toString(dtype)));
}

/// Null for an undefined tensor.
template <typename T = void>
T* data_or_null(const Tensor& tensor) {
  return opferry::defined(tensor) ? opferry::data<T>(tensor) : nullptr;
}

/// A contiguous form of an argument that must be on the device of `first`; undefined if it is.
inline Tensor packed_beside(const Tensor& first, const std::optional<Tensor>& argument) {
  if (!argument || !opferry::defined(*argument)) return {};
  detail::require_same_device(first, *argument);
  return opferry::contiguous(*argument);
}

#ifdef OPFERRY_WITH_KERNELS

inline bool is_capturing() { return opferry::capture_status() != CaptureStatus::None; }

/// Gives what `call()` does. The library's refusal of an argument becomes a ValueError.
template <typename Call>
auto call_library(const char* /*operation*/, const Call& call) {
  try {
    return call();
  } catch (const std::invalid_argument& refusal) {
    throw ValueError(refusal.what());
  }
}

#else

inline bool is_capturing() { return false; }

/// `call` is never called, so nothing that it names has to be linked.
template <typename Call>
auto call_library(const char* operation, const Call& call) -> decltype(call()) {
  OPFERRY_ERROR(operation,
                "() needs opferry's CUDA kernels, and this module was built without them. ",
                "Build it as a CUDAExtension, against a framework that supports CUDA");
}

#endif

/// Gives what `launch(context)` does, on the GPU of `tensor`, with the current stream and the
/// framework's allocator.
template <typename Launch>
auto run_kernel(const char* operation, const Tensor& tensor, const Launch& launch) {
  OPFERRY_CHECK_NOT_IMPLEMENTED(opferry::is_cuda(tensor), operation, "() needs tensors on a GPU");
  return detail::call_library(operation, [&] {
    const Device device = opferry::device(tensor);
    const DeviceGuard guard(device);
    const auto allocate = [device](size_t bytes) {
      const auto block = std::make_shared<Tensor>(
          opferry::empty({static_cast<int64_t>(bytes)}, TensorOptions(device).dtype(kByte)));
      return std::shared_ptr<void>(block, opferry::data(*block));
    };
    return launch(kernels::Context{target::gpu::current_stream(device.index()), allocate});
  });
}

}  // namespace opferry::detail

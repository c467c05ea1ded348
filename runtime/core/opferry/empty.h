// New tensors whose elements are not set, and tensors over the caller's memory.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "opferry/detail/geometry.h"
#include "opferry/device_guard.h"
#include "opferry/metadata.h"
#include "opferry/options.h"

namespace opferry {
namespace detail {

inline Dims strides_for(IntArrayRef sizes, MemoryFormat format) {
  OPFERRY_CHECK(format != MemoryFormat::Preserve, "There is no memory format to preserve here");
  if (format == MemoryFormat::Contiguous) return contiguous_strides(sizes);
  OPFERRY_CHECK(sizes.size() == rank_of(format), "This channels-last format needs ",
                rank_of(format), " dimensions, but got the sizes ", sizes);
  return packed_strides(sizes, channels_last_order(sizes.size()));
}

inline std::optional<MemoryFormat> one_format(const TensorOptions& options,
                                              std::optional<MemoryFormat> format) {
  OPFERRY_CHECK(!format || !options.has_memory_format(),
                "The memory format is set both in the options and as an argument");
  return format ? format : options.memory_format_opt();
}

inline int64_t bytes_for(int64_t elements, DataType dtype) {
  return checked_multiply(elements, static_cast<int64_t>(opferry::elementSize(dtype)));
}

}  // namespace detail

inline Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {}) {
  const int64_t bytes = detail::bytes_for(detail::span(sizes, strides), options.dtype());
  if (options.pinned_memory()) {
    OPFERRY_CHECK(options.device().is_cpu(), "Only CPU tensors can be pinned");
    detail::resolve(kCUDA);  // Pinning needs a GPU.
  }
  const DeviceGuard guard(options.device());
  return target::view(target::allocate(bytes, guard.current_device(), options.pinned_memory()),
                      options.dtype(), sizes, strides, 0);
}

inline Tensor empty(IntArrayRef sizes, TensorOptions options = {},
                    std::optional<MemoryFormat> format = std::nullopt) {
  format = detail::one_format(options, format);
  if (std::array<int64_t, 8> strides{}; !format && sizes.size() <= strides.size()) {
    detail::write_contiguous_strides(sizes, strides.data());  // The usual case, off the heap.
    return opferry::empty_strided(sizes, {strides.data(), sizes.size()}, options);
  }
  return opferry::empty_strided(
      sizes, detail::strides_for(sizes, format.value_or(MemoryFormat::Contiguous)), options);
}

/// By default the dimensions lie in memory in the same order as those of `self`, without gaps.
inline Tensor empty_like(const Tensor& self, TensorOptions options = {},
                         std::optional<MemoryFormat> format = std::nullopt) {
  format = detail::one_format(options, format);
  options = opferry::options(self).merge_in(options);
  const IntArrayRef sizes = target::sizes(self);
  const IntArrayRef strides = target::strides(self);
  if (format && format != MemoryFormat::Preserve) {
    return opferry::empty_strided(sizes, detail::strides_for(sizes, *format), options);
  }
  if (detail::is_dense(sizes, strides)) return opferry::empty_strided(sizes, strides, options);
  return opferry::empty_strided(
      sizes, detail::packed_strides(sizes, detail::stride_order(sizes, strides)), options);
}

inline Tensor new_empty(const Tensor& self, IntArrayRef sizes, TensorOptions options = {}) {
  return opferry::empty(sizes, opferry::options(self).merge_in(options));
}

inline Tensor new_empty_strided(const Tensor& self, IntArrayRef sizes, IntArrayRef strides,
                                TensorOptions options = {}) {
  return opferry::empty_strided(sizes, strides, opferry::options(self).merge_in(options));
}

/// Borrows `data`. The deleter, if any, gets it back when the last tensor that uses it is gone.
inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                        const std::function<void(void*)>& deleter,
                        const TensorOptions& options = {}) {
  const int64_t bytes = detail::bytes_for(detail::span(sizes, strides), options.dtype());
  const Device checked = detail::resolve(options.device());
  const Device device = data == nullptr ? checked : options.device();
  return target::view(target::wrap(data, bytes, device, deleter), options.dtype(), sizes, strides,
                      0);
}
inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides,
                        const TensorOptions& options = {}) {
  return opferry::from_blob(data, sizes, strides, nullptr, options);
}
inline Tensor from_blob(void* data, IntArrayRef sizes, const std::function<void(void*)>& deleter,
                        const TensorOptions& options = {}) {
  const MemoryFormat format = options.memory_format_opt().value_or(MemoryFormat::Contiguous);
  return opferry::from_blob(data, sizes, detail::strides_for(sizes, format), deleter, options);
}
inline Tensor from_blob(void* data, IntArrayRef sizes, const TensorOptions& options = {}) {
  return opferry::from_blob(data, sizes, std::function<void(void*)>(), options);
}

}  // namespace opferry

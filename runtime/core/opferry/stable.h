// The calls of torch::stable whose signatures are not ATen's. Needs no CUDA toolkit.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "opferry/device_guard.h"
#include "opferry/tensor.h"

namespace opferry::stable {

/// Options, one argument each.
using MaybeDtype = std::optional<DataType>;
using MaybeLayout = std::optional<Layout>;
using MaybeDevice = std::optional<Device>;
using MaybeFlag = std::optional<bool>;
using MaybeFormat = std::optional<MemoryFormat>;

inline Tensor empty(IntArrayRef sizes, MaybeDtype dtype = {}, MaybeLayout layout = {},
                    MaybeDevice device = {}, MaybeFlag pinned = {}, MaybeFormat format = {}) {
  return opferry::empty(sizes, opferry::gather_options(dtype, layout, device, pinned), format);
}
inline Tensor full(IntArrayRef sizes, double value, MaybeDtype dtype = {}, MaybeLayout layout = {},
                   MaybeDevice device = {}, MaybeFlag pinned = {}) {
  return opferry::full(sizes, value, opferry::gather_options(dtype, layout, device, pinned));
}
inline Tensor new_empty(const Tensor& self, IntArrayRef sizes, MaybeDtype dtype = {},
                        MaybeLayout layout = {}, MaybeDevice device = {}, MaybeFlag pinned = {}) {
  return opferry::new_empty(self, sizes, opferry::gather_options(dtype, layout, device, pinned));
}
inline Tensor new_zeros(const Tensor& self, IntArrayRef sizes, MaybeDtype dtype = {},
                        MaybeLayout layout = {}, MaybeDevice device = {}, MaybeFlag pinned = {}) {
  return opferry::new_zeros(self, sizes, opferry::gather_options(dtype, layout, device, pinned));
}

/// `offset` counts elements, and the deleter gets `data` itself.
template <typename Deleter, typename = std::enable_if_t<std::is_invocable_v<Deleter, void*>>>
Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, Device device, DataType dtype,
                 Deleter deleter, int64_t offset = 0, Layout = kStrided) {
  const Tensor all = opferry::from_blob(data, {offset + detail::span(sizes, strides)},
                                        std::function<void(void*)>(std::move(deleter)),
                                        TensorOptions(device).dtype(dtype));
  return opferry::as_strided(all, sizes, strides, offset);
}
inline Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, Device device,
                        DataType dtype, int64_t offset = 0, Layout = kStrided) {
  return stable::from_blob(data, sizes, strides, device, dtype, [](void*) {}, offset);
}

inline Tensor to(const Tensor& self, MaybeDtype dtype = {}, MaybeLayout layout = {},
                 MaybeDevice device = {}, MaybeFlag pinned = {}, bool non_blocking = false,
                 bool copy = false, MaybeFormat format = {}) {
  return opferry::to(self, dtype, layout, device, pinned, non_blocking, copy, format);
}
inline Tensor to(const Tensor& self, Device device, bool non_blocking = false, bool copy = false) {
  return opferry::to(self, TensorOptions(device), non_blocking, copy);
}

// These return a handle, not a reference.
inline Tensor fill_(const Tensor& self, double value) { return opferry::fill_(self, value); }
inline Tensor zero_(const Tensor& self) { return opferry::zero_(self); }
inline Tensor copy_(const Tensor& self, const Tensor& source, MaybeFlag non_blocking = {}) {
  return opferry::copy_(self, source, non_blocking.value_or(false));
}

class DeviceGuard : public opferry::DeviceGuard {
 public:
  explicit DeviceGuard(int32_t index) : opferry::DeviceGuard(Device(kCUDA, index)) {}
};

}  // namespace opferry::stable

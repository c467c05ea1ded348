// Writing into a tensor, whatever its strides, dtype and device.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "opferry/detail/host_loops.h"
#include "opferry/detail/pinned.h"
#include "opferry/device_guard.h"
#include "opferry/empty.h"
#include "opferry/metadata.h"
#include "opferry/scalar.h"
#include "opferry/target/elements.h"
#include "opferry/views.h"

namespace opferry {
namespace detail {

inline HostArray host_array(const Tensor& tensor) {
  return {static_cast<char*>(opferry::data(tensor)), target::dtype(tensor),
          target::strides(tensor)};
}

/// A dense tensor's elements in the order of its memory.
inline Tensor in_memory_order(const Tensor& dense) {
  return opferry::as_strided(dense, {opferry::numel(dense)}, {1});
}

/// The addresses of the first byte and of one past the last.
inline std::pair<uintptr_t, uintptr_t> extent(const Tensor& tensor) {
  const auto begin = reinterpret_cast<uintptr_t>(opferry::data(tensor));
  const int64_t elements = span(target::sizes(tensor), target::strides(tensor));
  return {begin, begin + bytes_for(elements, target::dtype(tensor))};
}

inline bool extents_intersect(const Tensor& a, const Tensor& b) {
  const auto [a_begin, a_end] = detail::extent(a);
  const auto [b_begin, b_end] = detail::extent(b);
  return a_begin < b_end && b_begin < a_end;
}

/// The tensor with each expanded dimension back at size 1.
inline Tensor without_repeats(const Tensor& tensor) {
  ViewBuilder view{tensor};
  for (int64_t d = 0; d < view.rank(); ++d) {
    if (view.strides[d] == 0) view.sizes[d] = std::min<int64_t>(view.sizes[d], 1);
  }
  return view.build();
}

inline void require_no_repeats(const Tensor& tensor) {
  const IntArrayRef sizes = target::sizes(tensor);
  const IntArrayRef strides = target::strides(tensor);
  for (size_t d = 0; d < sizes.size(); ++d) {
    OPFERRY_CHECK(strides[d] != 0 || sizes[d] <= 1,
                  "Several elements of the written tensor share one address; clone it first");
  }
}

// In the next three, the tensors have the same sizes, at least one element, and no common memory.

/// Apart from the casts, which take much longer to compile.
inline void copy_alike(const Tensor& to, const Tensor& from) {
  const Device device = target::device(to);
  const DeviceGuard guard(device);
  if (device.is_cuda()) return target::copy(to, from);
  host_copy_of_one_dtype(target::sizes(to), detail::host_array(to), detail::host_array(from));
}

inline void copy_on_one_device(const Tensor& to, const Tensor& from) {
  if (target::dtype(to) == target::dtype(from)) return detail::copy_alike(to, from);
  const Device device = target::device(to);
  const DeviceGuard guard(device);
  if (device.is_cuda()) return target::cast(to, from);
  host_cast(target::sizes(to), detail::host_array(to), detail::host_array(from));
}

/// Only a plain run of bytes crosses; layout and dtype are dealt with on either side.
inline void copy_across_devices(const Tensor& to, const Tensor& from, bool non_blocking) {
  const Device source = target::device(from);
  const Device destination = target::device(to);
  const bool direct = opferry::is_non_overlapping_and_dense(to);
  const Tensor received = direct ? to : opferry::empty_like(to);
  Tensor sent = from;
  if (target::dtype(from) != target::dtype(to) ||
      target::strides(from) != target::strides(received)) {
    sent = opferry::empty_like(received, source);
    detail::copy_on_one_device(sent, from);
  }

  const bool between_gpus = source.is_cuda() && destination.is_cuda();
  const Device gpu = destination.is_cuda() ? destination : source;
  if (between_gpus) target::gpu::wait_for_current_stream(source.index());
  const DeviceGuard guard(gpu);
  target::transfer(detail::in_memory_order(received), detail::in_memory_order(sent));

  // CUDA is done with pageable memory when the call returns, but uses pinned memory later.
  const Tensor& host = destination.is_cuda() ? sent : received;
  if (!non_blocking || between_gpus) {
    target::gpu::wait_for_current_stream(gpu.index());
  } else if (target::is_pinned(host)) {
    detail::keep_for_current_stream(target::allocation(host), gpu.index());
  }
  if (!direct) detail::copy_on_one_device(to, received);
}

/// Room for one element of any dtype.
using Element = std::array<char, sizeof(complex<double>)>;

inline Element encode(const Scalar& value, DataType dtype) {
  Element element{};
  detail::visit_dtype(dtype, [&](auto tag) {
    const auto typed = value.to<typename decltype(tag)::type>();
    std::memcpy(element.data(), &typed, sizeof(typed));
  });
  return element;
}

inline Tensor& fill_with(const Tensor& self, Element element) {
  const Device device = opferry::device(self);
  if (opferry::numel(self) == 0) return detail::as_result(self);
  if (device.is_cuda()) {
    const DeviceGuard guard(device);
    target::fill(opferry::is_non_overlapping_and_dense(self) ? detail::in_memory_order(self)
                                                             : detail::without_repeats(self),
                 element.data());
  } else {
    const Dims repeat(target::sizes(self).size(), 0);
    host_copy_of_one_dtype(target::sizes(self), detail::host_array(self),
                           {element.data(), target::dtype(self), repeat});
  }
  return detail::as_result(self);
}

}  // namespace detail

/// Broadcasts, casts and moves `source` as needed. A copy to or from the host waits for the
/// current stream unless it is `non_blocking`.
inline Tensor& copy_(const Tensor& self, const Tensor& source, bool non_blocking = false) {
  const Device device = opferry::device(self);
  Tensor from = opferry::expand_as(source, self);
  if (opferry::numel(self) == 0) return detail::as_result(self);
  if (opferry::data(self) == opferry::data(from) && target::dtype(self) == target::dtype(from) &&
      target::strides(self) == target::strides(from)) {
    return detail::as_result(self);
  }
  detail::require_no_repeats(self);

  if (device != target::device(from)) {
    detail::copy_across_devices(self, from, non_blocking);
    return detail::as_result(self);
  }
  if (detail::extents_intersect(self, from)) {
    // PyTorch refuses an overlap that it can prove, and one of strided tensors may be none at all.
    const bool in_place_cast = detail::extent(self) == detail::extent(source) &&
                               target::strides(self) == target::strides(source);
    OPFERRY_CHECK(in_place_cast || !opferry::is_non_overlapping_and_dense(self) ||
                      !opferry::is_non_overlapping_and_dense(source),
                  "The source of a copy overlaps its destination; clone it first");
    const Tensor snapshot = opferry::empty_like(source);
    detail::copy_on_one_device(snapshot, source);
    from = opferry::expand_as(snapshot, self);
  }
  detail::copy_on_one_device(self, from);
  return detail::as_result(self);
}

/// Throws if the value is outside the range of the dtype.
inline Tensor& fill_(const Tensor& self, const Scalar& value) {
  if (opferry::numel(detail::require_defined(self)) == 0) return detail::as_result(self);
  return detail::fill_with(self, detail::encode(value, target::dtype(self)));
}

inline Tensor& fill_(const Tensor& self, const Tensor& value) {
  OPFERRY_CHECK(opferry::dim(value) == 0, "fill_() needs a 0-dim value, but got the sizes ",
                opferry::sizes(value));
  const Tensor snapshot = opferry::empty_like(value);  // `value` may be an element of `self`.
  opferry::copy_(detail::without_repeats(self), opferry::copy_(snapshot, value));
  return detail::as_result(self);
}

inline Tensor& zero_(const Tensor& self) { return detail::fill_with(self, {}); }

/// `x[0] = value`: assignment to a temporary writes its elements.
inline Tensor& assign(const Tensor& self, const Scalar& value) {
  return opferry::fill_(self, value);
}
inline Tensor& assign(const Tensor& self, const Tensor& value) {
  return opferry::copy_(self, value);
}

/// Keeps the storage if it is large enough. Otherwise `self` moves to a larger copy of it, and
/// earlier views stay with the old one.
inline Tensor& resize_(const Tensor& self, IntArrayRef sizes,
                       std::optional<MemoryFormat> format = std::nullopt) {
  const Device device = opferry::device(self);
  if (!format && sizes == target::sizes(self)) return detail::as_result(self);
  const DataType dtype = target::dtype(self);
  const detail::Dims strides =
      detail::strides_for(sizes, format.value_or(MemoryFormat::Contiguous));
  const int64_t bytes = detail::bytes_for(detail::span(sizes, strides), dtype);
  const target::Storage old = target::storage(self);
  Tensor base = self;
  if (bytes > 0 && bytes > old.bytes - old.offset) {
    base =
        opferry::empty({old.offset + bytes},
                       TensorOptions(device).dtype(kByte).pinned_memory(target::is_pinned(self)));
    opferry::copy_(opferry::narrow(base, 0, 0, old.bytes),
                   target::view(self, kByte, {old.bytes}, {1}, 0));
  }
  return detail::become(self, target::view(base, dtype, sizes, strides, old.offset));
}

inline Tensor& resize_as_(const Tensor& self, const Tensor& other,
                          std::optional<MemoryFormat> format = std::nullopt) {
  if (format == MemoryFormat::Preserve) format = opferry::suggest_memory_format(other);
  return opferry::resize_(self, opferry::sizes(detail::require_defined(other)), format);
}

/// Makes `self`, and every handle to it, a view of `source`.
inline Tensor& set_(const Tensor& self, const Tensor& source) {
  OPFERRY_CHECK(opferry::device(self) == opferry::device(source) &&
                    opferry::dtype(self) == opferry::dtype(source),
                "set_() needs tensors of one dtype on one device");
  return detail::become(self, opferry::alias(source));
}

}  // namespace opferry

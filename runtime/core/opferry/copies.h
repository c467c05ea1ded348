// Calls that give a tensor's values in another layout, dtype or place, copying only if they must.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>

#include "opferry/device_guard.h"
#include "opferry/empty.h"
#include "opferry/metadata.h"
#include "opferry/scalar.h"
#include "opferry/views.h"
#include "opferry/write.h"

namespace opferry {

/// Always copies. The layout is that of `empty_like`.
inline Tensor clone(const Tensor& self, std::optional<MemoryFormat> format = std::nullopt) {
  Tensor copy = opferry::empty_like(self, {}, format);
  if (opferry::numel(self) != 0) detail::copy_alike(copy, self);
  return copy;
}

inline Tensor contiguous(const Tensor& self, MemoryFormat format = MemoryFormat::Contiguous) {
  if (opferry::is_contiguous(self, format)) return self;
  OPFERRY_CHECK(format != MemoryFormat::Preserve, "contiguous() cannot preserve a memory format");
  return opferry::clone(self, format);
}

inline Tensor reshape(const Tensor& self, IntArrayRef shape) {
  const detail::Dims sizes = detail::infer_shape(shape, opferry::numel(self));
  const bool viewable =
      detail::view_strides(opferry::sizes(self), opferry::strides(self), sizes).has_value();
  return opferry::view(viewable ? self : opferry::contiguous(self), sizes);
}

inline Tensor reshape_as(const Tensor& self, const Tensor& other) {
  return opferry::reshape(self, opferry::sizes(other));
}

inline Tensor flatten(const Tensor& self, int64_t start_dim = 0, int64_t end_dim = -1) {
  const IntArrayRef sizes = opferry::sizes(self);
  start_dim = detail::wrap_dim(start_dim, opferry::dim(self));
  end_dim = detail::wrap_dim(end_dim, opferry::dim(self));
  OPFERRY_CHECK(start_dim <= end_dim, "flatten(): start_dim comes after end_dim");
  if (sizes.empty()) return opferry::view(self, {1});
  if (start_dim == end_dim) return self;
  detail::Dims shape = sizes.vec();
  shape[start_dim] = detail::product(sizes.slice(start_dim, end_dim - start_dim + 1));
  shape.erase(shape.begin() + start_dim + 1, shape.begin() + end_dim + 1);
  return opferry::reshape(self, shape);
}

/// Returns `self` if it is already as asked for, unless `copy` is set.
inline Tensor to(const Tensor& self, TensorOptions options = {}, bool non_blocking = false,
                 bool copy = false, std::optional<MemoryFormat> format = std::nullopt) {
  format = detail::one_format(options, format);
  const Device source = opferry::device(self);
  const Device wanted = options.device_opt().value_or(source);
  const Device destination = wanted.is_cpu() ? kCPU : detail::resolve(wanted);
  const DataType dtype = options.dtype_opt().value_or(target::dtype(self));
  const bool in_format =
      !format || format == MemoryFormat::Preserve || format == opferry::suggest_memory_format(self);
  if (!copy && destination == source && dtype == target::dtype(self) && in_format) return self;

  // Only a download into pinned memory can go on in the background.
  const bool pinned = non_blocking && source.is_cuda() && destination.is_cpu();
  options = TensorOptions(destination).dtype(dtype).pinned_memory(pinned);
  return opferry::copy_(opferry::empty_like(self, options, format), self, non_blocking);
}
inline Tensor to(const Tensor& self, DataType dtype, bool non_blocking = false, bool copy = false,
                 std::optional<MemoryFormat> format = std::nullopt) {
  return opferry::to(self, TensorOptions(dtype), non_blocking, copy, format);
}
inline Tensor to(const Tensor& self, Device device, DataType dtype, bool non_blocking = false,
                 bool copy = false, std::optional<MemoryFormat> format = std::nullopt) {
  return opferry::to(self, TensorOptions(device).dtype(dtype), non_blocking, copy, format);
}
inline Tensor to(const Tensor& self, const Tensor& other, bool non_blocking = false,
                 bool copy = false, std::optional<MemoryFormat> format = std::nullopt) {
  return opferry::to(self, opferry::options(other), non_blocking, copy, format);
}
inline Tensor to(const Tensor& self, std::optional<DataType> dtype, std::optional<Layout>,
                 std::optional<Device> device, std::optional<bool> /*pin_memory*/,
                 bool non_blocking, bool copy, std::optional<MemoryFormat> format) {
  return opferry::to(self, TensorOptions().dtype(dtype).device(device), non_blocking, copy, format);
}

inline Tensor type_as(const Tensor& self, const Tensor& other) { return opferry::to(self, other); }
inline Tensor cpu(const Tensor& self) { return opferry::to(self, kCPU); }

/// A CPU tensor that a GPU can copy to and from in the background.
inline Tensor pin_memory(const Tensor& self) {
  if (opferry::is_pinned(self)) return self;
  const Tensor pinned = opferry::new_empty_strided(self, target::sizes(self), target::strides(self),
                                                   TensorOptions().pinned_memory(true));
  opferry::copy_(detail::without_repeats(pinned), detail::without_repeats(self));
  return pinned;
}

/// The only element. For a GPU tensor this waits for the current stream.
inline Scalar item(const Tensor& self) {
  OPFERRY_CHECK(opferry::numel(self) == 1, "A tensor with ", opferry::numel(self),
                " elements cannot be converted to a Scalar");
  const DataType dtype = target::dtype(self);
  const Tensor host = opferry::to(self, kCPU, dtype);
  return detail::visit_dtype(dtype, [&](auto tag) {
    typename decltype(tag)::type value;
    std::memcpy(static_cast<void*>(&value), opferry::data(host), sizeof(value));
    return Scalar(value);
  });
}

template <typename T>
T item(const Tensor& self) {
  return opferry::item(self).to<T>();
}

/// `self[index]`.
inline Tensor subscript(const Tensor& self, const Scalar& index) {
  OPFERRY_CHECK_INDEX(index.isIntegral(), "A tensor's index must be an integer, but got ", index);
  return opferry::select(self, 0, index.toLong());
}
inline Tensor subscript(const Tensor& self, const Tensor& index) {
  OPFERRY_CHECK_INDEX(opferry::dim(index) == 0, "A tensor in [] must have no dimensions");
  return opferry::subscript(self, opferry::item(index));
}

}  // namespace opferry

// Questions about a tensor. An undefined one answers as PyTorch's does: one dimension of size 0.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "opferry/array_ref.h"
#include "opferry/detail/geometry.h"
#include "opferry/device.h"
#include "opferry/dtype.h"
#include "opferry/error.h"
#include "opferry/options.h"
#include "opferry/target/tensor.h"

namespace opferry {

using TensorList = ArrayRef<Tensor>;

namespace detail {

inline const Tensor& require_defined(const Tensor& tensor) {
  OPFERRY_CHECK(target::defined(tensor), "Expected a tensor, but got an undefined one");
  return tensor;  // NOLINT(bugprone-return-const-ref-from-parameter): used within the statement
}

inline size_t rank_of(MemoryFormat format) { return format == MemoryFormat::ChannelsLast ? 4 : 5; }

}  // namespace detail

inline bool defined(const Tensor& self) { return target::defined(self); }
inline bool is_same(const Tensor& self, const Tensor& other) {
  return target::is_same(self, other);
}

inline IntArrayRef sizes(const Tensor& self) {
  static constexpr int64_t kNone = 0;
  return target::defined(self) ? target::sizes(self) : IntArrayRef(kNone);
}
inline IntArrayRef strides(const Tensor& self) {
  return target::strides(detail::require_defined(self));
}
inline int64_t dim(const Tensor& self) { return static_cast<int64_t>(opferry::sizes(self).size()); }
inline int64_t size(const Tensor& self, int64_t dim) {
  return opferry::sizes(self)[detail::wrap_dim(dim, opferry::dim(self), false)];
}
inline int64_t stride(const Tensor& self, int64_t dim) {
  return opferry::strides(self)[detail::wrap_dim(dim, opferry::dim(self), false)];
}
inline int64_t numel(const Tensor& self) { return detail::product(opferry::sizes(self)); }
inline bool is_same_size(const Tensor& self, const Tensor& other) {
  return opferry::sizes(detail::require_defined(self)) ==
         opferry::sizes(detail::require_defined(other));
}

inline DataType dtype(const Tensor& self) {
  return target::defined(self) ? target::dtype(self) : kUndefined;
}
inline bool is_floating_point(const Tensor& self) {
  return opferry::isFloatingType(opferry::dtype(self));
}
inline bool is_complex(const Tensor& self) { return opferry::isComplexType(opferry::dtype(self)); }
inline bool is_signed(const Tensor& self) {
  return opferry::isSignedType(target::dtype(detail::require_defined(self)));
}
inline int64_t element_size(const Tensor& self) {
  return static_cast<int64_t>(opferry::elementSize(target::dtype(detail::require_defined(self))));
}
inline size_t itemsize(const Tensor& self) { return opferry::element_size(self); }
inline size_t nbytes(const Tensor& self) { return opferry::numel(self) * opferry::itemsize(self); }

inline Device device(const Tensor& self) { return target::device(detail::require_defined(self)); }
inline DeviceIndex get_device(const Tensor& self) { return opferry::device(self).index(); }
/// True of pinned memory too.
inline bool is_cpu(const Tensor& self) {
  return target::defined(self) && target::device(self).is_cpu();
}
inline bool is_cuda(const Tensor& self) {
  return target::defined(self) && target::device(self).is_cuda();
}
inline bool is_pinned(const Tensor& self) {
  return target::is_pinned(detail::require_defined(self));
}

/// Throws for a tensor that has no strides, such as a sparse one.
inline Layout layout(const Tensor& self) {
  if (target::defined(self)) target::strides(self);
  return kStrided;
}

inline TensorOptions options(const Tensor& self) {
  return TensorOptions(opferry::device(self)).dtype(target::dtype(self));
}

inline bool is_contiguous(const Tensor& self, MemoryFormat format = MemoryFormat::Contiguous) {
  const IntArrayRef sizes = opferry::sizes(self);
  if (format == MemoryFormat::Contiguous || format == MemoryFormat::Preserve) {
    return !target::defined(self) || detail::is_row_major(sizes, target::strides(self));
  }
  return sizes.size() == detail::rank_of(format) &&
         detail::is_packed(sizes, target::strides(self), detail::channels_last_order(sizes.size()));
}

inline bool is_non_overlapping_and_dense(const Tensor& self) {
  return !target::defined(self) || detail::is_dense(target::sizes(self), target::strides(self));
}

inline MemoryFormat suggest_memory_format(const Tensor& self, bool exact_match = false) {
  const IntArrayRef sizes = opferry::sizes(self);
  const IntArrayRef strides = opferry::strides(self);
  if (!detail::resembles_channels_last(sizes, strides) ||
      (exact_match &&
       strides != detail::packed_strides(sizes, detail::channels_last_order(sizes.size())))) {
    return MemoryFormat::Contiguous;
  }
  return sizes.size() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
}

/// In elements.
inline int64_t storage_offset(const Tensor& self) {
  return target::defined(self) ? target::storage(self).offset / opferry::element_size(self) : 0;
}

inline bool is_alias_of(const Tensor& self, const Tensor& other) {
  const char* data = target::storage(detail::require_defined(self)).data;
  return target::is_same(self, other) ||
         (data != nullptr && data == target::storage(detail::require_defined(other)).data);
}

namespace detail {
template <typename T, typename = void>
inline constexpr bool kIsKnownElement = std::is_void_v<T>;
template <typename T>
inline constexpr bool
    kIsKnownElement<T, std::void_t<decltype(CppTypeToScalarType<std::remove_const_t<T>>::value)>> =
        true;
}  // namespace detail

/// Where a project says what `data<T>` gives for an element type of its own, by specialising
/// `data_ptr`. In there, `*this` passes for the tensor.
struct OwnElements {
  template <typename T>
  T* data_ptr() const = delete;
  operator const Tensor&() const { return tensor; }

  const Tensor& tensor;
};

/// The first element, or null if there is none. Throws unless T is void or the tensor's dtype.
template <typename T = void, std::enable_if_t<detail::kIsKnownElement<T>, int> = 0>
T* data(const Tensor& self) {
  detail::require_defined(self);
  if constexpr (!std::is_void_v<T>) {
    const DataType actual = target::dtype(self);
    constexpr DataType kExpected = CppTypeToScalarType<std::remove_const_t<T>>::value;
    OPFERRY_CHECK(actual == kExpected, "expected scalar type ", opferry::toString(kExpected),
                  " but found ", opferry::toString(actual));
  }
  if (detail::has_no_elements(target::sizes(self))) return nullptr;
  const target::Storage storage = target::storage(self);
  OPFERRY_CHECK(storage.data != nullptr, "The tensor has elements but no memory");
  return reinterpret_cast<T*>(storage.data + storage.offset);
}

template <typename T, std::enable_if_t<!detail::kIsKnownElement<T>, int> = 0>
T* data(const Tensor& self) {
  return OwnElements{self}.data_ptr<T>();
}

template <typename T = void>
const T* const_data(const Tensor& self) {
  return opferry::data<T>(self);
}

}  // namespace opferry

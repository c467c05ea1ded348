// What lies behind a tensor's handle: its block of memory, and borrowed handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "opferry/copies.h"
#include "opferry/metadata.h"
#include "opferry/views.h"

namespace opferry {

/// The memory that a tensor shares with its views. Keeps it alive.
class Storage {
 public:
  /// What `data_ptr()` gives.
  struct Address {
    void* value;

    void* get() const { return value; }
  };

  explicit Storage(const Tensor& tensor)
      : bytes_(target::view(tensor, kByte, {target::storage(tensor).bytes}, {1}, 0)) {}

  const void* data() const { return mutable_data(); }
  void* mutable_data() const { return opferry::data(bytes_); }
  Address data_ptr() const { return {mutable_data()}; }
  size_t nbytes() const { return opferry::nbytes(bytes_); }
  Device device() const { return opferry::device(bytes_); }
  DeviceType device_type() const { return device().type(); }
  bool is_alias_of(const Storage& other) const {
    return target::allocation(bytes_) == target::allocation(other.bytes_);
  }

  const Tensor& bytes() const { return bytes_; }

 private:
  Tensor bytes_;
};

inline Storage storage(const Tensor& self) {
  OPFERRY_CHECK_NOT_IMPLEMENTED(opferry::defined(self), "An undefined tensor has no storage");
  return Storage(self);
}

/// Makes `self` a view of `source`, which must be large enough. No strides means contiguous.
inline Tensor& set_(const Tensor& self, const Storage& source, int64_t offset, IntArrayRef sizes,
                    IntArrayRef strides = {}) {
  OPFERRY_CHECK(opferry::device(self) == source.device(), "set_() needs a storage on ",
                opferry::device(self), ", but got one on ", source.device());
  const Tensor typed = target::view(source.bytes(), target::dtype(self), {0}, {1}, 0);
  const detail::Dims steps = strides.empty() ? detail::contiguous_strides(sizes) : strides.vec();
  return detail::become(self, opferry::as_strided(typed, sizes, steps, offset));
}

/// Makes `self`, and every handle to it, a view of `source`, of whatever dtype and device.
inline void set_data(const Tensor& self, const Tensor& source) {
  detail::become(detail::require_defined(self), opferry::alias(source));
}

/// Holds a value, or refers to one that must outlive it.
template <typename T>
class MaybeOwned {
 public:
  static MaybeOwned borrowed(const T& value) { return MaybeOwned(std::nullopt, &value); }
  static MaybeOwned owned(T value) { return MaybeOwned(std::move(value), nullptr); }

  MaybeOwned() = default;

  const T& operator*() const { return owned_ ? *owned_ : *borrowed_; }
  const T* operator->() const { return &**this; }

 private:
  MaybeOwned(std::optional<T> owned, const T* borrowed)
      : owned_(std::move(owned)), borrowed_(borrowed) {}

  std::optional<T> owned_;
  const T* borrowed_ = nullptr;
};

inline MaybeOwned<Tensor> expect_contiguous(const Tensor& self,
                                            MemoryFormat format = MemoryFormat::Contiguous) {
  return MaybeOwned<Tensor>::owned(opferry::contiguous(self, format));
}

/// An absent tensor becomes an undefined one.
inline MaybeOwned<Tensor> borrow_from_optional_tensor(const std::optional<Tensor>& tensor) {
  return MaybeOwned<Tensor>::owned(tensor.value_or(Tensor()));
}

}  // namespace opferry

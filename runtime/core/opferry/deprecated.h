// Calls that PyTorch has deprecated and older extensions still use.
#pragma once

#include <ostream>
#include <string>

#include "opferry/metadata.h"
#include "opferry/options.h"
#include "opferry/views.h"

namespace opferry {

/// What `tensor.type()` gives: a dtype and a kind of device, with no index.
class TypeProperties {
 public:
  TypeProperties(DeviceType device_type, DataType dtype)
      : device_type_(device_type), dtype_(dtype) {}

  DataType scalarType() const { return dtype_; }
  DeviceType device_type() const { return device_type_; }
  bool is_cuda() const { return device_type_ == kCUDA; }
  size_t elementSizeInBytes() const { return opferry::elementSize(dtype_); }
  TypeProperties toScalarType(DataType dtype) const { return {device_type_, dtype}; }
  TypeProperties cpu() const { return {kCPU, dtype_}; }
  TypeProperties cuda() const { return {kCUDA, dtype_}; }
  std::string toString() const {
    return DeviceTypeName(device_type_) + opferry::toString(dtype_) + "Type";
  }

  TensorOptions options(DeviceIndex index = -1) const {
    return TensorOptions(device_type_, index).dtype(dtype_);
  }
  operator TensorOptions() const { return options(); }
  /// For the dispatch macros.
  explicit operator DataType() const { return dtype_; }

  bool operator==(const TypeProperties& other) const {
    return device_type_ == other.device_type_ && dtype_ == other.dtype_;
  }
  bool operator!=(const TypeProperties& other) const { return !(*this == other); }
  friend std::ostream& operator<<(std::ostream& out, const TypeProperties& type) {
    return out << type.toString();
  }

 private:
  DeviceType device_type_;
  DataType dtype_;
};

inline TypeProperties type(const Tensor& self) {
  return {opferry::is_cuda(self) ? kCUDA : kCPU, opferry::dtype(self)};
}

inline TypeProperties CPU(DataType dtype) { return {kCPU, dtype}; }
inline TypeProperties CUDA(DataType dtype) { return {kCUDA, dtype}; }

/// Such as "CPUFloatType".
inline std::string toString(const Tensor& self) {
  return opferry::defined(self) ? opferry::type(self).toString() : "UndefinedType";
}

/// `tensor.data<T>()` is a pointer, and `tensor.data()` a detached tensor.
template <typename T>
T* deprecated_data(const Tensor& self) {
  return opferry::data<T>(self);
}
inline Tensor deprecated_data(const Tensor& self) { return opferry::detach(self); }

/// Under PyTorch's own names, for a macro that chooses among them: `#define DATA_PTR data_ptr`.
namespace by_name {

template <typename T>
T* data(const Tensor& self) {
  return opferry::data<T>(self);
}
inline Tensor data(const Tensor& self) { return opferry::detach(self); }

template <typename T = void>
T* data_ptr(const Tensor& self) {
  return opferry::data<T>(self);
}

template <typename T = void>
T* mutable_data_ptr(const Tensor& self) {
  return opferry::data<T>(self);
}

template <typename T = void>
const T* const_data_ptr(const Tensor& self) {
  return opferry::data<T>(self);
}

}  // namespace by_name

}  // namespace opferry

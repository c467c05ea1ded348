// TVM FFI as a port is parsed: its tensor is one of PyTorch's too, and the runtime's dtype is
// PyTorch's, so that calls which a merge has brought in resolve.
#pragma once

#include <ATen/ATen.h>
#include <ATen/dlpack.h>

#include <optional>
#include <vector>

#define OPFERRY_STAND_IN

namespace opferry {
using DataType = c10::ScalarType;
}  // namespace opferry

namespace tvm::ffi {

class Object {};
class TensorObj : public Object, public DLTensor {};

class Any {
 public:
  Any();
  template <class T>
  Any(const T&);
};
template <class>
class Array;

class Tensor : public at::Tensor {
  using Base = at::Tensor;

 public:
  Tensor();
  Tensor(const Base&);

  // Only TVM FFI has these, or they mean the same in both.
  bool defined() const;
  bool same_as(const Tensor&) const;
  int32_t ndim() const;
  at::IntArrayRef shape() const;
  uint64_t byte_offset() const;
  bool IsContiguous() const;
  const DLTensor* GetDLTensorPtr() const;

#ifndef OPFERRY_READ_AS_PYTORCH
  // Both have these, with other meanings. rules/ported.yaml warns of them.
  bool operator==(const Tensor&) const;
  bool operator!=(const Tensor&) const;
  bool operator<(const Tensor&) const;
#endif
};

struct TensorAllocator : std::allocator<Tensor> {
  template <class>
  struct rebind {
    using other = TensorAllocator;
  };
};

}  // namespace tvm::ffi

// A vector of them passes for one of PyTorch's as well.
template <>
struct std::vector<tvm::ffi::Tensor> : std::vector<tvm::ffi::Tensor, tvm::ffi::TensorAllocator> {
  using vector<tvm::ffi::Tensor, tvm::ffi::TensorAllocator>::vector;
  template <std::same_as<std::vector<at::Tensor>> Other>
  vector(const Other&);
  operator std::vector<at::Tensor>() const;
  operator at::TensorList() const;
};

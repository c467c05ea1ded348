// An argument that is a tensor or a number, and the dtype and device that several agree on.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <type_traits>

#include "opferry/tensor.h"

namespace opferry {
namespace detail {

/// No function may take only these: a user's `pow(a, b)` on two Half values would find it by
/// argument-dependent lookup.
class Operand {
 public:
  template <typename T, std::enable_if_t<std::is_convertible_v<const T&, Tensor>, int> = 0>
  Operand(const T& tensor) : tensor_(detail::require_defined(tensor)) {}
  template <typename T, std::enable_if_t<std::is_convertible_v<const T&, Scalar>, int> = 0>
  Operand(const T& number) : number_(number) {}

  bool is_number() const { return !target::defined(tensor_); }
  const Tensor& tensor() const { return tensor_; }
  const Scalar& number() const { return number_; }

  bool has_dimensions() const { return !is_number() && opferry::dim(tensor_) > 0; }

  /// A number counts as having the default dtype of its kind.
  DataType dtype() const {
    if (!is_number()) return target::dtype(tensor_);
    if (number_.isComplex()) return kComplexFloat;
    return number_.isFloatingPoint() ? kFloat : number_.type();
  }

  /// A value that is out of the range of `dtype` wraps or overflows, as in a cast.
  Tensor cast(DataType dtype, Device device) const {
    const Tensor value = is_number() ? opferry::full({}, number_, number_.type()) : tensor_;
    Tensor converted = opferry::to(value, dtype);
    if (opferry::device(converted) == device) return converted;
    // Filling passes the value to a kernel, where a copy would wait for the stream.
    return opferry::full({}, opferry::item(converted), TensorOptions(device).dtype(dtype));
  }

  /// Like `cast`, but throws for a number that is out of range.
  Tensor exactly(DataType dtype, Device device) const {
    if (!is_number()) return cast(dtype, device);
    return opferry::full({}, number_, TensorOptions(device).dtype(dtype));
  }

  /// As PyTorch's `scalar_tensor`, which lets only half and bfloat16 overflow to infinity.
  Tensor as_tensor(DataType dtype, Device device) const {
    return opferry::isReducedFloatingType(dtype) ? cast(dtype, device) : exactly(dtype, device);
  }

 private:
  Tensor tensor_;
  Scalar number_;
};

/// Bool, integer, floating and complex, in that order.
inline int kind_of(DataType dtype) {
  if (opferry::isComplexType(dtype)) return 3;
  if (opferry::isFloatingType(dtype)) return 2;
  return dtype == kBool ? 0 : 1;
}

/// Tensors with dimensions decide. 0-d tensors, and after them numbers, only raise the kind.
inline DataType common_dtype(ArrayRef<Operand> operands) {
  std::array<std::optional<DataType>, 3> by_rank;
  for (const Operand& operand : operands) {
    auto& slot = by_rank[operand.has_dimensions() ? 2 : operand.is_number() ? 0 : 1];
    slot = opferry::promoteTypes(slot.value_or(operand.dtype()), operand.dtype());
  }
  DataType result = kBool;
  for (const std::optional<DataType>& dtype : by_rank) {
    if (!dtype) continue;
    if (opferry::isComplexType(result) && opferry::isFloatingType(*dtype)) {
      result = *dtype == kDouble ? kComplexDouble : kComplexFloat;
    } else if (detail::kind_of(*dtype) >= detail::kind_of(result)) {
      result = *dtype;
    }
  }
  return result;
}

/// The result of dividing integers, or of taking their root, is float.
inline DataType floating(DataType dtype) { return detail::kind_of(dtype) < 2 ? kFloat : dtype; }

/// Only a 0-d CPU tensor may join those of a GPU.
inline Device common_device(ArrayRef<Operand> operands) {
  std::optional<Device> common;
  for (const Operand& operand : operands) {
    if (!operand.has_dimensions() && !opferry::is_cuda(operand.tensor())) continue;
    const Device device = opferry::device(operand.tensor());
    OPFERRY_CHECK(device == common.value_or(device),
                  "Expected all tensors to be on the same device, but found ", *common, " and ",
                  device);
    common = device;
  }
  return common.value_or(kCPU);
}

template <typename Exception = Error>
Dims broadcast_sizes(IntArrayRef a, IntArrayRef b) {
  Dims sizes = (a.size() >= b.size() ? a : b).vec();
  for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
    const int64_t left = a[a.size() - back];
    const int64_t right = b[b.size() - back];
    if (left != right && left != 1 && right != 1) {
      throw Exception(opferry::str("The sizes ", a, " and ", b, " cannot be broadcast together"));
    }
    sizes[sizes.size() - back] = left == 1 ? right : left;
  }
  return sizes;
}

inline void require_same_device(const Tensor& a, const Tensor& b) {
  OPFERRY_CHECK(opferry::device(a) == opferry::device(b),
                "Expected all tensors to be on the same device, but found ", opferry::device(a),
                " and ", opferry::device(b));
}

inline void require_same_dtype(const Tensor& a, const Tensor& b, const char* operation) {
  OPFERRY_CHECK(opferry::dtype(a) == opferry::dtype(b), operation,
                "() expects tensors of one dtype, but got ", opferry::toString(opferry::dtype(a)),
                " and ", opferry::toString(opferry::dtype(b)));
}

/// As PyTorch does, this answers no unless both tensors are dense.
inline bool provably_overlap(const Tensor& a, const Tensor& b) {
  return opferry::is_non_overlapping_and_dense(a) && opferry::is_non_overlapping_and_dense(b) &&
         detail::extents_intersect(a, b);
}

inline void require_no_overlap(const Tensor& written, const Tensor& read) {
  OPFERRY_CHECK(!detail::provably_overlap(written, read),
                "An input overlaps the tensor that is written; clone it first");
}

/// An in-place operation may read the very elements that it writes.
inline void require_no_partial_overlap(const Tensor& written, const Tensor& read) {
  const bool same_elements = detail::extent(written) == detail::extent(read) &&
                             opferry::strides(written) == opferry::strides(read);
  if (!same_elements) detail::require_no_overlap(written, read);
}

inline void require_dtype(bool supported, DataType dtype, const char* operation) {
  OPFERRY_CHECK_NOT_IMPLEMENTED(supported, operation, "() is not implemented for ",
                                opferry::toString(dtype));
}

}  // namespace detail

template <typename A, typename B>
DataType result_type(const A& a, const B& b) {
  return detail::common_dtype({a, b});
}

}  // namespace opferry

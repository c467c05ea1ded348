// Checking the operands of sparse attention and of the indexer, and packing them for the kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "opferry/kernel_ops/call.h"

namespace opferry::detail {

/// The addresses that it gives last as long as it does.
class SparseOperands {
 public:
  SparseOperands(const char* operation, Tensor first)
      : operation_(operation), first_(std::move(first)) {}

  /// The elements of `tensor`, which is copied unless it is contiguous and aligned.
  template <typename T = void>
  const T* take(const char* name, const Tensor& tensor, DataType dtype, const Dims& sizes) {
    OPFERRY_CHECK_VALUE(
        opferry::dtype(tensor) == dtype && opferry::sizes(tensor) == IntArrayRef(sizes), operation_,
        ": expected ", name, " as ", IntArrayRef(sizes), " of ", opferry::toString(dtype),
        ", but got ", opferry::sizes(tensor), " of ", opferry::toString(opferry::dtype(tensor)));
    Tensor& packed = packed_.emplace_back(detail::packed_beside(first_, tensor));
    if (reinterpret_cast<uintptr_t>(opferry::data(packed)) % 16 != 0)
      packed = opferry::clone(packed);
    return static_cast<const T*>(opferry::data(packed));
  }

  /// The same for what all heads share, which may have an axis of length 1 before its last.
  template <typename T = void>
  const T* take_shared(const char* name, const Tensor& tensor, DataType dtype, Dims sizes) {
    if (opferry::sizes(tensor).size() > sizes.size()) sizes.insert(sizes.end() - 1, 1);
    return take<T>(name, tensor, dtype, sizes);
  }

  /// The same for a vector, or null.
  template <typename T>
  const T* take_optional(const char* name, const std::optional<Tensor>& vector, DataType dtype,
                         int64_t length) {
    return vector && opferry::defined(*vector) ? take<T>(name, *vector, dtype, {length}) : nullptr;
  }

 private:
  const char* operation_;
  Tensor first_;
  std::vector<Tensor> packed_;
};

}  // namespace opferry::detail

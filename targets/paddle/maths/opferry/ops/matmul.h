// Matrix products. Their operands must have one dtype: none is promoted.
#pragma once

#include <algorithm>
#include <cstdint>

#include "opferry/ops/arithmetic.h"
#include "opferry/ops/kernel.h"

namespace opferry {
namespace detail {

inline void require_ranks(const Tensor& a, int64_t a_rank, const Tensor& b, int64_t b_rank,
                          const char* operation) {
  OPFERRY_CHECK(opferry::dim(a) == a_rank && opferry::dim(b) == b_rank, operation, "() expects ",
                a_rank, " and ", b_rank, " dimensions, but got the sizes ", opferry::sizes(a),
                " and ", opferry::sizes(b));
}

inline void require_batches(const Tensor& a, const Tensor& b, const char* operation) {
  detail::require_ranks(a, 3, b, 3, operation);
  OPFERRY_CHECK(opferry::size(a, 0) == opferry::size(b, 0), operation,
                "() expects batches of one size, but got ", opferry::sizes(a), " and ",
                opferry::sizes(b));
}

/// A transposed operand is passed as it lies in memory, with a flag.
inline Tensor multiply_matrices(const Tensor& a, const Tensor& b, DataType dtype) {
  const auto is_transposed = [](const Tensor& x) { return !opferry::is_contiguous(x); };
  const auto stored = [&](const Tensor& x) {
    return detail::kernel_input(is_transposed(x) ? opferry::transpose(x, -2, -1) : x, dtype);
  };
  return kernel::matmul(stored(a), stored(b), is_transposed(a), is_transposed(b));
}

/// The product of two batches of matrices, not yet rounded to their dtype.
inline Tensor wide_product(const Tensor& a, const Tensor& b) {
  detail::require_same_dtype(a, b, "matmul");
  detail::require_same_device(a, b);
  OPFERRY_CHECK(opferry::size(a, -1) == opferry::size(b, -2), "The shapes ", opferry::sizes(a),
                " and ", opferry::sizes(b), " cannot be multiplied");
  const auto batch = [](const Tensor& x) {
    return opferry::sizes(x).slice(0, opferry::dim(x) - 2);
  };
  Dims sizes = detail::broadcast_sizes(batch(a), batch(b));
  sizes.insert(sizes.end(), {opferry::size(a, -2), opferry::size(b, -1)});

  const DataType dtype = opferry::dtype(a);
  // A GPU multiplies half and bfloat16 on its tensor cores, and accumulates in float by itself.
  const bool is_native = opferry::is_cuda(a) && opferry::isFloatingType(dtype);
  const DataType wide = is_native ? dtype : detail::kernel_dtype(dtype);
  if (opferry::numel(a) == 0 || opferry::numel(b) == 0) {
    return opferry::zeros(sizes, opferry::options(a).dtype(wide));
  }
  detail::require_dtype(dtype != kBool, dtype, "matmul");
  // Paddle overruns a buffer when it broadcasts batches of integers, so it gets one batch
  // dimension.
  const auto stacked = [&](const Tensor& x) {
    Dims whole = sizes;
    std::copy_n(opferry::sizes(x).rbegin(), 2, whole.rbegin());
    return opferry::dim(x) == 2 ? x : opferry::flatten(opferry::expand(x, whole), 0, -3);
  };
  const DeviceGuard guard(opferry::device(a));
  return opferry::view(detail::multiply_matrices(stacked(a), stacked(b), wide), sizes);
}

/// A `beta` of 0 ignores `self`, even where that is NaN.
inline Tensor add_product(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta,
                          const Scalar& alpha) {
  detail::require_same_dtype(self, a, "addmm");
  detail::require_same_device(self, a);
  const DataType wide = detail::kernel_dtype(opferry::dtype(self));
  const auto scaled = [&](const Tensor& x, const Scalar& factor) {
    Tensor term = opferry::to(x, wide);
    return factor.toDouble() == 1 ? term : opferry::mul(term, detail::constant(factor, term));
  };
  Tensor result = scaled(detail::wide_product(a, b), alpha);
  const Tensor addend = opferry::expand_as(self, result);
  if (beta.toDouble() != 0) result = opferry::add(result, scaled(addend, beta));
  return opferry::contiguous(opferry::to(result, opferry::dtype(self)));
}

}  // namespace detail

inline Tensor matmul(const Tensor& self, const Tensor& other) {
  OPFERRY_CHECK(opferry::dim(self) > 0 && opferry::dim(other) > 0,
                "matmul() does not take 0-d tensors");
  const bool row = opferry::dim(self) == 1;
  const bool column = opferry::dim(other) == 1;
  Tensor result = detail::wide_product(row ? opferry::unsqueeze(self, 0) : self,
                                       column ? opferry::unsqueeze(other, 1) : other);
  if (row) result = opferry::squeeze(result, -2);
  if (column) result = opferry::squeeze(result, -1);
  return opferry::to(result, opferry::dtype(self));
}

inline Tensor mm(const Tensor& self, const Tensor& other) {
  detail::require_ranks(self, 2, other, 2, "mm");
  return opferry::matmul(self, other);
}
inline Tensor bmm(const Tensor& self, const Tensor& other) {
  detail::require_batches(self, other, "bmm");
  return opferry::matmul(self, other);
}
inline Tensor mv(const Tensor& self, const Tensor& vector) {
  detail::require_ranks(self, 2, vector, 1, "mv");
  return opferry::matmul(self, vector);
}
inline Tensor dot(const Tensor& self, const Tensor& other) {
  detail::require_ranks(self, 1, other, 1, "dot");
  return opferry::matmul(self, other);
}

/// Unlike the others, promotes its operands.
inline Tensor outer(const Tensor& self, const Tensor& other) {
  detail::require_ranks(self, 1, other, 1, "outer");
  return opferry::mul(opferry::unsqueeze(self, 1), other);
}

inline Tensor addmm(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                    const Scalar& alpha = 1) {
  detail::require_ranks(a, 2, b, 2, "addmm");
  return detail::add_product(self, a, b, beta, alpha);
}
inline Tensor baddbmm(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                      const Scalar& alpha = 1) {
  detail::require_batches(a, b, "baddbmm");
  return detail::add_product(self, a, b, beta, alpha);
}

OPFERRY_DETAIL_OUT(matmul, kSameDtype)
OPFERRY_DETAIL_OUT(mm, kSameDtype)
OPFERRY_DETAIL_OUT(bmm, kSameDtype)
OPFERRY_DETAIL_OUT(mv, kSameDtype)
OPFERRY_DETAIL_OUT(dot, kSameDtype)
OPFERRY_DETAIL_OUT(outer, kCastable)
OPFERRY_DETAIL_FORMS(addmm, kSameDtype)
OPFERRY_DETAIL_FORMS(baddbmm, kSameDtype)

}  // namespace opferry

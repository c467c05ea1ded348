// The rarer products of vectors and matrices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "opferry/ops/joining.h"
#include "opferry/ops/matmul.h"

namespace opferry {

inline Tensor addmv(const Tensor& self, const Tensor& matrix, const Tensor& vector,
                    const Scalar& beta = 1, const Scalar& alpha = 1) {
  detail::require_ranks(matrix, 2, vector, 1, "addmv");
  const Tensor column = opferry::addmm(opferry::unsqueeze(self, -1), matrix,
                                       opferry::unsqueeze(vector, 1), beta, alpha);
  return opferry::squeeze(column, 1);
}

/// Promotes its operands, as `outer` does.
inline Tensor addr(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                   const Scalar& alpha = 1) {
  detail::require_ranks(a, 1, b, 1, "addr");
  const Tensor addend = opferry::expand(self, {opferry::numel(a), opferry::numel(b)});
  const DataType dtype = detail::common_dtype({addend, a, b});
  OPFERRY_CHECK(detail::kind_of(dtype) >= 2 || (beta.isIntegral(true) && alpha.isIntegral(true)),
                "For integer tensors, beta and alpha must not be floating-point numbers");
  const auto compute = [&](const Tensor& x, const Tensor& column, const Tensor& row) {
    const Tensor product = opferry::mul(opferry::mul(column, detail::constant(alpha, x)), row);
    return beta.toDouble() == 0 ? product
                                : opferry::add(product, opferry::mul(x, detail::constant(beta, x)));
  };
  detail::common_device({addend, a, b});
  return detail::elementwise(dtype, compute, opferry::to(addend, dtype),
                             opferry::to(opferry::unsqueeze(a, 1), dtype), opferry::to(b, dtype));
}

/// Adds the sum of the batch's products, which is one product of the matrices laid side by side.
inline Tensor addbmm(const Tensor& self, const Tensor& a, const Tensor& b, const Scalar& beta = 1,
                     const Scalar& alpha = 1) {
  detail::require_batches(a, b, "addbmm");
  return opferry::addmm(self, opferry::flatten(opferry::transpose(a, 0, 1), 1),
                        opferry::flatten(b, 0, 1), beta, alpha);
}

OPFERRY_DETAIL_FORMS(addmv, kSameDtype)
OPFERRY_DETAIL_FORMS(addr, kCastable)
OPFERRY_DETAIL_FORMS(addbmm, kSameDtype)

inline Tensor linear(const Tensor& input, const Tensor& weight,
                     const std::optional<Tensor>& bias = {}) {
  const Tensor transposed = opferry::t(weight);
  if (!bias || !opferry::defined(*bias)) return opferry::matmul(input, transposed);
  // Where PyTorch fuses the addition, the result is rounded once.
  const bool as_rows = opferry::dim(input) > 2 && opferry::is_contiguous(input) &&
                       opferry::dim(weight) == 2 && opferry::dim(*bias) == 1 &&
                       opferry::dtype(*bias) == opferry::dtype(input);
  if (opferry::dim(input) != 2 && !as_rows)
    return opferry::add_(opferry::matmul(input, transposed), *bias);
  const Tensor rows = opferry::addmm(*bias, opferry::flatten(input, 0, -2), transposed);
  detail::Dims sizes = opferry::sizes(input).vec();
  sizes.back() = opferry::size(rows, 1);
  return opferry::view(rows, sizes);
}

inline Tensor linalg_cross(const Tensor& self, const Tensor& other, int64_t dim = -1) {
  OPFERRY_CHECK(opferry::dim(self) == opferry::dim(other) && opferry::size(self, dim) == 3 &&
                    opferry::size(other, dim) == 3,
                "A cross product needs tensors of one rank with size 3 in dimension ", dim,
                ", but got ", opferry::sizes(self), " and ", opferry::sizes(other));
  detail::require_same_dtype(self, other, "cross");
  detail::require_dtype(opferry::dtype(self) != kBool, kBool, "cross");
  const auto term = [&](int64_t first, int64_t second) {
    return opferry::mul(opferry::roll(self, first, dim), opferry::roll(other, second, dim));
  };
  return opferry::contiguous(opferry::sub(term(-1, 1), term(1, -1)));
}

/// With no `dim`, takes the first dimension of size 3.
inline Tensor cross(const Tensor& self, const Tensor& other,
                    std::optional<int64_t> dim = std::nullopt) {
  const IntArrayRef sizes = opferry::sizes(self);
  const int64_t first = std::find(sizes.begin(), sizes.end(), 3) - sizes.begin();
  OPFERRY_CHECK(dim || first < opferry::dim(self), "cross() finds no size of 3 in ", sizes);
  return opferry::linalg_cross(self, other, dim.value_or(first));
}
OPFERRY_DETAIL_OUT(cross, kApart)

}  // namespace opferry

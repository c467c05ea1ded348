// New tensors made of the elements of others: joined, repeated, reversed or masked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "opferry/ops/comparison.h"
#include "opferry/ops/gather.h"
#include "opferry/ops/kernel.h"

namespace opferry {
namespace detail {

inline Tensor triangle(const Tensor& self, int64_t diagonal, bool lower) {
  OPFERRY_CHECK(opferry::dim(self) >= 2, "A triangle needs a tensor of at least 2 dimensions");
  const TensorOptions options = opferry::options(self).dtype(kLong);
  const Tensor rows = opferry::unsqueeze(opferry::arange(opferry::size(self, -2), options), 1);
  const Tensor distance = opferry::sub(opferry::arange(opferry::size(self, -1), options), rows);
  const Tensor outside = lower ? opferry::gt(distance, diagonal) : opferry::lt(distance, diagonal);
  return opferry::masked_fill(self, outside, 0);
}

inline Tensor& deliver_joined(const Tensor& out, const Tensor& joined, TensorList parts) {
  OPFERRY_CHECK_TYPE(opferry::canCast(opferry::dtype(joined), opferry::dtype(out)),
                     "Tensors of dtype ", opferry::toString(opferry::dtype(joined)),
                     " cannot be joined into one of ", opferry::toString(opferry::dtype(out)));
  return detail::deliver(out, Out::kApart, opferry::to(joined, opferry::dtype(out)), parts);
}

}  // namespace detail

/// Promotes the dtypes. A tensor of sizes {0} goes with any others.
inline Tensor cat(TensorList tensors, int64_t dim = 0) {
  OPFERRY_CHECK_VALUE(!tensors.empty(), "cat() needs at least one tensor");
  DataType dtype = opferry::dtype(tensors[0]);
  MemoryFormat format = opferry::suggest_memory_format(tensors[0]);
  std::vector<Tensor> parts;
  for (const Tensor& tensor : tensors) {
    detail::require_dimensions(tensor, "cat");
    detail::require_same_device(tensors[0], tensor);
    dtype = opferry::promoteTypes(dtype, opferry::dtype(tensor));
    if (opferry::suggest_memory_format(tensor) != format) format = MemoryFormat::Contiguous;
    if (opferry::dim(tensor) > 1 || opferry::numel(tensor) > 0) parts.push_back(tensor);
  }
  const TensorOptions options = opferry::options(tensors[0]).dtype(dtype);
  if (parts.empty()) return opferry::empty({0}, options);

  dim = detail::wrap_dim(dim, opferry::dim(parts[0]));
  detail::Dims sizes = opferry::sizes(parts[0]).vec();
  detail::Dims lengths;
  for (const Tensor& part : parts) {
    if (opferry::dim(part) > dim) sizes[dim] = opferry::size(part, dim);
    OPFERRY_CHECK(opferry::sizes(part) == sizes, "cat() cannot join the sizes ",
                  opferry::sizes(parts[0]), " and ", opferry::sizes(part), " along dimension ",
                  dim);
    lengths.push_back(sizes[dim]);
  }
  sizes[dim] = std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
  Tensor result = opferry::empty(sizes, options, format);
  const std::vector<Tensor> places = opferry::split_with_sizes(result, lengths, dim);
  for (size_t i = 0; i < parts.size(); ++i) opferry::copy_(places[i], parts[i]);
  return result;
}

inline Tensor stack(TensorList tensors, int64_t dim = 0) {
  OPFERRY_CHECK(!tensors.empty(), "stack() needs at least one tensor");
  std::vector<Tensor> parts;
  for (const Tensor& tensor : tensors) {
    OPFERRY_CHECK(opferry::is_same_size(tensor, tensors[0]), "stack() cannot join the sizes ",
                  opferry::sizes(tensors[0]), " and ", opferry::sizes(tensor));
    parts.push_back(opferry::unsqueeze(tensor, dim));
  }
  return opferry::cat(parts, dim);
}

inline Tensor& cat_out(const Tensor& out, TensorList tensors, int64_t dim = 0) {
  return detail::deliver_joined(out, opferry::cat(tensors, dim), tensors);
}
inline Tensor& stack_out(const Tensor& out, TensorList tensors, int64_t dim = 0) {
  return detail::deliver_joined(out, opferry::stack(tensors, dim), tensors);
}

inline Tensor repeat(const Tensor& self, IntArrayRef repeats) {
  const int64_t added = static_cast<int64_t>(repeats.size()) - opferry::dim(self);
  OPFERRY_CHECK(added >= 0, "repeat() got ", repeats, " for the sizes ", opferry::sizes(self));
  Tensor source = self;
  for (int64_t i = 0; i < added; ++i) source = opferry::unsqueeze(source, 0);
  for (int64_t dim = 0; dim < static_cast<int64_t>(repeats.size()); ++dim) {
    OPFERRY_CHECK(repeats[dim] >= 0, "repeat() got a negative count in ", repeats);
    if (repeats[dim] == 1) continue;
    detail::Dims copies = opferry::sizes(source).vec();
    detail::Dims merged = copies;
    copies.insert(copies.begin() + dim, repeats[dim]);
    merged[dim] *= repeats[dim];
    source = opferry::reshape(opferry::expand(opferry::unsqueeze(source, dim), copies), merged);
  }
  const bool is_new = !opferry::is_alias_of(source, self) && opferry::is_contiguous(source);
  return is_new ? source : opferry::clone(source, MemoryFormat::Contiguous);
}

inline Tensor flip(const Tensor& self, IntArrayRef dims) {
  const TensorOptions options = opferry::options(self).dtype(kLong);
  std::vector<bool> listed(opferry::dim(self) + 1);
  Tensor result = self;
  for (const int64_t given : dims) {
    const int64_t dim = detail::wrap_dim(given, opferry::dim(self));
    OPFERRY_CHECK(!listed[dim], "flip() got a dimension twice in ", dims);
    listed[dim] = true;
    if (opferry::numel(self) <= 1) continue;
    const Tensor backwards = opferry::arange(opferry::size(self, dim) - 1, -1, -1, options);
    result = opferry::index_select(result, dim, backwards);
  }
  return opferry::copy_(opferry::empty_like(self), result);
}

/// With no `dims`, rolls the flattened tensor.
inline Tensor roll(const Tensor& self, IntArrayRef shifts, IntArrayRef dims = {}) {
  if (dims.empty() && shifts.size() == 1) {
    return opferry::view_as(opferry::roll(opferry::flatten(self), shifts, {0}), self);
  }
  OPFERRY_CHECK(!shifts.empty() && shifts.size() == dims.size(), "roll() got the shifts ", shifts,
                " for the dimensions ", dims);
  if (opferry::numel(self) == 0) return opferry::clone(self);
  Tensor result = self;
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t size = opferry::size(self, dims[i]);
    const int64_t start = (size - shifts[i] % size) % size;
    result = opferry::cat({opferry::narrow(result, dims[i], start, size - start),
                           opferry::narrow(result, dims[i], 0, start)},
                          dims[i]);
  }
  return result;
}

inline Tensor tril(const Tensor& self, int64_t diagonal = 0) {
  return detail::triangle(self, diagonal, true);
}
inline Tensor triu(const Tensor& self, int64_t diagonal = 0) {
  return detail::triangle(self, diagonal, false);
}
OPFERRY_DETAIL_FORMS(tril, kSameDtype)
OPFERRY_DETAIL_FORMS(triu, kSameDtype)

}  // namespace opferry

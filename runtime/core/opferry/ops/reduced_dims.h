// What a reduction is given: its dimensions, of which an empty list means all, and its dtype.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <vector>

#include "opferry/metadata.h"

namespace opferry::detail {

/// A dimension, a list of them, or none.
struct ReducedDims {
  ReducedDims() = default;
  ReducedDims(std::nullopt_t) {}
  ReducedDims(int64_t dim) : list{dim} {}
  ReducedDims(std::initializer_list<int64_t> dims) : list(dims) {}
  template <typename List, typename = decltype(IntArrayRef(std::declval<const List&>()).vec()),
            typename = std::enable_if_t<!std::is_convertible_v<List, int64_t>>>
  ReducedDims(const List& dims) : list(IntArrayRef(dims).vec()), is_empty_list(list.empty()) {}
  template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, IntArrayRef>>>
  ReducedDims(const std::optional<T>& dims)
      : ReducedDims(dims ? ReducedDims(IntArrayRef(*dims)) : ReducedDims()) {}

  /// For each of a tensor's dimensions, whether it is reduced.
  std::vector<bool> among(int64_t rank) const {
    std::vector<bool> reduced(rank + 1, list.empty());
    for (const int64_t given : list) {
      const int64_t dim = detail::wrap_dim(given, rank);
      OPFERRY_CHECK(!reduced[dim], "The dimension ", dim, " is listed more than once");
      reduced[dim] = true;
    }
    return reduced;
  }

  Dims list;
  bool is_empty_list = false;
};

inline DataType total_dtype(const Tensor& self, std::optional<DataType> dtype) {
  const DataType own = opferry::dtype(self);
  return dtype.value_or(opferry::isIntegralType(own, true) ? kLong : own);
}

}  // namespace opferry::detail

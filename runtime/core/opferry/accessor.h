// Indexing into a tensor's memory as `a[i][j]`, by its strides, with no bounds checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "opferry/array_ref.h"
#include "opferry/macros.h"
#include "opferry/metadata.h"

namespace opferry {

template <typename T>
struct DefaultPtrTraits {
  using PtrType = T*;
};

template <typename T>
struct RestrictPtrTraits {
  using PtrType = T* __restrict__;
};

/// Borrows its sizes and strides, from a tensor or from a packed accessor.
template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits,
          typename Index = int64_t>
class TensorAccessor {
  using Inner = TensorAccessor<T, N - 1, PtrTraits, Index>;
  using Entry = std::conditional_t<N == 1, T&, Inner>;
  using ConstEntry = std::conditional_t<N == 1, const T&, const Inner>;

 public:
  using PtrType = typename PtrTraits<T>::PtrType;

  OPFERRY_HOST_DEVICE TensorAccessor(PtrType data, const Index* sizes, const Index* strides)
      : data_(data), sizes_(sizes), strides_(strides) {}

  ArrayRef<Index> sizes() const { return {sizes_, N}; }
  ArrayRef<Index> strides() const { return {strides_, N}; }
  OPFERRY_HOST_DEVICE Index size(Index dim) const { return sizes_[dim]; }
  OPFERRY_HOST_DEVICE Index stride(Index dim) const { return strides_[dim]; }
  OPFERRY_HOST_DEVICE T* data() const { return data_; }

  OPFERRY_HOST_DEVICE Entry operator[](Index i) { return at(i); }
  OPFERRY_HOST_DEVICE ConstEntry operator[](Index i) const { return at(i); }

 private:
  OPFERRY_HOST_DEVICE Entry at(Index i) const {
    if constexpr (N == 1) {
      return data_[strides_[0] * i];
    } else {
      return {data_ + strides_[0] * i, sizes_ + 1, strides_ + 1};
    }
  }

  PtrType data_;
  const Index* sizes_;
  const Index* strides_;
};

/// Holds its own sizes and strides, so that it can be passed to a kernel.
template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits,
          typename Index = int64_t>
class GenericPackedTensorAccessor {
  using Borrowed = TensorAccessor<T, N, PtrTraits, Index>;

 public:
  using PtrType = typename PtrTraits<T>::PtrType;

  template <typename SourceIndex>
  GenericPackedTensorAccessor(PtrType data, const SourceIndex* sizes, const SourceIndex* strides)
      : data_(data) {
    for (size_t d = 0; d < N; ++d) {
      sizes_[d] = static_cast<Index>(sizes[d]);
      strides_[d] = static_cast<Index>(strides[d]);
    }
  }

  OPFERRY_HOST_DEVICE Index size(Index dim) const { return sizes_[dim]; }
  OPFERRY_HOST_DEVICE Index stride(Index dim) const { return strides_[dim]; }
  OPFERRY_HOST_DEVICE T* data() const { return data_; }

  OPFERRY_HOST_DEVICE decltype(auto) operator[](Index i) {
    return Borrowed(data_, sizes_, strides_)[i];
  }
  OPFERRY_HOST_DEVICE decltype(auto) operator[](Index i) const {
    const Borrowed borrowed(data_, sizes_, strides_);
    return borrowed[i];
  }

  GenericPackedTensorAccessor transpose(Index dim0, Index dim1) const {
    OPFERRY_CHECK_INDEX(static_cast<size_t>(dim0) < N && static_cast<size_t>(dim1) < N,
                        "Cannot transpose dimensions ", dim0, " and ", dim1, " of ", N);
    GenericPackedTensorAccessor result = *this;
    std::swap(result.sizes_[dim0], result.sizes_[dim1]);
    std::swap(result.strides_[dim0], result.strides_[dim1]);
    return result;
  }

 private:
  PtrType data_;
  Index sizes_[N];
  Index strides_[N];
};

template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, PtrTraits, int32_t>;
template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, PtrTraits, int64_t>;

namespace detail {

template <typename Accessor, typename T, size_t N>
Accessor make_accessor(const Tensor& self) {
  static_assert(N > 0, "a 0-dim tensor has no accessor: use *opferry::data<T>(tensor)");
  OPFERRY_CHECK(opferry::sizes(self).size() == N, "TensorAccessor expected ", N,
                " dims but tensor has ", opferry::dim(self));
  return Accessor(opferry::data<T>(self), opferry::sizes(self).data(),
                  opferry::strides(self).data());
}

}  // namespace detail

/// Valid for as long as the tensor lives.
template <typename T, size_t N>
TensorAccessor<T, N> accessor(const Tensor& self) {
  return detail::make_accessor<TensorAccessor<T, N>, T, N>(self);
}

template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits,
          typename Index = int64_t>
GenericPackedTensorAccessor<T, N, PtrTraits, Index> generic_packed_accessor(const Tensor& self) {
  return detail::make_accessor<GenericPackedTensorAccessor<T, N, PtrTraits, Index>, T, N>(self);
}

template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits>
PackedTensorAccessor32<T, N, PtrTraits> packed_accessor32(const Tensor& self) {
  OPFERRY_CHECK(opferry::numel(self) <= std::numeric_limits<int32_t>::max(), "A tensor with ",
                opferry::numel(self), " elements needs packed_accessor64");
  return opferry::generic_packed_accessor<T, N, PtrTraits, int32_t>(self);
}

template <typename T, size_t N, template <typename> class PtrTraits = DefaultPtrTraits>
PackedTensorAccessor64<T, N, PtrTraits> packed_accessor64(const Tensor& self) {
  return opferry::generic_packed_accessor<T, N, PtrTraits, int64_t>(self);
}

}  // namespace opferry

// A tensor's pointer, sizes and strides by value, for kernels that take any rank and layout.
#pragma once

#include <cstdint>
#include <limits>

#include "opferry/error.h"
#include "opferry/macros.h"
#include "opferry/metadata.h"

#define OPFERRY_MAX_TENSORINFO_DIMS 25

namespace opferry {

template <typename T, typename Index>
struct TensorInfo {
  TensorInfo() = default;

  template <typename Size>
  TensorInfo(T* elements, int rank, const Size* its_sizes, const Size* its_strides)
      : data(elements), dims(rank) {
    OPFERRY_CHECK(rank < OPFERRY_MAX_TENSORINFO_DIMS, "a TensorInfo cannot hold ", rank,
                  " dimensions");
    for (int d = 0; d < rank; ++d) {
      sizes[d] = static_cast<Index>(its_sizes[d]);
      strides[d] = static_cast<Index>(its_strides[d]);
    }
  }

  // Leaves one position along `dim`, so that linear indices run over the other dimensions.
  void reduceDim(int dim) {
    OPFERRY_CHECK(dim >= 0 && dim < dims, "dimension ", dim, " is not one of ", dims);
    sizes[dim] = 1;
  }

  // Drops dimensions of size 1 and merges neighbours that are contiguous with each other, except
  // `kept`. Returns the new position of `kept`, or -1.
  int collapseDims(int kept = -1) {
    OPFERRY_CHECK(kept >= -1 && kept < dims, "dimension ", kept, " is not one of ", dims);
    int count = 0;
    int kept_at = -1;
    for (int d = 0; d < dims; ++d) {
      if (d != kept && sizes[d] == 1) continue;
      if (d != kept && count - 1 > kept_at && strides[count - 1] == sizes[d] * strides[d]) {
        sizes[count - 1] *= sizes[d];
        strides[count - 1] = strides[d];
        continue;
      }
      if (d == kept) kept_at = count;
      sizes[count] = sizes[d];
      strides[count++] = strides[d];
    }
    dims = count;
    if (count > 1 || (count == 1 && sizes[0] != 1)) return kept_at;
    dims = 1;  // A single element.
    sizes[0] = strides[0] = 1;
    return 0;
  }

  OPFERRY_HOST_DEVICE bool isContiguous() const { return dims == 1 && strides[0] == 1; }

  T* data = nullptr;
  Index sizes[OPFERRY_MAX_TENSORINFO_DIMS]{};
  Index strides[OPFERRY_MAX_TENSORINFO_DIMS]{};
  int dims = 0;
};

// The offset of the element at a row-major position. A `Dims` of -1 reads the rank from `info`.
template <typename T, typename Index, int Dims>
struct IndexToOffset {
  static OPFERRY_HOST_DEVICE Index get(Index position, const TensorInfo<T, Index>& info) {
    Index offset = 0;
    for (int d = (Dims == -1 ? info.dims : Dims) - 1; d > 0; --d) {
      offset += position % info.sizes[d] * info.strides[d];
      position /= info.sizes[d];
    }
    return offset + position * info.strides[0];
  }
};

template <typename T, typename Index>
TensorInfo<T, Index> getTensorInfo(const Tensor& tensor) {
  return {opferry::data<T>(tensor), static_cast<int>(opferry::dim(tensor)),
          opferry::sizes(tensor).data(), opferry::strides(tensor).data()};
}

// Whether the number of elements and the offset of each are below `limit`.
inline bool canUse32BitIndexMath(const Tensor& tensor,
                                 int64_t limit = std::numeric_limits<int32_t>::max()) {
  const int64_t count = opferry::numel(tensor);
  if (count == 0 || count >= limit) return count < limit;
  int64_t last = 0;
  for (int64_t d = 0; d < opferry::dim(tensor); ++d) {
    last += (opferry::size(tensor, d) - 1) * opferry::stride(tensor, d);
  }
  return last < limit;
}

}  // namespace opferry

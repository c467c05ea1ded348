// The seam, part 3: writing elements that the common code cannot reach from the host.
//
// Each call queues its work on the current stream of the current GPU and need not wait for it.
// No tensor is empty, and a destination never overlaps itself.
#pragma once

#include <cstdint>
#include <cstring>

#include "opferry/target/tensor.h"
#include "paddle/phi/api/include/api.h"

namespace opferry::detail {

/// Paddle's in-place calls may repoint the tensor they are given, so they get one of their own.
inline Tensor scratch_view(const Tensor& tensor, DataType dtype) {
  return target::view(tensor, dtype, target::sizes(tensor), target::strides(tensor),
                      target::storage(tensor).offset);
}

template <typename Word>
void fill_words(const Tensor& tensor, const void* element) {
  Word word;
  std::memcpy(static_cast<void*>(&word), element, sizeof(Word));
  Tensor words = detail::scratch_view(tensor, phi::CppTypeToDataType<Word>::Type());
  paddle::experimental::fill_(words, word);
}

}  // namespace opferry::detail

namespace opferry::target {

/// Sets each element of a GPU tensor, whatever its strides, to the bytes at `element` on the host.
inline void fill(const Tensor& tensor, const void* element) {
  switch (phi::SizeOf(target::dtype(tensor))) {
    case 1:
      return detail::fill_words<int8_t>(tensor, element);
    case 2:
      return detail::fill_words<int16_t>(tensor, element);
    case 4:
      return detail::fill_words<int32_t>(tensor, element);
    case 8:
      return detail::fill_words<int64_t>(tensor, element);
    default:
      return detail::fill_words<phi::complex128>(tensor, element);
  }
}

/// Copies between tensors of one dtype and size on one GPU, whatever their strides.
inline void copy(const Tensor& destination, const Tensor& source) {
  Tensor written = detail::scratch_view(destination, target::dtype(destination));
  paddle::experimental::assign_out_(detail::scratch_view(source, target::dtype(source)), written);
}

/// A contiguous tensor's values in a new contiguous tensor of another dtype on the same device.
/// The source is on a GPU, or one of the two dtypes is an 8-bit float.
inline Tensor cast(const Tensor& source, DataType dtype) {
  return paddle::experimental::cast(source, dtype);
}

/// Copies between 1-d, contiguous tensors of one dtype and size on different devices.
inline void transfer(const Tensor& destination, const Tensor& source) {
  Tensor written = detail::scratch_view(destination, target::dtype(destination));
  written.copy_(source, destination.place(), /*blocking=*/false);
}

}  // namespace opferry::target

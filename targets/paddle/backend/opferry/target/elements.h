// Writing elements on Paddle. opferry's runtime/seam/ has the contracts.
//
// A build that runs nvcc uses the kernels in elements.cu, which are tested on a GPU. Any other has
// to use Paddle's.
#pragma once

#include <cstdint>
#include <cstring>

#include "opferry/empty.h"
#include "opferry/target/tensor.h"
#include "opferry/views.h"

#ifdef OPFERRY_WITH_ELEMENT_KERNELS

namespace opferry::target {

void fill(const Tensor& tensor, const void* element);
void copy(const Tensor& destination, const Tensor& source);
void cast(const Tensor& destination, const Tensor& source);
void transfer(const Tensor& destination, const Tensor& source);

}  // namespace opferry::target

#else

#include "paddle/phi/api/include/api.h"

#define OPFERRY_FRAMEWORK_WRITES_ELEMENTS

namespace opferry::detail {

/// Calls `visitor(Word())` with a type as wide as `dtype` for which every Paddle kernel exists.
template <typename Visitor>
void visit_word(DataType dtype, const Visitor& visitor) {
  switch (phi::SizeOf(dtype)) {
    case 1:
      return visitor(int8_t{0});
    case 2:
      return visitor(int16_t{0});
    case 4:
      return visitor(int32_t{0});
    case 8:
      return visitor(int64_t{0});
    default:
      return visitor(phi::complex128());
  }
}

/// A view of its own also keeps Paddle's in-place calls from repointing the caller's tensor.
template <typename Word>
Tensor as_words(const Tensor& tensor) {
  return target::view(tensor, phi::CppTypeToDataType<Word>::Type(), target::sizes(tensor),
                      target::strides(tensor), target::storage(tensor).offset);
}

}  // namespace opferry::detail

namespace opferry::target {

inline void copy(const Tensor& destination, const Tensor& source) {
  detail::visit_word(target::dtype(source), [&](auto word) {
    Tensor written = detail::as_words<decltype(word)>(destination);
    paddle::experimental::assign_out_(detail::as_words<decltype(word)>(source), written);
  });
}

/// Paddle's own fill_ goes through Eigen, which does not follow the current stream.
inline void fill(const Tensor& tensor, const void* element) {
  detail::visit_word(target::dtype(tensor), [&](auto word) {
    using Word = decltype(word);
    std::memcpy(static_cast<void*>(&word), element, sizeof(word));
    const Tensor one =
        paddle::experimental::full({}, word, phi::CppTypeToDataType<Word>::Type(), tensor.place());
    target::copy(detail::as_words<Word>(tensor), opferry::expand(one, target::sizes(tensor)));
  });
}

inline void cast(const Tensor& destination, const Tensor& source) {
  // Paddle's kernel takes a contiguous tensor, and makes a new one.
  Tensor packed = source;
  if (!opferry::is_contiguous(source)) {
    packed = opferry::new_empty(source, target::sizes(source));
    target::copy(packed, source);
  }
  const Tensor flat = opferry::as_strided(packed, {opferry::numel(packed)}, {1});
  const Tensor converted = paddle::experimental::cast(flat, target::dtype(destination));
  target::copy(destination, opferry::view_as(converted, destination));
}

inline void transfer(const Tensor& destination, const Tensor& source) {
  detail::visit_word(target::dtype(source), [&](auto word) {
    Tensor written = detail::as_words<decltype(word)>(destination);
    written.copy_(detail::as_words<decltype(word)>(source), destination.place(),
                  /*blocking=*/false);
  });
}

}  // namespace opferry::target

#endif

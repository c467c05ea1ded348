// Copies and views that pass gradients back, for use beside an autograd function.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "opferry/autograd/node.h"

namespace opferry::detail {

using TensorMap = std::function<Tensor(const Tensor&)>;

inline Tensor record(const Tensor& self, const Tensor& result, TensorMap backward) {
  if (opferry::is_same(self, result) || !opferry::requires_grad(self)) return result;
  const auto node = std::make_shared<Node>(
      [backward = std::move(backward)](AutogradContext*, const variable_list& gradients) {
        return variable_list{backward(gradients.front())};
      });
  node->add_argument(self);
  return node->finish({result}).front();
}

/// For a copy or a broadcast, which the node undoes by itself.
inline Tensor record_copy(const Tensor& self, const Tensor& result) {
  return record(self, result, [](const Tensor& gradient) { return gradient; });
}

/// For the same elements in the same order.
inline Tensor record_reshape(const Tensor& self, const Tensor& result) {
  return record(self, result, [sizes = opferry::sizes(self).vec()](const Tensor& gradient) {
    return opferry::reshape(gradient, sizes);
  });
}

/// For a view that shows each element at most once.
inline Tensor record_view(const Tensor& self, const TensorMap& view) {
  return record(self, view(self), [view, shape = GradientShape(self)](const Tensor& gradient) {
    Tensor whole = shape.zeros();
    opferry::copy_(view(whole), gradient);
    return whole;
  });
}

}  // namespace opferry::detail

namespace opferry::recorded {

#define OPFERRY_DETAIL_RECORDED(name, how)                  \
  template <typename... Args>                               \
  Tensor name(const Tensor& self, const Args&... args) {    \
    return detail::how(self, opferry::name(self, args...)); \
  }
OPFERRY_DETAIL_RECORDED(clone, record_copy)
OPFERRY_DETAIL_RECORDED(contiguous, record_copy)
OPFERRY_DETAIL_RECORDED(expand_as, record_copy)
OPFERRY_DETAIL_RECORDED(to, record_copy)
OPFERRY_DETAIL_RECORDED(type_as, record_copy)
OPFERRY_DETAIL_RECORDED(flatten, record_reshape)
OPFERRY_DETAIL_RECORDED(reshape_as, record_reshape)
OPFERRY_DETAIL_RECORDED(squeeze, record_reshape)
OPFERRY_DETAIL_RECORDED(unsqueeze, record_reshape)
OPFERRY_DETAIL_RECORDED(view_as, record_reshape)
#undef OPFERRY_DETAIL_RECORDED

#define OPFERRY_DETAIL_RECORDED_VIEW(name)                                                        \
  template <typename... Args>                                                                     \
  Tensor name(const Tensor& self, Args... args) {                                                 \
    return detail::record_view(self, [=](const Tensor& x) { return opferry::name(x, args...); }); \
  }
OPFERRY_DETAIL_RECORDED_VIEW(narrow)
OPFERRY_DETAIL_RECORDED_VIEW(select)
OPFERRY_DETAIL_RECORDED_VIEW(slice)
OPFERRY_DETAIL_RECORDED_VIEW(t)
OPFERRY_DETAIL_RECORDED_VIEW(transpose)
#undef OPFERRY_DETAIL_RECORDED_VIEW

// A template could not take a braced list.
inline Tensor expand(const Tensor& self, IntArrayRef sizes) {
  return detail::record_copy(self, opferry::expand(self, sizes));
}
inline Tensor reshape(const Tensor& self, IntArrayRef sizes) {
  return detail::record_reshape(self, opferry::reshape(self, sizes));
}
inline Tensor view(const Tensor& self, IntArrayRef sizes) {
  return detail::record_reshape(self, opferry::view(self, sizes));
}
inline Tensor permute(const Tensor& self, IntArrayRef dims) {
  return detail::record_view(
      self, [order = dims.vec()](const Tensor& x) { return opferry::permute(x, order); });
}

}  // namespace opferry::recorded

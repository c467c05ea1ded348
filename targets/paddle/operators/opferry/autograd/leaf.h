// Asking for a tensor's gradient from C++. The wheel has no header for that, so Python is asked.
#pragma once

#include "opferry/autograd/layer.h"

namespace opferry {

/// A tensor that has a history goes on needing a gradient.
inline Tensor& set_requires_grad(const Tensor& self, bool required) {
  OPFERRY_CHECK(opferry::defined(self), "An undefined tensor cannot require a gradient");
  if (opferry::requires_grad(self) == required) return detail::as_result(self);
  OPFERRY_CHECK(!required || opferry::is_floating_point(self) || opferry::is_complex(self),
                "A tensor of dtype ", opferry::toString(opferry::dtype(self)),
                " cannot require a gradient");
  if (!required && !detail::is_leaf(self)) return detail::as_result(self);

  const py::gil_scoped_acquire gil;
  const py::object twin = py::cast(self);
  twin.attr("stop_gradient") = !required;
  // Paddle keeps the flag in the handle, and one that was made in C++ has had no room for it.
  detail::as_result(self).set_autograd_meta(twin.cast<Tensor>().mutable_autograd_meta());
  return detail::as_result(self);
}

inline Tensor& requires_grad_(const Tensor& self, bool required = true) {
  opferry::set_requires_grad(self, required);
  OPFERRY_CHECK(opferry::requires_grad(self) == required,
                "Only a leaf can stop requiring a gradient. Use detach() on any other tensor");
  return detail::as_result(self);
}

}  // namespace opferry

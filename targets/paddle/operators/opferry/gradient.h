// What Paddle's autograd knows of a tensor: whether it wants a gradient, and whether it has
// changed.
#pragma once

#include "opferry/error.h"
#include "opferry/target/types.h"

// libpaddle exports these, but the wheel has no header for them.
namespace egr {

class AutogradMeta;

class EagerUtils {
 public:
  static AutogradMeta* nullable_autograd_meta(const paddle::Tensor& target);
  template <typename T, typename... Args>
  static bool ComputeRequireGrad(T trace_backward, Args&&... args);
};

}  // namespace egr

namespace opferry {

/// The opposite of Python's `stop_gradient`.
inline bool requires_grad(const Tensor& self) {
  egr::AutogradMeta* meta = egr::EagerUtils::nullable_autograd_meta(self);
  return egr::EagerUtils::ComputeRequireGrad(true, meta);
}

/// Says that `tensor` was written to, so that a backward which saved it or a view of it raises.
inline void increment_version(Tensor tensor) {
  OPFERRY_CHECK(tensor.defined(), "An undefined tensor has no version");
  tensor.bump_inplace_version();
}

}  // namespace opferry

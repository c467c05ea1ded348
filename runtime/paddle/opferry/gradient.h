// Whether Paddle's autograd wants a tensor's gradient.
#pragma once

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

}  // namespace opferry

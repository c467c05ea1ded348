// Guards that keep autograd functions from recording gradients, and operators from running their
// Autograd kernels. Other converted calls record nothing in any case.
#pragma once

#include <utility>

#include "opferry/macros.h"

namespace opferry {
namespace detail {

inline thread_local bool records_gradients = true;
inline thread_local bool skips_autograd_kernels = false;
inline thread_local bool skips_autocast_kernels = false;

class FlagGuard {
 public:
  FlagGuard(bool& flag, bool value) : flag_(flag), previous_(std::exchange(flag, value)) {}
  ~FlagGuard() { flag_ = previous_; }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(FlagGuard);

 private:
  bool& flag_;
  bool previous_;
};

}  // namespace detail

class AutoGradMode {
 public:
  explicit AutoGradMode(bool enabled) : recording_(detail::records_gradients, enabled) {}

 private:
  detail::FlagGuard recording_;
};

class NoGradGuard : AutoGradMode {
 public:
  NoGradGuard() : AutoGradMode(false) {}
};

class AutoDispatchBelowAutograd {
 public:
  explicit AutoDispatchBelowAutograd(bool enabled = true)
      : skipping_(detail::skips_autograd_kernels, enabled) {}

 private:
  detail::FlagGuard skipping_;
};

class InferenceMode : AutoGradMode, AutoDispatchBelowAutograd {
 public:
  explicit InferenceMode(bool enabled = true)
      : AutoGradMode(!enabled), AutoDispatchBelowAutograd(enabled) {}
};

}  // namespace opferry

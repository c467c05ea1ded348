// Guards that switch off the recording of gradients. Converted calls never record any, so these
// have nothing to do.
#pragma once

namespace opferry {

class NoGradGuard {
 public:
  // Written out, so that compilers do not call the variable unused.
  NoGradGuard() {}  // NOLINT(modernize-use-equals-default)
};

class AutoGradMode : NoGradGuard {
 public:
  explicit AutoGradMode(bool /*enabled*/) {}
};

class InferenceMode : NoGradGuard {
 public:
  explicit InferenceMode(bool /*enabled*/ = true) {}
};

}  // namespace opferry

// Process-wide switches. Needs no CUDA toolkit.
#pragma once

#include <atomic>
#include <string_view>

#include "opferry/error.h"
#include "opferry/target/gpu.h"

namespace opferry {

// The framework has one switch for determinism, which stands for both of PyTorch's.
class Context {
 public:
  bool deterministicAlgorithms() const { return target::gpu::deterministic_flag(); }
  bool deterministicAlgorithmsWarnOnly() const { return warn_only_; }
  void setDeterministicAlgorithms(bool enabled, bool warn_only) {
    target::gpu::deterministic_flag() = enabled;
    warn_only_ = warn_only;
  }

  bool deterministicCuDNN() const { return target::gpu::deterministic_flag(); }
  void setDeterministicCuDNN(bool enabled) { target::gpu::deterministic_flag() = enabled; }

  // The old way to get THC's state, which is this object. The framework starts CUDA by itself.
  Context* lazyInitCUDA() { return this; }

  // For an operation that has no deterministic form: objects if determinism was asked for.
  static void alertNotDeterministic(std::string_view operation);

 private:
  std::atomic<bool> warn_only_{false};
};

inline Context& global_context() {
  static Context context;
  return context;
}

inline void Context::alertNotDeterministic(std::string_view operation) {
  if (!global_context().deterministicAlgorithms()) return;
  constexpr const char* kReason =
      " has no deterministic implementation, but deterministic algorithms were asked for";
  OPFERRY_CHECK(global_context().deterministicAlgorithmsWarnOnly(), operation, kReason);
  OPFERRY_WARN(operation, kReason);
}

}  // namespace opferry

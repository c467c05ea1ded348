// What a kernel is registered for.
#pragma once

#include <cstdint>

#include "opferry/device.h"
#include "opferry/grad_mode.h"

// Paddle has no tensors for those from Meta on. A Meta kernel gives a static twin its shapes.
#define OPFERRY_DETAIL_FOR_EACH_KEY(X) \
  X(CatchAll)                          \
  X(CPU)                               \
  X(CUDA)                              \
  X(BackendSelect)                     \
  X(CompositeImplicitAutograd)         \
  X(CompositeExplicitAutograd)         \
  X(Autograd)                          \
  X(AutogradCPU)                       \
  X(AutogradCUDA)                      \
  X(AutocastCPU)                       \
  X(AutocastCUDA)                      \
  X(Meta)                              \
  X(MPS)                               \
  X(XPU)                               \
  X(PrivateUse1)

namespace opferry {

enum class DispatchKey : uint8_t {
#define OPFERRY_DETAIL_ENUMERATOR(Name) Name,
  OPFERRY_DETAIL_FOR_EACH_KEY(OPFERRY_DETAIL_ENUMERATOR)
#undef OPFERRY_DETAIL_ENUMERATOR
      Autocast = AutocastCUDA,
};

inline const char* toString(DispatchKey key) {
#define OPFERRY_DETAIL_NAME(Name) #Name,
  constexpr const char* kNames[] = {OPFERRY_DETAIL_FOR_EACH_KEY(OPFERRY_DETAIL_NAME)};
#undef OPFERRY_DETAIL_NAME
  return kNames[static_cast<int>(key)];
}

/// Paddle has one autocast state for all devices, so either Autocast key stands for both.
class ExcludeDispatchKeyGuard {
 public:
  explicit ExcludeDispatchKeyGuard(DispatchKey key) : skipping_(flag_of(key), true) {}

 private:
  static bool& flag_of(DispatchKey key) {
    if (key == DispatchKey::AutocastCPU || key == DispatchKey::AutocastCUDA)
      return detail::skips_autocast_kernels;
    OPFERRY_CHECK_NOT_IMPLEMENTED(key >= DispatchKey::Autograd && key <= DispatchKey::AutogradCUDA,
                                  "The dispatch key ", toString(key), " cannot be excluded");
    return detail::skips_autograd_kernels;
  }

  detail::FlagGuard skipping_;
};

}  // namespace opferry

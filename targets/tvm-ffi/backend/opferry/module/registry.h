// What a library's operators leave for Python while the library is loaded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "opferry/device.h"
#include "opferry/module/definition.h"

namespace opferry {

/// A kernel for Meta is never called.
enum class DispatchKey : uint8_t {
  CPU,
  CUDA,
  BackendSelect,
  CompositeExplicitAutograd,
  CompositeImplicitAutograd,
  CatchAll,
  Meta,
};

namespace detail {

/// Either way to say what a kernel is for.
struct KernelKey {
  KernelKey(DeviceType type) : name(type == kCUDA ? "CUDA" : type == kCPU ? "CPU" : "Other") {}
  KernelKey(DispatchKey key) {
    constexpr const char* kNames[] = {"CPU",
                                      "CUDA",
                                      "BackendSelect",
                                      "CompositeExplicitAutograd",
                                      "CompositeImplicitAutograd",
                                      "CatchAll",
                                      "Meta"};
    name = kNames[static_cast<int>(key)];
  }

  const char* name;
};

/// A schema, or a kernel with its operator's name.
struct Registration {
  std::string space;
  std::string text;
  std::string key = {};
  std::optional<Overload> kernel = {};
};

OPFERRY_HIDDEN void submit(Registration registration);

/// As in "(Tensor _0, int _1) -> Tensor".
OPFERRY_HIDDEN std::string schema_of(const Overload& kernel);

}  // namespace detail
}  // namespace opferry

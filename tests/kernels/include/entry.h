// Lets Python call a kernel through ctypes, with no framework's headers: see harness/library.py.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "opferry/kernels/context.h"

namespace opferry::kernels::testing {

/// A number in both forms, so that the parameter's type decides. An address is an integer.
struct Argument {
  int64_t integer;
  double real;

  template <typename T>
  T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(integer);  // NOLINT(performance-no-int-to-ptr)
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real);
    } else {
      return static_cast<T>(integer);
    }
  }
};

struct Call {
  CUstream_st* stream;
  /// These two are as in PyTorch's C interface, and return 0 on success.
  int32_t (*allocate)(uint64_t bytes, void** block);
  int32_t (*release)(void* block);
  const Argument* arguments;
  size_t argument_count;
};

template <typename... Parameters, size_t... kIndices>
void unpack(void (*body)(const Context&, Parameters...), const Call& call,
            std::index_sequence<kIndices...>) {
  if (call.argument_count != sizeof...(Parameters))
    throw std::runtime_error("the entry takes " + std::to_string(sizeof...(Parameters)) +
                             " arguments");
  const auto allocate = [&](size_t bytes) {
    void* block = nullptr;
    if (call.allocate(bytes, &block) != 0 || block == nullptr) return std::shared_ptr<void>();
    return std::shared_ptr<void>(block, call.release);
  };
  body({call.stream, allocate}, call.arguments[kIndices].template as<Parameters>()...);
}

/// Null, or the name of a Python exception, a space and a message.
template <typename... Parameters>
const char* invoke(void (*body)(const Context&, Parameters...), const Call& call) {
  thread_local std::string failure;
  try {
    testing::unpack(body, call, std::index_sequence_for<Parameters...>());
    return nullptr;
  } catch (const std::invalid_argument& error) {
    failure = std::string("ValueError ") + error.what();
  } catch (const std::exception& error) {
    failure = std::string("RuntimeError ") + error.what();
  }
  return failure.c_str();
}

}  // namespace opferry::kernels::testing

/// Starts a function of `context` and these parameters, which Python reaches as `call("name",
/// ...)`.
#define KERNEL_ENTRY(name, ...)                                                        \
  static void name##_body(const ::opferry::kernels::Context& context, __VA_ARGS__);    \
  extern "C" const char* name##_entry(const ::opferry::kernels::testing::Call* call) { \
    return ::opferry::kernels::testing::invoke(name##_body, *call);                    \
  }                                                                                    \
  static void name##_body([[maybe_unused]] const ::opferry::kernels::Context& context, __VA_ARGS__)

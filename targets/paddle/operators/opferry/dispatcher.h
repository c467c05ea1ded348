// Calling a registered operator by its name.
#pragma once

#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "opferry/dispatch_key.h"
#include "opferry/shortcut.h"
#include "opferry/twins/kernels.h"

namespace opferry {
namespace detail {

/// Calls a function of the dispatcher, and gives its errors the types that C++ catches.
template <typename... Args>
OPFERRY_HIDDEN IValue ask_dispatcher(const char* function, const Args&... args) {
  const py::gil_scoped_acquire gil;
  try {
    const py::object dispatcher = py::module_::import("opferry_runtime._dispatcher");
    return dispatcher.attr(function)(args...).template cast<IValue>();
  } catch (const py::error_already_set& error) {
    const std::string message = py::str(error.value());
    if (error.matches(PyExc_IndexError)) throw IndexError(message);
    if (error.matches(PyExc_ValueError)) throw ValueError(message);
    if (error.matches(PyExc_TypeError)) throw TypeError(message);
    if (error.matches(PyExc_NotImplementedError)) throw NotImplementedError(message);
    if (error.matches(PyExc_RuntimeError)) throw Error(message);
    throw;
  }
}

}  // namespace detail

template <typename Signature>
class TypedOperatorHandle;

class OperatorHandle {
 public:
  OPFERRY_HIDDEN explicit OperatorHandle(std::string name) : name_(std::move(name)) {
    const auto found = detail::Shortcut::all().find(name_);
    if (found != detail::Shortcut::all().end()) shortcut_ = &found->second;
  }

  template <typename Signature>
  TypedOperatorHandle<Signature> typed() const {
    return TypedOperatorHandle<Signature>(*this);
  }

 protected:
  /// Null if the call is for `call_boxed` to route.
  template <typename... Args>
  const detail::Kernel* own_kernel(const Args&... arguments) const {
    if (shortcut_ == nullptr || detail::runs_in_graph) return nullptr;
    return shortcut_->choose(std::tie(arguments...));
  }

  OPFERRY_HIDDEN IValue call_boxed(const IValue::Items& arguments, size_t result_count) const {
    if (detail::runs_in_graph) return detail::OwnKernels::call(name_, arguments, result_count);
    return detail::ask_dispatcher("call_from_cpp", name_, arguments, detail::records_gradients,
                                  detail::skips_autograd_kernels, detail::skips_autocast_kernels);
  }

 private:
  friend class Dispatcher;

  std::string name_;
  const detail::Shortcut* shortcut_ = nullptr;
};

template <typename Result, typename... Parameters>
class TypedOperatorHandle<Result(Parameters...)> : public OperatorHandle {
 public:
  using OperatorHandle::OperatorHandle;
  explicit TypedOperatorHandle(const OperatorHandle& handle) : OperatorHandle(handle) {}

  Result call(Parameters... arguments) const {
    const detail::Kernel* own = own_kernel(arguments...);
    if (const auto* typed = own != nullptr ? own->typed<Result(Parameters...)>() : nullptr)
      return (*typed)(std::forward<Parameters>(arguments)...);
    const IValue::Items items = {IValue(arguments)...};
    [[maybe_unused]] const IValue result =
        own != nullptr ? own->boxed(items, result_count()) : call_boxed(items, result_count());
    if constexpr (std::is_reference_v<Result>) {
      // The first argument of an operator that works in place, or else the `out` at the end.
      using First = std::tuple_element_t<0, std::tuple<Parameters...>>;
      constexpr size_t kWritten = std::is_same_v<First, Result> ? 0 : sizeof...(Parameters) - 1;
      return std::get<kWritten>(std::tie(arguments...));
    } else if constexpr (!std::is_void_v<Result>) {
      return result.to<Result>();
    }
  }

 private:
  static constexpr size_t result_count() {
    if constexpr (detail::is_instance_v<std::tuple, Result>) return std::tuple_size_v<Result>;
    return std::is_void_v<Result> ? 0 : 1;
  }
};

class Dispatcher {
 public:
  static Dispatcher& singleton() {
    static Dispatcher dispatcher;
    return dispatcher;
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): called as in PyTorch
  OperatorHandle findSchemaOrThrow(std::string name, const std::string& overload) const {
    if (!overload.empty()) name += '.' + overload;
    OperatorHandle handle(std::move(name));
    const bool is_known = handle.shortcut_ != nullptr && handle.shortcut_->is_current();
    if (!is_known && !detail::runs_in_graph) detail::ask_dispatcher("require", handle.name_);
    return handle;
  }
};

}  // namespace opferry

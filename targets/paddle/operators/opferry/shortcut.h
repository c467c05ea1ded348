// The way from a call to a kernel of the same library that does not pass through Python.
// _dispatcher.py makes the choices ahead of time. A call that needs more than these goes to it.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>

#include "opferry/boxing.h"
#include "opferry/gradient.h"

// libpaddle exports these, but the wheel has no header for them.
namespace paddle::imperative {
class Tracer {
 public:
  bool HasGrad() const;
};
class AmpAttrs {
 public:
  int GetAmpLevel() const;
};
const std::shared_ptr<AmpAttrs>& GetCurrentAmpAttrs();
}  // namespace paddle::imperative

namespace opferry::detail {

/// Its address stands for the signature.
template <typename Signature>
OPFERRY_HIDDEN inline char signature_tag = 0;

/// A kernel in both of its forms.
struct Kernel {
  Kernel() = default;
  template <typename Signature>
  explicit Kernel(const std::function<Signature>& function)
      : boxed(detail::box(function)),
        typed_(std::make_shared<std::function<Signature>>(function)),
        signature_(&signature_tag<Signature>) {}

  /// Null if the kernel has another signature.
  template <typename Signature>
  const std::function<Signature>* typed() const {
    if (signature_ != &signature_tag<Signature>) return nullptr;
    return static_cast<const std::function<Signature>*>(typed_.get());
  }

  BoxedKernel boxed;

 private:
  std::shared_ptr<const void> typed_;
  const char* signature_ = nullptr;
};

/// Visits the defined tensors in an argument, be that typed or boxed.
template <typename T, typename Visit>
void for_each_tensor(const T& value, const Visit& visit) {
  if constexpr (std::is_same_v<T, Tensor>) {
    if (target::defined(value)) visit(value);
  } else if constexpr (std::is_same_v<T, IValue>) {
    if (value.isTensor()) detail::for_each_tensor(value.toTensor(), visit);
    if (value.isList()) detail::for_each_tensor(value.toListRef(), visit);
    if (value.isTuple()) detail::for_each_tensor(value.toTupleRef().elements().asArrayRef(), visit);
  } else if constexpr (std::is_same_v<T, IValue::Tuple>) {
    detail::for_each_tensor(IValue(value), visit);
  } else if constexpr (is_instance_v<std::optional, T>) {
    if (value) detail::for_each_tensor(*value, visit);
  } else if constexpr (is_instance_v<std::tuple, T>) {
    std::apply([&](const auto&... item) { (detail::for_each_tensor(item, visit), ...); }, value);
  } else if constexpr (is_sequence_v<T> && !is_instance_v<Dict, T>) {
    if constexpr (std::is_class_v<typename T::value_type>) {
      for (const typename T::value_type& item : value) detail::for_each_tensor(item, visit);
    }
  }
}

/// Which kinds of kernel a call passes over.
struct Skips {
  bool autograd;
  bool autocast;
  bool gradients;  ///< It is meant to record none.
};

/// One operator, as one library sees it.
class Shortcut {
 public:
  struct Route {
    const Kernel* kernel;  ///< Null if it is not this library's.
    bool may_lose_gradient;
    bool has_autocast_kernel;
  };
  struct Plan {
    /// For no tensor, the CPU and CUDA; first with Autograd kernels, and then without.
    std::array<Route, 6> routes;
    PyObject* inbox;     ///< A list, with what libraries have registered since.
    PyObject* skipping;  ///< A list, which is not empty while some thread in Python skips kernels.
  };

  /// By the operator's full name. One is added with the operator's first kernel.
  OPFERRY_HIDDEN static std::map<std::string, Shortcut>& all() {
    static auto* shortcuts = new std::map<std::string, Shortcut>;
    return *shortcuts;
  }

  /// A call may still read the earlier plan, so none is freed.
  void follow(const Plan& plan) { plan_.store(new Plan(plan), std::memory_order_release); }

  bool is_current() const { return current() != nullptr; }

  bool is_python_skipping() const {
    const Plan* plan = plan_.load(std::memory_order_acquire);
    return plan != nullptr && !is_empty(plan->skipping);
  }

  /// For a call from C++, which cannot see what Python has been told to skip.
  template <typename Arguments>
  const Kernel* choose(const Arguments& arguments) const {
    if (is_python_skipping()) return nullptr;
    return choose(arguments, {skips_autograd_kernels, skips_autocast_kernels, !records_gradients});
  }

  /// Null if Python's dispatcher must take the call.
  template <typename Arguments>
  const Kernel* choose(const Arguments& arguments, Skips skips) const {
    const Plan* plan = current();
    if (plan == nullptr) return nullptr;
    size_t backend = 0;
    detail::for_each_tensor(arguments, [&](const Tensor& tensor) {
      const bool is_gpu = detail::impl(tensor)->place().GetType() == phi::AllocationType::GPU;
      backend = std::max<size_t>(backend, is_gpu ? 2 : 1);
    });
    const Route& route = plan->routes[backend + (skips.autograd ? 3 : 0)];
    if (route.has_autocast_kernel && !skips.autocast && is_autocast_enabled()) return nullptr;
    if (route.may_lose_gradient && !skips.gradients && wants_gradient(arguments)) return nullptr;
    return route.kernel;
  }

 private:
  /// It needs no GIL: a stale answer puts the call before another thread's change.
  static bool is_empty(PyObject* list) {
    return __atomic_load_n(&reinterpret_cast<PyVarObject*>(list)->ob_size, __ATOMIC_RELAXED) == 0;
  }

  const Plan* current() const {
    const Plan* plan = plan_.load(std::memory_order_acquire);
    return plan != nullptr && is_empty(plan->inbox) ? plan : nullptr;
  }

  static bool is_autocast_enabled() {
    return paddle::imperative::GetCurrentAmpAttrs()->GetAmpLevel() != 0;
  }

  template <typename Arguments>
  static bool wants_gradient(const Arguments& arguments) {
    bool wants = false;
    detail::for_each_tensor(arguments,
                            [&](const Tensor& tensor) { wants = wants || requires_grad(tensor); });
    if (!wants) return false;
    const auto& tracer = paddle::imperative::GetCurrentTracer();
    return tracer == nullptr || tracer->HasGrad();
  }

  std::atomic<const Plan*> plan_ = nullptr;
};

}  // namespace opferry::detail

// Autograd functions that are written in C++.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "opferry/autograd/node.h"

namespace opferry {

/// Derived has the static functions forward and backward, as for torch::autograd::Function.
template <typename Derived>
struct AutogradFunction {
  template <typename... Args>
  static auto apply(Args&&... args) {
    const auto node =
        std::make_shared<detail::Node>([](AutogradContext* context, variable_list gradients) {
          return Derived::backward(context, gradients);
        });
    (node->add_argument(args), ...);
    auto outputs = [&] {
      const NoGradGuard no_grad;
      return Derived::forward(node->context(), std::forward<Args>(args)...);
    }();
    if constexpr (std::is_same_v<decltype(outputs), Tensor>) {
      return node->finish({std::move(outputs)}).front();
    } else {
      return node->finish(std::move(outputs));
    }
  }
};

struct GradMode {
  static bool is_enabled() { return detail::is_grad_enabled(); }
};

}  // namespace opferry

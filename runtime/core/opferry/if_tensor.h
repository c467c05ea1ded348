// For text in a macro or template that serves tensors and other types alike.
#pragma once

#include <type_traits>

#include "opferry/target/types.h"

namespace opferry::detail {

template <class... Types>
inline constexpr bool kAnyTensor = (std::is_same_v<std::decay_t<Types>, Tensor> || ...);

}  // namespace opferry::detail

/// Evaluates `operand` once, as `opferry_self`, and then only the form that suits its type.
#define OPFERRY_IF_TENSOR(operand, for_tensor, otherwise)                  \
  [&](auto&& opferry_self) -> decltype(auto) {                             \
    if constexpr (::opferry::detail::kAnyTensor<decltype(opferry_self)>) { \
      return for_tensor;                                                   \
    } else {                                                               \
      return otherwise;                                                    \
    }                                                                      \
  }(operand)

/// The same for an operator with two operands, `opferry_self` and `opferry_other`.
#define OPFERRY_IF_EITHER_TENSOR(left, right, for_tensor, otherwise)        \
  [](auto&& opferry_self, auto&& opferry_other) -> decltype(auto) {         \
    if constexpr (::opferry::detail::kAnyTensor<decltype(opferry_self),     \
                                                decltype(opferry_other)>) { \
      return for_tensor;                                                    \
    } else {                                                                \
      return otherwise;                                                     \
    }                                                                       \
  }(left, right)

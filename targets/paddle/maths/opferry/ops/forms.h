// The in-place and `_out` forms of an operator. Both compute its result, then write that.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <vector>

#include "opferry/ops/kernel.h"

namespace opferry::detail {

template <typename... Args>
std::vector<Tensor> tensors_among(const Args&... args) {
  std::vector<Tensor> tensors;
  [[maybe_unused]] const auto add = [&](const auto& arg) {
    using Arg = std::decay_t<decltype(arg)>;
    if constexpr (std::is_same_v<Arg, Operand>) {
      if (!arg.is_number()) tensors.push_back(arg.tensor());
    } else if constexpr (std::is_same_v<Arg, Tensor>) {
      if (opferry::defined(arg)) tensors.push_back(arg);
    }
  };
  (add(args), ...);
  return tensors;
}

inline void require_castable(const Tensor& result, const Tensor& written) {
  OPFERRY_CHECK(opferry::canCast(opferry::dtype(result), opferry::dtype(written)),
                "The result type ", opferry::toString(opferry::dtype(result)),
                " cannot be cast to the output type ", opferry::toString(opferry::dtype(written)));
}

/// Ends an in-place operation that read `inputs`, and refuses what PyTorch refuses.
inline Tensor& update(const Tensor& self, const Tensor& result, TensorList inputs = {}) {
  detail::require_castable(result, self);
  OPFERRY_CHECK(opferry::is_same_size(self, result), "The output of shape ", opferry::sizes(self),
                " does not match the broadcast shape ", opferry::sizes(result));
  detail::require_same_device(self, result);
  for (const Tensor& input : inputs) detail::require_no_partial_overlap(self, input);
  return opferry::copy_(self, result);
}

/// What an operator asks of its `out`.
enum class Out : uint8_t {
  kCastable,   ///< a dtype of the result's kind or a higher one
  kSameDtype,  ///< the result's dtype
  kApart,      ///< the result's dtype, and no memory in common with an input
};

inline void require_out_dtype(const Tensor& out, DataType dtype) {
  OPFERRY_CHECK(opferry::dtype(out) == dtype, "Expected an out tensor of dtype ",
                opferry::toString(dtype), ", but got ", opferry::toString(opferry::dtype(out)));
}

/// Ends an `_out` operation. An `out` of another shape is resized, to the layout of the result.
inline Tensor& deliver(const Tensor& out, Out demand, const Tensor& result,
                       TensorList inputs = {}) {
  detail::require_same_device(out, result);
  detail::require_castable(result, out);
  if (demand != Out::kCastable) detail::require_out_dtype(out, opferry::dtype(result));
  bool is_input = false;
  for (const Tensor& input : inputs) {
    if (demand == Out::kApart) detail::require_no_overlap(out, input);
    is_input = is_input || opferry::is_same(input, out);
  }
  if (!opferry::is_same_size(out, result) && !is_input) {
    opferry::resize_(out, opferry::sizes(result));
    if (opferry::is_non_overlapping_and_dense(result)) {
      opferry::as_strided_(out, opferry::sizes(result), opferry::strides(result));
    }
  }
  return detail::update(out, result, inputs);
}

inline std::tuple<Tensor&, Tensor&> deliver_pair(const Tensor& first, const Tensor& second,
                                                 const std::tuple<Tensor, Tensor>& results) {
  detail::require_out_dtype(second, opferry::dtype(std::get<1>(results)));
  return {detail::deliver(first, Out::kSameDtype, std::get<0>(results)),
          detail::deliver(second, Out::kSameDtype, std::get<1>(results))};
}

}  // namespace opferry::detail

// Each macro gives one form to all the overloads of `name` that are declared above it. They make
// templates, which cost a file nothing until it calls them.

#define OPFERRY_DETAIL_IN_PLACE(name)                                                          \
  template <typename... Args>                                                                  \
  Tensor& name##_(const Tensor& self, const Args&... args) {                                   \
    return detail::update(self, opferry::name(self, args...), detail::tensors_among(args...)); \
  }

/// A braced list has no type to deduce, so as the second input it takes the default one.
/// The operator is called with a pack: nvcc refuses a call with the wrong number of arguments even
/// in a template that nothing instantiates, and most operators fit only one of these two.
#define OPFERRY_DETAIL_OUT(name, demand)                                          \
  namespace detail {                                                              \
  template <typename... Args>                                                     \
  Tensor& name##_into(const Tensor& out, const Args&... args) {                   \
    return detail::deliver(out, detail::Out::demand, opferry::name(args...),      \
                           detail::tensors_among(args...));                       \
  }                                                                               \
  }                                                                               \
  template <typename First>                                                       \
  Tensor& name##_out(const Tensor& out, const First& first) {                     \
    return detail::name##_into(out, first);                                       \
  }                                                                               \
  template <typename First, typename Second = IntArrayRef, typename... Rest>      \
  Tensor& name##_out(const Tensor& out, const First& first, const Second& second, \
                     const Rest&... rest) {                                       \
    return detail::name##_into(out, first, second, rest...);                      \
  }

#define OPFERRY_DETAIL_FORMS(name, demand) \
  OPFERRY_DETAIL_IN_PLACE(name)            \
  OPFERRY_DETAIL_OUT(name, demand)

/// For an operator with two results.
#define OPFERRY_DETAIL_PAIR_OUT(name)                                                \
  template <typename... Args>                                                        \
  std::tuple<Tensor&, Tensor&> name##_out(const Tensor& first, const Tensor& second, \
                                          const Tensor& self, const Args&... args) { \
    return detail::deliver_pair(first, second, opferry::name(self, args...));        \
  }

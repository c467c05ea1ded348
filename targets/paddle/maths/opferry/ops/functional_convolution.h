// The convolutions of `torch::nn::functional`, and their classes of options.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <variant>

#include "opferry/ops/convolution.h"
#include "opferry/ops/func_options.h"

namespace opferry {

struct NamedPadding {
  std::string_view name;
};
inline constexpr NamedPadding kSame{"same"};
inline constexpr NamedPadding kValid{"valid"};

template <size_t kRank>
class ConvFuncOptions {
  using Padding = std::variant<ExpandingArray<kRank>, NamedPadding>;

  OPFERRY_DETAIL_OPTION(Tensor, bias, {});
  OPFERRY_DETAIL_OPTION(ExpandingArray<kRank>, stride, 1);
  OPFERRY_DETAIL_OPTION(Padding, padding, ExpandingArray<kRank>(0));
  OPFERRY_DETAIL_OPTION(ExpandingArray<kRank>, dilation, 1);
  OPFERRY_DETAIL_OPTION(int64_t, groups, 1);

 public:
  /// Returns a copy, as PyTorch's does: the rest of a chain does not change this object.
  ConvFuncOptions padding(std::initializer_list<int64_t> each) {
    return padding(ExpandingArray<kRank>(each));
  }
};

template <size_t kRank>
class ConvTransposeFuncOptions {
  OPFERRY_DETAIL_OPTION(Tensor, bias, {});
  OPFERRY_DETAIL_OPTION(ExpandingArray<kRank>, stride, 1);
  OPFERRY_DETAIL_OPTION(ExpandingArray<kRank>, padding, 0);
  OPFERRY_DETAIL_OPTION(ExpandingArray<kRank>, output_padding, 0);
  OPFERRY_DETAIL_OPTION(ExpandingArray<kRank>, dilation, 1);
  OPFERRY_DETAIL_OPTION(int64_t, groups, 1);
};

using Conv1dFuncOptions = ConvFuncOptions<1>;
using Conv2dFuncOptions = ConvFuncOptions<2>;
using Conv3dFuncOptions = ConvFuncOptions<3>;
using ConvTranspose1dFuncOptions = ConvTransposeFuncOptions<1>;
using ConvTranspose2dFuncOptions = ConvTransposeFuncOptions<2>;
using ConvTranspose3dFuncOptions = ConvTransposeFuncOptions<3>;

namespace detail {

template <size_t kRank>
Tensor convolve(const Tensor& input, const Tensor& weight, const ConvFuncOptions<kRank>& options) {
  const auto* named = std::get_if<NamedPadding>(&options.padding());
  const Sweeps sweeps =
      named != nullptr ? detail::make_named_sweeps(kRank, weight, options.stride(), named->name,
                                                   options.dilation())
                       : detail::make_sweeps(kRank, options.stride(),
                                             std::get<0>(options.padding()), options.dilation());
  return Convolution{sweeps, options.groups(), false}(input, weight, options.bias());
}

template <size_t kRank>
Tensor convolve(const Tensor& input, const Tensor& weight,
                const ConvTransposeFuncOptions<kRank>& options) {
  const Sweeps sweeps = detail::make_sweeps(kRank, options.stride(), options.padding(),
                                            options.dilation(), options.output_padding());
  return Convolution{sweeps, options.groups(), true}(input, weight, options.bias());
}

}  // namespace detail

// Beside the plain forms, a third argument of `{}` could be the options or the bias.
namespace functional {

#define OPFERRY_DETAIL_FUNCTIONAL(name, Options)                                               \
  inline Tensor name(const Tensor& input, const Tensor& weight, const Options& options = {}) { \
    return detail::convolve(input, weight, options);                                           \
  }
OPFERRY_DETAIL_FUNCTIONAL(conv1d, Conv1dFuncOptions)
OPFERRY_DETAIL_FUNCTIONAL(conv2d, Conv2dFuncOptions)
OPFERRY_DETAIL_FUNCTIONAL(conv3d, Conv3dFuncOptions)
OPFERRY_DETAIL_FUNCTIONAL(conv_transpose1d, ConvTranspose1dFuncOptions)
OPFERRY_DETAIL_FUNCTIONAL(conv_transpose2d, ConvTranspose2dFuncOptions)
OPFERRY_DETAIL_FUNCTIONAL(conv_transpose3d, ConvTranspose3dFuncOptions)
#undef OPFERRY_DETAIL_FUNCTIONAL

}  // namespace functional
}  // namespace opferry

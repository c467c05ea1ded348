// Convolutions over one to three dimensions, plain and transposed. Everything is checked here, so
// that a mistake raises what it does in PyTorch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "opferry/ops/arithmetic.h"
#include "opferry/ops/constant_pad.h"

namespace opferry {
namespace detail {

/// How the kernel moves along one spatial dimension.
struct Sweep {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t front = 0;  ///< Padding. A transposed convolution cuts it off its result.
  int64_t back = 0;
  int64_t output_padding = 0;

  int64_t reach(int64_t kernel) const { return dilation * (kernel - 1) + 1; }
};
using Sweeps = std::vector<Sweep>;

/// Each list has one value for each of `rank` dimensions, or one for all.
inline Sweeps make_sweeps(size_t rank, IntArrayRef stride, IntArrayRef padding,
                          IntArrayRef dilation, IntArrayRef output_padding = 0) {
  Sweeps sweeps;
  for (size_t dim = 0; dim < rank; ++dim) {
    const auto read = [&](const char* name, IntArrayRef list, int64_t least) {
      OPFERRY_CHECK(list.size() == 1 || list.size() == rank, "The ", name, " ", list,
                    " does not fit a convolution over ", rank, " dimensions");
      const int64_t value = list[list.size() == 1 ? 0 : dim];
      OPFERRY_CHECK(value >= least, "The ", name, " ", list, " must be at least ", least);
      return value;
    };
    const int64_t each_side = read("padding", padding, 0);
    sweeps.push_back({read("stride", stride, 1), read("dilation", dilation, 1), each_side,
                      each_side, read("output padding", output_padding, 0)});
  }
  return sweeps;
}

/// For the paddings "valid" and "same". An odd element of padding goes to the back.
inline Sweeps make_named_sweeps(size_t rank, const Tensor& weight, IntArrayRef stride,
                                std::string_view padding, IntArrayRef dilation) {
  Sweeps sweeps = detail::make_sweeps(rank, stride, 0, dilation);
  if (padding == "valid") return sweeps;
  OPFERRY_CHECK(padding == "same", "There is no padding called ", padding);
  OPFERRY_CHECK(opferry::sizes(weight).size() == rank + 2, "The weight ", opferry::sizes(weight),
                " does not fit a convolution over ", rank, " dimensions");
  for (size_t dim = 0; dim < rank; ++dim) {
    Sweep& sweep = sweeps[dim];
    OPFERRY_CHECK(sweep.stride == 1, "The padding \"same\" needs a stride of 1, not ", stride);
    const int64_t total = sweep.reach(opferry::sizes(weight)[dim + 2]) - 1;
    sweep.front = total / 2;
    sweep.back = total - sweep.front;
  }
  return sweeps;
}

struct Convolution {
  Sweeps sweeps;
  int64_t groups;
  bool transposed;

  /// Takes an input with or without its batch dimension.
  Tensor operator()(const Tensor& input, const Tensor& weight,
                    const std::optional<Tensor>& bias) const {
    const bool is_batch = opferry::sizes(input).size() != sweeps.size() + 1;
    if (is_batch) return of_batch(input, weight, bias.value_or(Tensor()));
    return opferry::squeeze(of_batch(opferry::unsqueeze(input, 0), weight, bias.value_or(Tensor())),
                            0);
  }

  Tensor of_batch(const Tensor& input, const Tensor& weight, const Tensor& bias) const {
    const Dims sizes = result_sizes(opferry::sizes(input), opferry::sizes(weight));
    const bool has_bias = opferry::defined(bias);
    OPFERRY_CHECK(!has_bias || opferry::sizes(bias) == IntArrayRef(sizes[1]), "The bias ",
                  opferry::sizes(bias), " does not fit ", sizes[1], " output channels");
    if (opferry::size(input, 0) == 0 || opferry::size(input, 1) == 0) return nothing(input, sizes);
    OPFERRY_CHECK(opferry::numel(input) > 0 && opferry::numel(weight) > 0, "The input ",
                  opferry::sizes(input), " and the weight ", opferry::sizes(weight),
                  " must have elements");
    for (const Tensor& operand : {weight, has_bias ? bias : weight}) {
      detail::require_same_dtype(input, operand, "convolution");
      detail::require_same_device(input, operand);
    }
    const DataType dtype = opferry::dtype(input);
    OPFERRY_CHECK_NOT_IMPLEMENTED(opferry::isFloatingType(dtype),
                                  "Convolution is not implemented for ", opferry::toString(dtype));

    // A GPU takes half and bfloat16 as they are, and accumulates in float by itself.
    const DataType wide = opferry::is_cuda(input) ? dtype : detail::kernel_dtype(dtype);
    const DeviceGuard guard(opferry::device(input));
    Tensor result =
        run_kernel(detail::kernel_input(input, wide), detail::kernel_input(weight, wide));
    if (transposed) result = trim(result, sizes);
    if (has_bias) {
      Dims along_channels(sweeps.size() + 1, 1);
      along_channels[0] = sizes[1];
      result = opferry::add(result, opferry::reshape(bias, along_channels));
    }
    return opferry::contiguous(opferry::to(result, dtype), result_format(input, weight));
  }

 private:
  Dims result_sizes(IntArrayRef input, IntArrayRef weight) const {
    OPFERRY_CHECK(input.size() == sweeps.size() + 2 && weight.size() == input.size(), "The input ",
                  input, " and the weight ", weight, " do not fit a convolution over ",
                  sweeps.size(), " dimensions");
    OPFERRY_CHECK(groups > 0 && weight[0] >= groups && weight[0] % groups == 0, "The weight ",
                  weight, " cannot be split into ", groups, " groups");
    const int64_t channels = transposed ? weight[0] : weight[1] * groups;
    OPFERRY_CHECK(input[1] == channels, "With ", groups, " groups, the weight ", weight, " needs ",
                  channels, " channels, but the input is ", input);

    Dims sizes{input[0], transposed ? weight[1] * groups : weight[0]};
    for (const Sweep& sweep : sweeps) {
      const int64_t size = input[sizes.size()];
      const int64_t reach = sweep.reach(weight[sizes.size()]);
      const int64_t padding = sweep.front + sweep.back;
      // The distance between the first and the last position of the result.
      const int64_t span =
          transposed ? (size - 1) * sweep.stride + reach - 1 - padding + sweep.output_padding
                     : size + padding - reach;
      OPFERRY_CHECK(span >= 0, "The input ", input, " is too small for the weight ", weight,
                    " and this padding");
      OPFERRY_CHECK(!transposed || sweep.output_padding < std::max(sweep.stride, sweep.dilation),
                    "The output padding must be less than the stride or the dilation");
      sizes.push_back((transposed ? span : span / sweep.stride) + 1);
    }
    return sizes;
  }

  /// As in PyTorch, no channels in give no channels out.
  static Tensor nothing(const Tensor& input, Dims sizes) {
    if (opferry::size(input, 1) == 0) sizes[1] = 0;
    return opferry::new_empty(input, sizes);
  }

  static MemoryFormat result_format(const Tensor& input, const Tensor& weight) {
    const MemoryFormat format = opferry::suggest_memory_format(input);
    return format != MemoryFormat::Contiguous ? format : opferry::suggest_memory_format(weight);
  }

  /// A transposed convolution is run with no padding of either kind: Paddle's kernels refuse an
  /// output padding that only the dilation allows.
  Tensor run_kernel(const Tensor& input, const Tensor& weight) const {
    if (sweeps.size() == 1) {
      const Convolution planar{{Sweep(), sweeps[0]}, groups, transposed};
      const auto row = [](const Tensor& x) {
        return detail::kernel_input(opferry::unsqueeze(x, 2), opferry::dtype(x));
      };
      return opferry::squeeze(planar.run_kernel(row(input), row(weight)), 2);
    }
    std::vector<int> strides;
    std::vector<int> dilations;
    std::vector<int> paddings;
    for (const Sweep& sweep : sweeps) {
      strides.push_back(static_cast<int>(sweep.stride));
      dilations.push_back(static_cast<int>(sweep.dilation));
      for (const int64_t side : {sweep.front, sweep.back})
        paddings.push_back(transposed ? 0 : static_cast<int>(side));
    }
    const auto parts = static_cast<int>(groups);
    if (sweeps.size() == 2) {
      return transposed
                 ? kernel::conv2d_transpose(input, weight, strides, paddings, {}, {}, "EXPLICIT",
                                            parts, dilations)
                 : kernel::conv2d(input, weight, strides, paddings, "EXPLICIT", dilations, parts);
    }
    return transposed
               ? kernel::conv3d_transpose(input, weight, strides, paddings, {}, {}, "EXPLICIT",
                                          parts, dilations)
               : kernel::conv3d(input, weight, strides, paddings, "EXPLICIT", parts, dilations);
  }

  /// Applies both paddings to what the transposed kernel gave.
  Tensor trim(Tensor whole, IntArrayRef sizes) const {
    Dims growth;
    bool grows = false;
    for (auto sweep = sweeps.rbegin(); sweep != sweeps.rend(); ++sweep) {
      growth.insert(growth.end(), {0, sweep->output_padding});
      grows = grows || sweep->output_padding > sweep->back;
    }
    if (grows) whole = opferry::constant_pad_nd(whole, growth);
    int64_t dim = 2;
    for (const Sweep& sweep : sweeps) {
      whole = opferry::narrow(whole, dim, sweep.front, sizes[dim]);
      ++dim;
    }
    // Even a contiguous part must start where its storage does.
    return opferry::storage_offset(whole) == 0 ? whole : opferry::clone(whole);
  }
};

}  // namespace detail

inline Tensor convolution(const Tensor& input, const Tensor& weight,
                          const std::optional<Tensor>& bias, IntArrayRef stride,
                          IntArrayRef padding, IntArrayRef dilation, bool transposed,
                          IntArrayRef output_padding, int64_t groups) {
  const int64_t rank = opferry::dim(weight) - 2;
  OPFERRY_CHECK(rank >= 1 && rank <= 3, "The weight ", opferry::sizes(weight),
                " must have 3 to 5 dimensions");
  const detail::Sweeps sweeps =
      detail::make_sweeps(rank, stride, padding, dilation, output_padding);
  return detail::Convolution{sweeps, groups, transposed}.of_batch(input, weight,
                                                                  bias.value_or(Tensor()));
}

#define OPFERRY_DETAIL_CONVOLUTIONS(rank)                                                     \
  inline Tensor conv##rank##d(const Tensor& input, const Tensor& weight,                      \
                              const std::optional<Tensor>& bias = {}, IntArrayRef stride = 1, \
                              IntArrayRef padding = 0, IntArrayRef dilation = 1,              \
                              int64_t groups = 1) {                                           \
    const detail::Sweeps sweeps = detail::make_sweeps(rank, stride, padding, dilation);       \
    return detail::Convolution{sweeps, groups, false}(input, weight, bias);                   \
  }                                                                                           \
  inline Tensor conv##rank##d(const Tensor& input, const Tensor& weight,                      \
                              const std::optional<Tensor>& bias, IntArrayRef stride,          \
                              std::string_view padding, IntArrayRef dilation = 1,             \
                              int64_t groups = 1) {                                           \
    const detail::Sweeps sweeps =                                                             \
        detail::make_named_sweeps(rank, weight, stride, padding, dilation);                   \
    return detail::Convolution{sweeps, groups, false}(input, weight, bias);                   \
  }                                                                                           \
  inline Tensor conv_transpose##rank##d(                                                      \
      const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias = {},      \
      IntArrayRef stride = 1, IntArrayRef padding = 0, IntArrayRef output_padding = 0,        \
      int64_t groups = 1, IntArrayRef dilation = 1) {                                         \
    const detail::Sweeps sweeps =                                                             \
        detail::make_sweeps(rank, stride, padding, dilation, output_padding);                 \
    return detail::Convolution{sweeps, groups, true}(input, weight, bias);                    \
  }
OPFERRY_DETAIL_CONVOLUTIONS(1)
OPFERRY_DETAIL_CONVOLUTIONS(2)
OPFERRY_DETAIL_CONVOLUTIONS(3)
#undef OPFERRY_DETAIL_CONVOLUTIONS

}  // namespace opferry

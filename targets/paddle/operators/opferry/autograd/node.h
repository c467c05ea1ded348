// One call of an autograd function, with PyTorch's rules for its outputs and gradients.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "opferry/autograd/context.h"
#include "opferry/device_guard.h"

namespace opferry::detail {

/// What a gradient of some tensor has to look like.
class GradientShape {
 public:
  explicit GradientShape(const Tensor& tensor)
      : sizes_(opferry::sizes(tensor).vec()), options_(opferry::options(tensor)) {}

  Tensor zeros() const { return opferry::zeros(sizes_, options_); }

  /// Sums `gradient` over what was broadcast, and casts it. Paddle adds later gradients into the
  /// result, so nothing else may see its memory.
  Tensor fit(Tensor gradient) const {
    if (opferry::sizes(gradient) != sizes_) gradient = reduce(gradient);
    gradient = opferry::contiguous(opferry::to(gradient, options_));
    const bool is_shared =
        detail::impl(gradient).use_count() > 1 || target::allocation(gradient).use_count() > 1;
    return is_shared ? opferry::clone(gradient) : opferry::alias(gradient);
  }

 private:
  Tensor reduce(const Tensor& gradient) const {
    const IntArrayRef given = opferry::sizes(gradient);
    const auto leading = static_cast<int64_t>(given.size() - sizes_.size());
    std::vector<int64_t> axes;
    bool broadcasts = leading >= 0;
    for (int64_t i = 0; broadcasts && i < static_cast<int64_t>(given.size()); ++i) {
      if (i >= leading && given[i] == sizes_[i - leading]) continue;
      broadcasts = i < leading || sizes_[i - leading] == 1;
      axes.push_back(i);
    }
    OPFERRY_CHECK(broadcasts, "backward returned an invalid gradient: got the shape ", given,
                  " but expected one compatible with ", IntArrayRef(sizes_));
    if (opferry::numel(gradient) == 0) return zeros();
    const Tensor wide = opferry::to(gradient, promoteTypes(gradient.dtype(), kFloat));
    const OptionalDeviceGuard guard(opferry::device(gradient));
    return opferry::reshape(
        paddle::experimental::sum(opferry::contiguous(wide), axes, wide.dtype(), true), sizes_);
  }

  std::vector<int64_t> sizes_;
  TensorOptions options_;
};

class Node : public std::enable_shared_from_this<Node> {
 public:
  using UserBackward = std::function<variable_list(AutogradContext*, variable_list)>;

  explicit Node(UserBackward backward) : backward_(std::move(backward)) {}

  AutogradContext* context() { return &context_; }

  /// As in PyTorch, the tensors of a std::vector are not inputs, and those of a TensorList are.
  template <typename T>
  void add_argument(const T& argument) {
    if constexpr (std::is_same_v<T, Tensor>) {
      is_tensor_.push_back(true);
      inputs_.push_back(argument);
      context_.needs_gradient_.push_back(opferry::requires_grad(argument) && is_grad_enabled());
    } else if constexpr (std::is_same_v<T, ArrayRef<Tensor>>) {
      for (const Tensor& tensor : argument) add_argument(tensor);
    } else if constexpr (std::is_same_v<T, std::optional<Tensor>>) {
      argument&& opferry::defined(*argument) ? add_argument(*argument) : add_argument(nullptr);
    } else {
      is_tensor_.push_back(false);
    }
  }

  /// Takes what forward returned, and gives what apply returns.
  variable_list finish(variable_list outputs) {
    for (Tensor& dirty : context_.dirty_) {
      OPFERRY_CHECK(contains(outputs, dirty),
                    "A tensor that is marked dirty must be returned from forward");
      dirty.bump_inplace_version();
    }
    const variable_list sources = take_sources();
    variable_list recorded;
    for (size_t i = 0; i < outputs.size(); ++i) {
      Tensor& output = outputs[i];
      output_shapes_.emplace_back();
      if (!opferry::defined(output)) continue;
      output_shapes_.back().emplace(output);
      const bool has_gradient = !sources.empty() && is_differentiable(output);
      // A dirty input takes the new history itself. Anything else must keep its own.
      if (!contains(context_.dirty_, output)) output = opferry::alias(output);
      if (!has_gradient) continue;
      recorded_outputs_.push_back(i);
      recorded.push_back(output);
    }
    if (recorded.empty()) return outputs;

    save_tensors();
    recorded = detail::attach(sources, std::move(recorded),
                              [node = shared_from_this()](variable_list gradients) {
                                return node->backward(std::move(gradients));
                              });
    for (size_t i = 0; i < recorded.size(); ++i) outputs[recorded_outputs_[i]] = recorded[i];
    return outputs;
  }

 private:
  /// An input that needs a gradient.
  struct Source {
    size_t argument;
    GradientShape shape;
    bool is_leaf;
  };

  static bool contains(const variable_list& tensors, const Tensor& wanted) {
    return std::any_of(tensors.begin(), tensors.end(),
                       [&](const Tensor& tensor) { return opferry::is_same(tensor, wanted); });
  }

  bool is_differentiable(const Tensor& output) const {
    return (opferry::is_floating_point(output) || opferry::is_complex(output)) &&
           !contains(context_.non_differentiable_, output);
  }

  variable_list take_sources() {
    const variable_list inputs = std::exchange(inputs_, {});
    variable_list tensors;
    for (size_t argument = 0, index = 0; argument < is_tensor_.size(); ++argument) {
      if (!is_tensor_[argument] || !context_.needs_gradient_[index++]) continue;
      const Tensor& input = inputs[index - 1];
      sources_.push_back({argument, GradientShape(input), detail::is_leaf(input)});
      OPFERRY_CHECK(!sources_.back().is_leaf || !contains(context_.dirty_, input),
                    "a leaf Variable that requires grad has been used in an in-place operation");
      tensors.push_back(opferry::alias(input));
      tensors.back().set_autograd_meta(input.mutable_autograd_meta());
    }
    return tensors;
  }

  void save_tensors() {
    for (const Tensor& tensor : std::exchange(context_.to_save_, {}))
      context_.saved_.emplace_back(tensor, opferry::requires_grad(tensor));
    context_.dirty_.clear();
    context_.non_differentiable_.clear();
  }

  variable_list backward(variable_list given) {
    variable_list gradients(output_shapes_.size());
    for (size_t i = 0; i < given.size(); ++i) gradients[recorded_outputs_[i]] = std::move(given[i]);
    for (size_t i = 0; i < gradients.size() && context_.materializes_; ++i) {
      if (!opferry::defined(gradients[i]) && output_shapes_[i])
        gradients[i] = output_shapes_[i]->zeros();
    }
    const NoGradGuard no_grad;
    return select_for_sources(backward_(&context_, std::move(gradients)));
  }

  variable_list select_for_sources(variable_list gradients) const {
    while (gradients.size() > is_tensor_.size() && !opferry::defined(gradients.back()))
      gradients.pop_back();
    OPFERRY_CHECK(gradients.size() == is_tensor_.size(),
                  "backward returned an incorrect number of gradients (expected ",
                  is_tensor_.size(), ", got ", gradients.size(), ")");
    for (size_t i = 0; i < gradients.size(); ++i) {
      OPFERRY_CHECK(is_tensor_[i] || !opferry::defined(gradients[i]),
                    "backward returned a gradient at position ", i + 1,
                    ", where the argument of forward was not a tensor");
    }
    variable_list selected;
    for (const Source& source : sources_) {
      Tensor& gradient = gradients[source.argument];
      if (opferry::defined(gradient)) {
        selected.push_back(source.shape.fit(std::move(gradient)));
      } else {
        // Paddle's own backward functions crash when they are handed no gradient.
        selected.push_back(source.is_leaf ? Tensor() : source.shape.zeros());
      }
    }
    return selected;
  }

  UserBackward backward_;
  AutogradContext context_;
  std::vector<bool> is_tensor_;  ///< For each gradient that backward returns.
  variable_list inputs_;         ///< Until forward has run.
  std::vector<Source> sources_;
  std::vector<std::optional<GradientShape>> output_shapes_;
  std::vector<size_t> recorded_outputs_;
};

}  // namespace opferry::detail

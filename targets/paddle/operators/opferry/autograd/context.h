// What the forward of an autograd function leaves for its backward.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "opferry/autograd/layer.h"
#include "opferry/ivalue.h"

namespace opferry {

using variable_list = std::vector<Tensor>;
using tensor_list = std::vector<Tensor>;

inline bool any_variable_requires_grad(const variable_list& tensors) {
  return std::any_of(tensors.begin(), tensors.end(), opferry::requires_grad);
}

namespace detail {

class Node;

/// It keeps no history, which could lead back to the node that holds it.
class SavedTensor {
 public:
  explicit SavedTensor(const Tensor& tensor, bool requires_grad) : requires_grad_(requires_grad) {
    if (!opferry::defined(tensor)) return;
    tensor_ = opferry::alias(tensor);
    version_ = version();
  }

  Tensor unpack() const {
    if (!opferry::defined(tensor_)) return {};
    OPFERRY_CHECK(version() == version_,
                  "A tensor that backward needs has been modified by an inplace operation: it is "
                  "at version ",
                  version(), ", but was saved at version ", version_);
    return requires_grad_ ? detail::as_leaf(tensor_) : tensor_;
  }

 private:
  uint32_t version() const { return Tensor(tensor_).current_inplace_version(); }

  Tensor tensor_;
  uint32_t version_ = 0;
  bool requires_grad_;
};

}  // namespace detail

class AutogradContext {
 public:
  AutogradContext() = default;
  OPFERRY_DISABLE_COPY_AND_ASSIGN(AutogradContext);

  std::unordered_map<std::string, IValue> saved_data;

  void save_for_backward(variable_list tensors) { to_save_ = std::move(tensors); }
  void mark_dirty(variable_list inputs) { dirty_ = std::move(inputs); }
  void mark_non_differentiable(variable_list outputs) { non_differentiable_ = std::move(outputs); }
  void set_materialize_grads(bool materialize) { materializes_ = materialize; }

  variable_list get_saved_variables() const {
    variable_list tensors;
    for (const detail::SavedTensor& saved : saved_) tensors.push_back(saved.unpack());
    return tensors;
  }

  /// `index` counts only the arguments of forward that are tensors.
  bool needs_input_grad(size_t index) const {
    OPFERRY_CHECK(index < needs_gradient_.size(), "There is no tensor input ", index);
    return needs_gradient_[index];
  }

 private:
  friend class detail::Node;

  variable_list to_save_;
  variable_list dirty_;
  variable_list non_differentiable_;
  std::vector<detail::SavedTensor> saved_;
  std::vector<bool> needs_gradient_;
  bool materializes_ = true;
};

}  // namespace opferry

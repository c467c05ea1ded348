// Joining tensors that are already computed to Paddle's graph, through a PyLayer.
#pragma once

#include <pybind11/gil_safe_call_once.h>

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "opferry/extension.h"
#include "opferry/grad_mode.h"
#include "opferry/gradient.h"

namespace opferry::detail {

OPFERRY_HIDDEN inline const bool kChangesAutogradState = (may_change_autograd_state = true);

/// From a gradient for each output to one for each input. An undefined tensor stands for none.
using Backward = std::function<std::vector<Tensor>(std::vector<Tensor>)>;

/// The caller holds the GIL.
inline bool paddle_records_gradients() {
  return py::module_::import("paddle.base.core").attr("_has_grad")().cast<bool>();
}

inline bool is_grad_enabled() {
  if (!records_gradients) return false;
  const py::gil_scoped_acquire gil;
  return paddle_records_gradients();
}

inline bool is_leaf(const Tensor& tensor) {
  const py::gil_scoped_acquire gil;
  return py::cast(tensor).attr("is_leaf").cast<bool>();
}

/// A new tensor on the same memory, which asks for a gradient and has no history.
inline Tensor as_leaf(const Tensor& tensor) {
  const py::gil_scoped_acquire gil;
  const py::object leaf = py::cast(opferry::alias(tensor));
  leaf.attr("stop_gradient") = false;
  return leaf.cast<Tensor>();
}

/// What one node of the graph keeps. The PyLayer's context owns it.
struct LayerState {
  Backward backward;
  std::vector<Tensor> outputs;  ///< Until the PyLayer's forward has handed them on.
  bool has_failed = false;      ///< Paddle then leaks the context, so its end goes unnoticed.
};

inline LayerState& state_of(const py::capsule& capsule) {
  return **capsule.get_pointer<std::shared_ptr<LayerState>>();
}

inline py::tuple layer_forward(const py::object& context, const py::capsule& state,
                               const py::args&) {
  context.attr("state") = state;
  context.attr("set_materialize_grads")(false);
  return py::cast(std::exchange(state_of(state).outputs, {}));
}

inline py::tuple layer_backward(const py::object& context, const py::args& given) {
  LayerState& state = state_of(context.attr("state"));
  state.has_failed = true;
  OPFERRY_CHECK_NOT_IMPLEMENTED(!paddle_records_gradients(),
                                "The backward of a C++ autograd function records no graph, so it "
                                "cannot run with create_graph=True");
  std::vector<Tensor> gradients;
  for (const py::handle gradient : given)
    gradients.push_back(gradient.is_none() ? Tensor() : gradient.cast<Tensor>());

  {
    const py::gil_scoped_release released;
    gradients = state.backward(std::move(gradients));
  }
  state.has_failed = false;
  return py::cast(gradients);
}

OPFERRY_HIDDEN inline const py::object& layer_class() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> layer;
  const auto make = [] {
    const py::object base = py::module_::import("paddle.autograd").attr("PyLayer");
    py::dict members;
    members["forward"] = py::staticmethod(py::cpp_function(layer_forward));
    members["backward"] = py::staticmethod(py::cpp_function(layer_backward));
    return py::type::of(base)("CppFunction", py::make_tuple(base), members);
  };
  return layer.call_once_and_store_result(make).get_stored();
}

/// Returns `outputs` with a history that leads through `backward` to `inputs`, all of which ask for
/// gradients. No output may be the same tensor as an input, but it may share its history.
inline std::vector<Tensor> attach(const std::vector<Tensor>& inputs, std::vector<Tensor> outputs,
                                  Backward backward) {
  using Owner = std::shared_ptr<LayerState>;
  const py::gil_scoped_acquire gil;
  const Owner state =
      std::make_shared<LayerState>(LayerState{std::move(backward), std::move(outputs)});
  const py::capsule owner(new Owner(state), [](void* held) { delete static_cast<Owner*>(held); });
  const py::object results = layer_class().attr("apply")(owner, *py::cast(inputs));

  // Paddle frees the context in backward(), whatever retain_graph says, and would crash next time.
  const py::cpp_function check([alive = std::weak_ptr(state)](const py::object&) {
    OPFERRY_CHECK(!alive.expired() && !alive.lock()->has_failed,
                  "Paddle runs backward() through a custom function only once. To keep the graph, "
                  "use paddle.grad(..., retain_graph=True)");
  });
  for (const py::handle result : results) result.attr("_register_grad_hook")(check);
  return results.cast<std::vector<Tensor>>();
}

}  // namespace opferry::detail

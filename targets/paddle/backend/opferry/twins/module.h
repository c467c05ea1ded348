// Static twins for the functions of a pybind11 module. opferry/extension.h includes this last.
// A twin calls the bound function itself, so overloads, keywords and defaults need no more code.
#pragma once

#include <cstring>
#include <memory>
#include <string>

#include "opferry/grad_mode.h"
#include "opferry/twins/custom_op.h"

// libpaddle exports this, but the wheel has no header for it. It is null while a graph is built.
namespace paddle::imperative {
class Tracer;
const std::shared_ptr<Tracer>& GetCurrentTracer();  // NOLINT(readability-redundant-declaration)
}  // namespace paddle::imperative

namespace opferry::detail {

/// Set as a module loads, if it has code that gives a tensor a history or asks for its gradient.
OPFERRY_HIDDEN inline bool may_change_autograd_state = false;

/// A template, so that only the file with the module compiles it.
template <typename Call = TwinCall>
class OPFERRY_HIDDEN ModuleTwins {
 public:
  /// Takes and gives what PyInit_NAME returns.
  static PyObject* add_to(PyObject* module) {
    if (module != nullptr && PyModule_Check(module)) add_members(module);
    return module;
  }

 private:
  using Record = pybind11::detail::function_record;

  static void add_members(pybind11::handle module) {
    const std::string prefix = module.attr("__name__").cast<std::string>() + '.';
    for (const auto& [key, member] : pybind11::dict(module.attr("__dict__"))) {
      if (PyModule_Check(member.ptr())) {
        if (member.attr("__name__").template cast<std::string>() ==
            prefix + key.template cast<std::string>())
          add_members(member);
      } else if (const Record* record = record_of(member); record && record->scope.is(module)) {
        if (mentions_tensors(record)) add_function(prefix + record->name, member, *record->def);
      }
    }
  }

  static const Record* record_of(pybind11::handle function) {
    PyObject* self =
        PyCFunction_Check(function.ptr()) ? PyCFunction_GET_SELF(function.ptr()) : nullptr;
    if (self == nullptr || !PyCapsule_CheckExact(self)) return nullptr;
    const auto capsule = pybind11::reinterpret_borrow<pybind11::capsule>(self);
    if (!pybind11::detail::is_function_record_capsule(capsule)) return nullptr;
    return capsule.get_pointer<Record>();
  }

  static bool mentions_tensors(const Record* overload) {
    return overload != nullptr && (std::strstr(overload->signature, "Tensor") != nullptr ||
                                   mentions_tensors(overload->next));
  }

  static void add_function(const std::string& name, pybind11::handle function, PyMethodDef& entry) {
    const auto chooser = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(choose));
    if (entry.ml_meth == chooser) return;
    eager_ = reinterpret_cast<PyCFunctionWithKeywords>(reinterpret_cast<void (*)()>(entry.ml_meth));
    entry.ml_meth = chooser;
    Twins<Call>::add(name, [function = function.inc_ref()](Call& call) {
      run(function, call);
      return true;
    });
  }

  /// C++ gets a copy of a tensor's handle, which shares only the state that exists already. Paddle
  /// makes that when it is first asked for.
  static void share_autograd_state(pybind11::handle value) {
    if (!value) return;
    if (PyTuple_Check(value.ptr()) || PyList_Check(value.ptr())) {
      for (const pybind11::handle item : value) share_autograd_state(item);
    } else if (PyDict_Check(value.ptr())) {
      for (const auto& entry : pybind11::reinterpret_borrow<pybind11::dict>(value))
        share_autograd_state(entry.second);
    } else if (paddle::pybind::PyCheckTensor(value.ptr())) {
      pybind11::hasattr(value, "stop_gradient");
    }
  }

  /// Stands in front of pybind11's dispatcher.
  static PyObject* choose(PyObject* self, PyObject* args, PyObject* kwargs) {
    if (may_change_autograd_state) {
      share_autograd_state(args);
      share_autograd_state(kwargs);
    }
    if (paddle::imperative::GetCurrentTracer() != nullptr) return eager_(self, args, kwargs);
    try {
      // A new thread has no tracer either.
      if (pybind11::module_::import("paddle").attr("in_dynamic_mode")().template cast<bool>())
        return eager_(self, args, kwargs);
      const auto& record =
          *pybind11::reinterpret_borrow<pybind11::capsule>(self).get_pointer<Record>();
      const auto add = pybind11::module_::import("opferry_runtime.twins").attr("_add_function");
      return add(record.scope.attr(record.name), pybind11::handle(args),
                 pybind11::handle(kwargs != nullptr ? kwargs : Py_None))
          .release()
          .ptr();
    } catch (pybind11::error_already_set& error) {
      error.restore();
      return nullptr;
    }
  }

  static void run(pybind11::handle function, Call& call) {
    const pybind11::gil_scoped_acquire gil;
    const auto make = [](const auto& value) { return pybind11::cast(value); };
    pybind11::list args;
    const pybind11::dict kwargs;
    while (call.has_arguments()) {
      const std::string keyword = call.keyword();
      const auto value = call.template next<pybind11::object>(make);
      keyword.empty() ? args.append(value) : void(kwargs[keyword.c_str()] = value);
    }
    const NoGradGuard no_grad;
    PyObject* result =
        eager_(PyCFunction_GET_SELF(function.ptr()), pybind11::tuple(args).ptr(), kwargs.ptr());
    if (result == nullptr) throw Error(pybind11::error_already_set().what());
    collect(pybind11::reinterpret_steal<pybind11::object>(result), call);
  }

  static void collect(pybind11::handle result, Call& call) {
    if (PyList_Check(result.ptr()) || PyTuple_Check(result.ptr())) {
      for (const pybind11::handle item : result) collect(item, call);
    } else if (!result.is_none()) {
      call.add_result(result.cast<Tensor>());
    }
  }

  static inline PyCFunctionWithKeywords eager_ = nullptr;
};

}  // namespace opferry::detail

// The head of PyInit_NAME. The body that follows it becomes a function of its own.
#undef PYBIND11_PLUGIN_IMPL
#define PYBIND11_PLUGIN_IMPL(name)                                          \
  static PyObject* opferry_init_##name();                                   \
  extern "C" PYBIND11_EXPORT PyObject* PyInit_##name();                     \
  extern "C" PYBIND11_EXPORT PyObject* PyInit_##name() {                    \
    return ::opferry::detail::ModuleTwins<>::add_to(opferry_init_##name()); \
  }                                                                         \
  static PyObject* opferry_init_##name()

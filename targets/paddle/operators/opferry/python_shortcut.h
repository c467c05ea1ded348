// How a call from Python takes an operator's shortcut. It is written on Python's own API, since
// pybind11's dispatcher alone would take a third of the time that PyTorch needs for a whole call.
#pragma once

#include <utility>

#include "opferry/shortcut.h"

namespace opferry::detail {

class OPFERRY_HIDDEN PythonShortcut {
 public:
  /// `Operator.plan_shortcuts` calls this. It gives the shortcut its plan, and returns `call`.
  OPFERRY_COLD static PyObject* plan(PyObject*, PyObject* given) {
    const char* name = nullptr;
    PyObject* routes = nullptr;
    Shortcut::Plan plan{};
    PythonShortcut self;
    if (PyArg_ParseTuple(given, "sO!OOO!nnn", &name, &PyList_Type, &routes, &plan.inbox,
                         &plan.skipping, &PyTuple_Type, &self.parameters_, &self.most_positional_,
                         &self.result_count_, &self.returned_argument_) == 0) {
      return nullptr;
    }
    Py_INCREF(given);  // A call may still read an earlier plan, so none is freed.
    for (size_t i = 0; i < plan.routes.size(); ++i) {
      PyObject* route = PyList_GetItem(routes, static_cast<Py_ssize_t>(i));
      plan.routes[i] = {static_cast<const Kernel*>(PyLong_AsVoidPtr(PyTuple_GetItem(route, 0))),
                        PyTuple_GetItem(route, 1) == Py_True, PyTuple_GetItem(route, 2) == Py_True};
    }
    self.shortcut_ = &Shortcut::all()[name];
    self.shortcut_->follow(plan);
    static PyMethodDef method = {"call",
                                 reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call)),
                                 METH_FASTCALL, nullptr};
    const py::object capsule = own(PyCapsule_New(new PythonShortcut(self), nullptr, nullptr));
    return PyCFunction_New(&method, capsule.ptr());
  }

 private:
  /// The fields of each of `parameters_`, as `Schema.parameters` gives them.
  enum Field : uint8_t { kName, kPlainType, kConvert, kDefault };

  /// `call(args, kwargs)`, or with whether to skip Autograd and Autocast kernels after those. It
  /// gives NotImplemented for whatever the dispatcher must see, a misfit of arguments included.
  static PyObject* call(PyObject* capsule, PyObject* const* given, Py_ssize_t count) {
    const auto& self = *static_cast<const PythonShortcut*>(PyCapsule_GetPointer(capsule, nullptr));
    const bool has_skips = count == 4;
    if (paddle::imperative::GetCurrentTracer() == nullptr ||
        (!has_skips && self.shortcut_->is_python_skipping())) {
      Py_RETURN_NOTIMPLEMENTED;
    }
    try {
      const Skips skips = {has_skips && given[2] == Py_True, has_skips && given[3] == Py_True,
                           false};
      return self.run(given[0], given[1], skips).release().ptr();
    } catch (py::error_already_set& error) {
      error.restore();
    } catch (...) {
      py::detail::try_translate_exceptions();
    }
    return nullptr;
  }

  py::object run(PyObject* args, PyObject* kwargs, Skips skips) const {
    IValue::Items arguments;
    PyObject* returned = nullptr;
    const Kernel* kernel =
        bind(args, kwargs, arguments, returned) ? shortcut_->choose(arguments, skips) : nullptr;
    if (kernel == nullptr) return py::reinterpret_borrow<py::object>(Py_NotImplemented);
    paddle::pybind::EnableTensorOperantsToPhiMode();
    const IValue result = [&] {
      const py::gil_scoped_release release;
      return kernel->boxed(std::move(arguments), result_count_);
    }();
    if (returned != nullptr) return py::reinterpret_borrow<py::object>(returned);
    if (result_count_ == 0) return py::none();
    return result_count_ == 1 ? py::cast(result) : own(PySequence_Tuple(py::cast(result).ptr()));
  }

  bool bind(PyObject* args, PyObject* kwargs, IValue::Items& arguments, PyObject*& returned) const {
    const Py_ssize_t positional = PyTuple_GET_SIZE(args);
    if (positional > most_positional_) return false;
    Py_ssize_t keywords_left = PyDict_GET_SIZE(kwargs);
    arguments.reserve(PyTuple_GET_SIZE(parameters_));
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(parameters_); ++i) {
      PyObject* parameter = PyTuple_GET_ITEM(parameters_, i);
      PyObject* value = i < positional ? PyTuple_GET_ITEM(args, i) : nullptr;
      if (value == nullptr && keywords_left > 0) {
        value = PyDict_GetItem(kwargs, PyTuple_GET_ITEM(parameter, kName));
        keywords_left -= value != nullptr ? 1 : 0;
      }
      if (value == nullptr && PyTuple_GET_SIZE(parameter) > kDefault)
        value = PyTuple_GET_ITEM(parameter, kDefault);
      if (value == nullptr || !append(parameter, value, arguments)) return false;
      if (i == returned_argument_) returned = value;
    }
    return keywords_left == 0;
  }

  static bool append(PyObject* parameter, PyObject* value, IValue::Items& arguments) {
    auto* plain = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(parameter, kPlainType));
    if (Py_TYPE(value) == plain ||
        (paddle::pybind::PyCheckTensor(value) && PyType_IsSubtype(Py_TYPE(value), plain) != 0)) {
      return append(value, arguments);
    }
    if (PyIter_Check(value) != 0) return false;  // The dispatcher would find it used up.
    const auto converted = py::reinterpret_steal<py::object>(
        PyObject_CallOneArg(PyTuple_GET_ITEM(parameter, kConvert), value));
    if (!converted && PyErr_ExceptionMatches(PyExc_Exception) == 0) throw py::error_already_set();
    if (!converted) PyErr_Clear();
    return converted && append(converted.ptr(), arguments);
  }

  static bool append(PyObject* value, IValue::Items& arguments) {
    share_autograd_state(value);
    if (paddle::pybind::PyCheckTensor(value)) {
      arguments.emplace_back(paddle::pybind::CastPyArg2Tensor(value, 0));
      return true;
    }
    py::detail::make_caster<IValue> caster;
    if (!caster.load(value, true)) return false;
    arguments.push_back(py::detail::cast_op<IValue&&>(std::move(caster)));
    return true;
  }

  Shortcut* shortcut_ = nullptr;
  PyObject* parameters_ = nullptr;
  Py_ssize_t most_positional_ = 0;
  Py_ssize_t result_count_ = 0;
  Py_ssize_t returned_argument_ = -1;  ///< The one that is also the only result, if any.
};

}  // namespace opferry::detail

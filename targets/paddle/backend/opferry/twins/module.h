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

/// C++ gets a copy of a tensor's handle, which shares only the state that exists already. Paddle
/// makes that when it is first asked for.
OPFERRY_HIDDEN inline void share_autograd_state(PyObject* value) {
  if (value == nullptr) return;
  if (PyTuple_Check(value) || PyList_Check(value)) {
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(value); ++i)
      share_autograd_state(PySequence_Fast_GET_ITEM(value, i));
  } else if (PyDict_Check(value)) {
    PyObject* item = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(value, &at, nullptr, &item) != 0;)
      share_autograd_state(item);
  } else if (paddle::pybind::PyCheckTensor(value)) {
    static PyObject* const kName = PyUnicode_InternFromString("stop_gradient");
    PyObject_HasAttr(value, kName);
  }
}

/// A template, so that only the file with the module compiles it.
template <typename Call = TwinCall>
class OPFERRY_HIDDEN ModuleTwins {
 public:
  /// As the library loads. `name` is a literal of it.
  OPFERRY_COLD static PyObject* announce(const char* name) {
    Twins<Call>::join();
    return LazyModules::announce(name);
  }

  /// Takes and gives what PyInit_NAME returns.
  OPFERRY_COLD static PyObject* add_to(PyObject* module, PyObject* announcement) {
    LazyModules::mark_imported(announcement);
    if (module != nullptr && PyModule_Check(module)) add_members(module);
    return module;
  }

 private:
  using Record = pybind11::detail::function_record;
  using Object = pybind11::object;

  OPFERRY_COLD static void add_members(PyObject* module) {
    PyObject* key = nullptr;
    PyObject* member = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(PyModule_GetDict(module), &at, &key, &member) != 0;) {
      if (PyModule_Check(member)) {
        if (name_in(module, PyUnicode_AsUTF8(key)) == PyModule_GetName(member)) add_members(member);
      } else if (const Record* record = record_of(member);
                 record && record->scope.ptr() == module) {
        if (mentions_tensors(record))
          add_function(name_in(module, record->name), member, *record->def);
      }
    }
  }

  OPFERRY_COLD OPFERRY_NOINLINE static std::string name_in(PyObject* module, const char* member) {
    return std::string(PyModule_GetName(module)).append(".").append(member);
  }

  OPFERRY_COLD static const Record* record_of(PyObject* function) {
    PyObject* self = PyCFunction_Check(function) ? PyCFunction_GET_SELF(function) : nullptr;
    if (self == nullptr || !PyCapsule_CheckExact(self)) return nullptr;
    const auto capsule = pybind11::reinterpret_borrow<pybind11::capsule>(self);
    return pybind11::detail::is_function_record_capsule(capsule) ? record_in(self) : nullptr;
  }

  static const Record* record_in(PyObject* capsule) {
    return static_cast<const Record*>(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
  }

  static bool mentions_tensors(const Record* overload) {
    return overload != nullptr && (std::strstr(overload->signature, "Tensor") != nullptr ||
                                   mentions_tensors(overload->next));
  }

  static void add_function(const std::string& name, PyObject* function, PyMethodDef& entry) {
    const auto chooser = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(choose));
    if (entry.ml_meth == chooser) return;
    eager_ = reinterpret_cast<PyCFunctionWithKeywords>(reinterpret_cast<void (*)()>(entry.ml_meth));
    entry.ml_meth = chooser;
    Py_INCREF(function);
    Twins<Call>::add(name, run, function);
  }

  /// Stands in front of pybind11's dispatcher.
  static PyObject* choose(PyObject* self, PyObject* args, PyObject* kwargs) {
    if (may_change_autograd_state) {
      share_autograd_state(args);
      share_autograd_state(kwargs);
    }
    if (paddle::imperative::GetCurrentTracer() != nullptr) return eager_(self, args, kwargs);
    return choose_without_tracer(self, args, kwargs);
  }

  /// A graph is being built, or this is a new thread.
  OPFERRY_COLD static PyObject* choose_without_tracer(PyObject* self, PyObject* args,
                                                      PyObject* kwargs) {
    try {
      const Object paddle = own(PyImport_ImportModule("paddle"));
      if (own(PyObject_CallMethod(paddle.ptr(), "in_dynamic_mode", nullptr)).ptr() == Py_True)
        return eager_(self, args, kwargs);
      const Record& record = *record_in(self);
      const Object function = own(PyObject_GetAttrString(record.scope.ptr(), record.name));
      return PyObject_CallMethod(own(PyImport_ImportModule("opferry_runtime.twins")).ptr(),
                                 "_add_function", "OOO", function.ptr(), args,
                                 kwargs != nullptr ? kwargs : Py_None);
    } catch (pybind11::error_already_set& error) {
      error.restore();
      return nullptr;
    }
  }

  /// A call's arguments as Python's objects.
  struct Make {
    static Object none() { return pybind11::none(); }
    static Object text(const std::string& text) { return own(PyUnicode_FromString(text.c_str())); }
    static Object device(const std::string& name) {
      const Object devices = own(PyImport_ImportModule("paddle.device"));
      return own(PyObject_CallMethod(devices.ptr(), "Device", "s", name.c_str()));
    }
    static Object of(const Tensor& tensor) { return own(paddle::pybind::ToPyObject(tensor, true)); }
    static Object of(bool flag) { return own(PyBool_FromLong(flag ? 1 : 0)); }
    static Object of(int64_t number) { return own(PyLong_FromLongLong(number)); }
    static Object of(double number) { return own(PyFloat_FromDouble(number)); }
    static Object of(DataType dtype) {
      const Object core = own(PyImport_ImportModule("paddle.base.core"));
      return own(PyObject_CallMethod(core.ptr(), "DataType", "i", static_cast<int>(dtype)));
    }
    template <typename Next>
    static Object list(int64_t count, const Next& next) {
      Object items = own(PyList_New(0));
      while (count-- > 0) PyList_Append(items.ptr(), next().ptr());
      return items;
    }
  };

  OPFERRY_COLD static bool run(void* function, Call& call) {
    const pybind11::gil_scoped_acquire gil;
    const Object args = own(PyList_New(0));
    const Object kwargs = own(PyDict_New());
    while (call.has_arguments()) {
      const std::string keyword = call.keyword();
      const Object value = call.next(Make());
      keyword.empty() ? PyList_Append(args.ptr(), value.ptr())
                      : PyDict_SetItemString(kwargs.ptr(), keyword.c_str(), value.ptr());
    }
    const NoGradGuard no_grad;
    PyObject* self = PyCFunction_GET_SELF(static_cast<PyObject*>(function));
    collect(own(eager_(self, own(PyList_AsTuple(args.ptr())).ptr(), kwargs.ptr())).ptr(), call);
    return true;
  }

  OPFERRY_COLD static void collect(PyObject* result, Call& call) {
    if (PyList_Check(result) || PyTuple_Check(result)) {
      for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(result); ++i)
        collect(PySequence_Fast_GET_ITEM(result, i), call);
    } else if (result != Py_None) {
      call.add_result(paddle::pybind::CastPyArg2Tensor(result, 0));
    }
  }

  static inline PyCFunctionWithKeywords eager_ = nullptr;
};

}  // namespace opferry::detail

// The head of PyInit_NAME. The body that follows it becomes a function of its own.
#undef PYBIND11_PLUGIN_IMPL
#define PYBIND11_PLUGIN_IMPL(name)                                                                 \
  static PyObject* opferry_init_##name();                                                          \
  static PyObject* const opferry_module_##name =                                                   \
      ::opferry::detail::ModuleTwins<>::announce(#name);                                           \
  extern "C" PYBIND11_EXPORT PyObject* PyInit_##name();                                            \
  extern "C" PYBIND11_EXPORT PyObject* PyInit_##name() {                                           \
    return ::opferry::detail::ModuleTwins<>::add_to(opferry_init_##name(), opferry_module_##name); \
  }                                                                                                \
  static PyObject* opferry_init_##name()

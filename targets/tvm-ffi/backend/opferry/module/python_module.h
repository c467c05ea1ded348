// The module as `import` gives it: keywords, defaults and overloads work as under pybind11.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "opferry/module/definition.h"
#include "opferry/module/python_call.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

/// The arguments of a call, as Python's vectorcall lays them out.
struct Given {
  PyObject* const* objects;
  size_t positional;
  PyObject* keywords;  ///< A tuple of the names of the rest, or null.

  size_t named() const { return keywords == nullptr ? 0 : PyTuple_Size(keywords); }
  PyObject* keyword(size_t i) const {
    return PyTuple_GetItem(keywords, static_cast<Py_ssize_t>(i));
  }
  bool is_called(size_t i, const std::string& name) const {
    return !name.empty() && PyUnicode_CompareWithASCIIString(keyword(i), name.c_str()) == 0;
  }

  /// Null if the parameter is not given.
  PyObject* find(size_t position, const Parameter& parameter) const {
    if (position < positional) return objects[position];
    for (size_t i = 0; i < named(); ++i) {
      if (is_called(i, parameter.name)) return objects[positional + i];
    }
    return nullptr;
  }

  /// A keyword that names no parameter, or one that is given by position too. Null if none does.
  PyObject* stray_keyword(const Overload& overload) const {
    for (size_t i = 0; i < named(); ++i) {
      size_t position = positional;
      const size_t end = overload.parameters.size();
      while (position < end && !is_called(i, overload.parameters[position].name)) ++position;
      if (position == end) return keyword(i);
    }
    return nullptr;
  }
};

OPFERRY_COLD inline std::string why_not(const Overload& overload, size_t position,
                                        PyObject* given) {
  if (given == nullptr) return overload.name_of(position) + " is missing";
  const Object type = Object::borrowed(reinterpret_cast<PyObject*>(Py_TYPE(given)));
  return overload.name_of(position) + " cannot be this " + type.attr("__name__").text();
}

/// Empty, with a reason, if the arguments are not for this overload.
inline Object try_overload(const Overload& overload, const Given given, bool convert,
                           std::string& reason) {
  if (given.positional > overload.positional) {
    reason = "too many are given by position";
    return {};
  }
  if (PyObject* keyword = given.stray_keyword(overload)) {
    reason = "the keyword " + Object::borrowed(keyword).text() + " is unknown or given twice";
    return {};
  }
  const std::vector<Parameter>& parameters = overload.parameters;
  PythonCall call;
  Scratch<Argument> arguments;
  size_t misfit = 0;
  for (const Parameter& parameter : parameters) {
    Argument& argument = arguments.emplace_back();
    if (PyObject* object = given.find(misfit, parameter)) {
      if (!call.read(object, parameter.type, convert && parameter.converts, argument)) break;
    } else if (parameter.fallback) {
      argument.value = *parameter.fallback;
    } else {
      break;
    }
    ++misfit;
  }
  if (misfit == parameters.size()) {
    call.settle_caller();
    Any result;
    misfit = overload.call(arguments.data(), result);
    if (misfit == Overload::kCalled) return call.write(result, overload.result);
  }
  reason = why_not(overload, misfit, given.find(misfit, parameters[misfit]));
  return {};
}

/// Sets Python's error to the exception that is being handled.
OPFERRY_COLD inline PyObject* raise() {
  try {
    throw;
  } catch (const Raised&) {
    return nullptr;
  } catch (...) {
    const Failure failure = current_failure();
    PyErr_Clear();
    const Object kind = imported("builtins").find(failure.kind.c_str());
    PyErr_Format(kind ? kind.get() : PyExc_RuntimeError, "%s", failure.message.c_str());
    return nullptr;
  }
}

inline PyObject* call_function(PyObject* self, PyObject* const* objects, Py_ssize_t positional,
                               PyObject* keywords) {
  const auto& function = *static_cast<const Function*>(PyCapsule_GetPointer(self, nullptr));
  const Given given{objects, static_cast<size_t>(positional), keywords};
  try {
    std::string reason;
    // Of several overloads, one that needs no conversion comes first.
    for (int convert = function.overloads.size() == 1 ? 1 : 0; convert <= 1; ++convert) {
      for (const Overload& overload : function.overloads) {
        if (Object result = try_overload(overload, given, convert != 0, reason)) {
          return result.release();
        }
      }
    }
    function.refuse(reason);
  } catch (...) {
    return raise();
  }
}

/// A thread that Python does not know cannot wait for its lock, which the caller may be holding.
inline bool pytorch_is_deterministic() {
  static std::atomic<bool> last_answer{false};
  static PyObject* ask = nullptr;
  std::optional<gil_scoped_acquire> lock;
  if (PyGILState_Check() == 0) {
    if (PyGILState_GetThisThreadState() == nullptr) return last_answer;
    lock.emplace();
  }
  // What torch.are_deterministic_algorithms_enabled calls.
  if (ask == nullptr) ask = imported("torch._C").find("_get_deterministic_algorithms").release();
  const bool answer = ask && Object::attempt(PyObject_CallObject(ask, nullptr)).get() == Py_True;
  last_answer.store(answer, std::memory_order_relaxed);
  return answer;
}

/// The first argument is the new object, and the constructors take the rest.
inline PyObject* construct(PyObject* constructors, PyObject* const* objects, Py_ssize_t positional,
                           PyObject* keywords) {
  try {
    OPFERRY_CHECK_TYPE(positional > 0, "__init__() needs an object");
    attach(Object::borrowed(objects[0]),
           Object::result(call_function(constructors, objects + 1, positional - 1, keywords)));
    Py_RETURN_NONE;
  } catch (...) {
    return raise();
  }
}

/// Python refers to `function` for good. `entry` gets it in a capsule.
OPFERRY_COLD inline Object builtin_for(Function& function, const Object& module_name,
                                       decltype(&call_function) entry = call_function) {
  auto* method =
      new PyMethodDef{function.name.c_str(), as_method(entry), METH_FASTCALL | METH_KEYWORDS,
                      (new std::string(function.doc()))->c_str()};
  const Object self = Object::result(PyCapsule_New(&function, nullptr, nullptr));
  return Object::result(PyCFunction_NewEx(method, self.get(), module_name.get()));
}

/// `scope` is a module, or a class in the module `name`.
OPFERRY_COLD inline void populate(const Object& scope, const Object& name, Contents& contents) {
  for (Function& function : contents.functions) {
    const bool constructs = function.is_method && function.name == "__init__";
    const Object builtin = builtin_for(function, name, constructs ? construct : call_function);
    scope.set(function.name.c_str(),
              function.is_method ? Object::result(PyInstanceMethod_New(builtin.get())) : builtin);
  }
  if (contents.bound != nullptr) {
    scope.set("__module__", name);
    if (contents.find("__eq__") && !contents.find("__hash__")) {
      scope.set("__hash__", Object::borrowed(Py_None));
    }
  }
  const auto accessor = [&](Function& function) {
    return function.overloads.empty() ? Object::borrowed(Py_None) : builtin_for(function, name);
  };
  for (auto& [getter, setter] : contents.properties) {
    scope.set(getter.name.c_str(),
              imported("builtins").attr("property")(accessor(getter), accessor(setter)));
  }
  for (Contents& part : contents.submodules) {
    const std::string path = name.text() + "." + part.name;
    const Object inner = part.bound != nullptr ? python_class(*part.bound).type
                                               : Object::borrowed(PyImport_AddModule(path.c_str()));
    if (!inner) throw Raised();
    populate(inner, part.bound != nullptr ? name : string(path), part);
    scope.set(part.name.c_str(), inner);
  }
}

/// Comes last, since a constant may be an instance of any of the classes.
OPFERRY_COLD inline void set_constants(const Object& scope, const Contents& contents) {
  for (const Attribute& attribute : contents.attributes) {
    PythonCall call;
    call.settle_caller();
    scope.set(attribute.name.c_str(), call.write(attribute.value, attribute.type));
  }
  for (const Contents& part : contents.submodules) {
    set_constants(scope.attr(part.name.c_str()), part);
  }
}

}  // namespace opferry::detail::python

#pragma GCC visibility pop

#include "opferry/module/registry.h"

#include <algorithm>
#include <list>
#include <string>
#include <utility>
#include <vector>

#include "opferry/module/python_module.h"

namespace opferry::detail {
namespace {

using python::Object;

std::string schema_list(const std::vector<Type>& types, bool is_named);

std::string schema_type(const Type& type) {
  switch (type.kind) {
    case Type::kNumber:
      return "Scalar";
    case Type::kDtype:
      return "ScalarType";
    case Type::kDevice:
      return "Device";
    case Type::kOptional:
      return schema_type(type.parts.front()) + "?";
    case Type::kList:
    case Type::kSizes:
      return schema_type(type.parts.front()) + "[]";
    case Type::kNone:
    case Type::kTuple:
      return schema_list(type.parts, false);
    default:
      return type.name();
  }
}

std::string schema_list(const std::vector<Type>& types, bool is_named) {
  std::string list;
  for (size_t i = 0; i < types.size(); ++i) {
    list.append(i == 0 ? "" : ", ").append(schema_type(types[i]));
    if (is_named) list.append(" _").append(std::to_string(i));
  }
  return "(" + list + ")";
}

/// Python's lock guards it.
std::list<Registration>& pending() {
  static auto& registrations = *new std::list<Registration>;
  return registrations;
}

/// What a kernel raises for arguments that are not for it, so that another overload can be tried.
PyObject* misfit_error = nullptr;

PyObject* call_kernel(PyObject* self, PyObject* const* objects, Py_ssize_t count, PyObject*) {
  const auto& function = *static_cast<const Function*>(PyCapsule_GetPointer(self, nullptr));
  try {
    std::string reason;
    const python::Given given{objects, static_cast<size_t>(count), nullptr};
    if (Object result = python::try_overload(function.overloads.front(), given, true, reason)) {
      return result.release();
    }
    return PyErr_Format(misfit_error, "%s", reason.c_str());
  } catch (...) {
    return python::raise();
  }
}

Object builtin_for(const std::string& name, Overload kernel) {
  return python::builtin_for(*new Function{name, {std::move(kernel)}}, {}, call_kernel);
}

bool any_on_gpu(const std::vector<Tensor>& tensors) {
  return std::any_of(tensors.begin(), tensors.end(),
                     [](const Tensor& tensor) { return opferry::is_cuda(tensor); });
}

/// Returns any_on_gpu, and (namespace, text, key, kernel or None) for each registration.
PyObject* take_registrations(PyObject*, PyObject* error_type) {
  try {
    Py_XSETREF(misfit_error, Object::borrowed(error_type).release());
    target::gpu::deterministic_flag().follow(python::pytorch_is_deterministic);
    const Object entries = Object::result(PyList_New(0));
    for (Registration& each : std::exchange(pending(), {})) {
      const Object kernel =
          each.kernel ? builtin_for(each.text, std::move(*each.kernel)) : Object::borrowed(Py_None);
      entries.attr("append")(Object::result(Py_BuildValue(
          "sssO", each.space.c_str(), each.text.c_str(), each.key.c_str(), kernel.get())));
    }
    const Object probe =
        builtin_for("any_on_gpu", Typed<decltype(std::function(any_on_gpu))>::overload(any_on_gpu));
    return PyTuple_Pack(2, probe.get(), entries.get());
  } catch (...) {
    return python::raise();
  }
}

/// An error is only printed, since the main thread may be doing anything by now.
int announce(void*) {
  try {
    Object::result(PyImport_ImportModule("opferry_runtime.ffi_ops")).attr("synchronize")();
  } catch (const python::Raised&) {
    PyErr_WriteUnraisable(nullptr);
  }
  return 0;
}

/// Python code must not run inside dlopen: it could hand its lock to a thread that then waits for
/// the loader's. So this only leaves word, which the main thread acts on at its next instruction.
void leave_word() {
  constexpr const char* kInbox = "_opferry_ffi_libraries_1";
  static PyMethodDef take{"take_registrations", take_registrations, METH_O, nullptr};
  if (PySys_GetObject(kInbox) == nullptr) {
    PySys_SetObject(kInbox, Object::result(PyList_New(0)).get());
  }
  PyList_Append(PySys_GetObject(kInbox), Object::result(PyCFunction_New(&take, nullptr)).get());
  Py_AddPendingCall(announce, nullptr);
  stay_loaded();
}

}  // namespace

void submit(Registration registration) {
  if (Py_IsInitialized() == 0) return;
  const gil_scoped_acquire lock;
  if (pending().empty()) leave_word();
  pending().push_back(std::move(registration));
}

std::string schema_of(const Overload& kernel) {
  std::vector<Type> types;
  types.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) types.push_back(parameter.type);
  return schema_list(types, true) + " -> " + schema_type(kernel.result);
}

}  // namespace opferry::detail

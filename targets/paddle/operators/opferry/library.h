// Registering operators. The dispatcher is in Python, behind opferry_runtime.ops, so that all
// libraries of a process share one, as they share PyTorch's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "opferry/dispatch_key.h"
#include "opferry/python_shortcut.h"
#include "opferry/twins/kernels.h"

namespace opferry {

template <typename T>
class OPFERRY_HIDDEN class_;

class CppFunction {
 public:
  template <typename Function,
            typename = decltype(std::function(std::declval<std::decay_t<Function>>()))>
  CppFunction(Function&& function) {  // NOLINT(bugprone-forwarding-reference-overload)
    std::function typed(std::decay_t<Function>(std::forward<Function>(function)));
    signature_ = detail::infer_signature(typed);
    kernel_ = detail::Kernel(typed);
  }

  /// Leaves the call to the next kernel in line.
  static CppFunction makeFallthrough() { return {}; }

 private:
  friend class Library;
  template <typename T>
  friend class class_;
  friend CppFunction dispatch(DispatchKey key, CppFunction function);

  CppFunction() = default;

  detail::Kernel kernel_;
  std::string signature_;
  std::optional<DispatchKey> key_;
};

inline CppFunction dispatch(DispatchKey key, CppFunction function) {
  function.key_ = key;
  return function;
}
inline CppFunction dispatch(DeviceType type, CppFunction function) {
  return dispatch(type == kCUDA ? DispatchKey::CUDA : DispatchKey::CPU, std::move(function));
}

namespace detail {

/// An operator's schema or one of its kernels; or a custom class or one of its members.
struct Registration {
  std::string space;
  std::string name;    ///< Empty for an operator's schema.
  std::string schema;  ///< Empty for an operator's kernel.
  std::string key;     ///< A dispatch key, or the kind of a member.
  BoxedKernel kernel;
  IValue::Items parameters = {};  ///< Of a method: (name) or (name, default) for each, or nothing.
  const Kernel* own = nullptr;    ///< Of an operator: `kernel`, for its shortcut.
};

OPFERRY_HIDDEN inline std::vector<Registration>& pending_registrations() {
  static std::vector<Registration> pending;
  return pending;
}

OPFERRY_HIDDEN inline PyObject* take_registrations(PyObject*, PyObject*) {
  if (!prepare_module()) return nullptr;
  // By a kernel's name, the dispatcher tells whether it has a static twin, and in which library.
  const std::string library = opferry::str("library_", OwnKernels::identity());
  static PyMethodDef plan = {"plan", PythonShortcut::plan, METH_VARARGS, nullptr};
  const py::object planner = own(PyCFunction_New(&plan, nullptr));
  py::list entries;
  for (Registration& entry : std::exchange(pending_registrations(), {})) {
    py::object kernel = py::none();
    if (entry.kernel) {
      kernel = py::cpp_function(std::move(entry.kernel), py::name(library.c_str()),
                                py::call_guard<py::gil_scoped_release>());
    }
    entries.append(py::make_tuple(entry.space, entry.name, entry.schema, entry.key, kernel,
                                  entry.parameters, planner,
                                  reinterpret_cast<uintptr_t>(entry.own)));
  }
  return entries.release().ptr();
}

/// This runs inside dlopen, where running Python code could deadlock. So it only leaves a function
/// in a list, which the dispatcher empties before it does anything else.
OPFERRY_HIDDEN inline void submit(Registration entry) {
  if (Py_IsInitialized() == 0) return;
  const PyGILState_STATE state = PyGILState_Ensure();
  if (pending_registrations().empty()) {
    constexpr const char* kInbox = "_opferry_libraries";
    static PyMethodDef take = {"take_registrations", take_registrations, METH_NOARGS, nullptr};
    if (PySys_GetObject(kInbox) == nullptr) PySys_SetObject(kInbox, py::list().ptr());
    py::reinterpret_borrow<py::list>(PySys_GetObject(kInbox))
        .append(py::reinterpret_steal<py::object>(PyCFunction_New(&take, nullptr)));
  }
  pending_registrations().push_back(std::move(entry));
  PyGILState_Release(state);
}

}  // namespace detail

/// Hints for torch.compile, which has no counterpart.
enum class Tag : uint8_t { ignored };

class OPFERRY_HIDDEN Library {
 public:
  Library(std::string space, std::string key) : space_(std::move(space)), key_(std::move(key)) {}

  Library& def(const std::string& schema, const std::vector<Tag>& = {}) {
    detail::submit({space_, "", schema, "", nullptr});
    return *this;
  }

  /// A bare name takes its schema from the function's type.
  Library& def(const std::string& name_or_schema, CppFunction function,
               const std::vector<Tag>& = {}) {
    const size_t parameters = name_or_schema.find('(');
    def(parameters == std::string::npos ? name_or_schema + function.signature_ : name_or_schema);
    return impl(name_or_schema.substr(0, parameters), std::move(function));
  }

  Library& impl(const std::string& name, CppFunction function) {
    const std::string key = function.key_ ? toString(*function.key_) : key_;
    std::string full = name.find("::") == std::string::npos ? space_ + "::" + name : name;
    full.erase(std::remove(full.begin(), full.end(), ' '), full.end());
    detail::OwnKernels::add(full, key, function.kernel_.boxed);
    detail::Shortcut::all()[full];
    const auto* own = new detail::Kernel(std::move(function.kernel_));  // Plans point to it.
    detail::submit({space_, name, "", key, own->boxed, {}, own});
    return *this;
  }

  template <typename Key>
  Library& impl(const std::string& name, Key key, CppFunction function) {
    return impl(name, opferry::dispatch(key, std::move(function)));
  }

  /// Needs opferry/custom_class.h.
  template <typename T>
  opferry::class_<T> class_(const std::string& name) {
    return opferry::class_<T>(space_, name);
  }

  // These say where the fake kernels are. The package imports that module itself.
  Library& set_python_module(const char*, const char* = "") { return *this; }
  Library& impl_abstract_pystub(const char*, const char* = "") { return *this; }

 private:
  std::string space_;
  std::string key_;
};

class RegisterOperators {
 public:
  RegisterOperators() = default;
  RegisterOperators(const std::string& name_or_schema, CppFunction function) {
    op(name_or_schema, std::move(function));
  }

  RegisterOperators op(const std::string& name_or_schema, CppFunction function) const {
    Library("", "CatchAll").def(name_or_schema, std::move(function));
    return *this;
  }

  // Written out, so that compilers do not call the variable unused.
  ~RegisterOperators() {}  // NOLINT(modernize-use-equals-default)
};

}  // namespace opferry

#define OPFERRY_DETAIL_LIBRARY(space, key, library, id)                                  \
  static void OPFERRY_CONCATENATE(opferry_register_, id)(::opferry::Library&);           \
  [[maybe_unused]] static const bool OPFERRY_CONCATENATE(opferry_registered_, id) = [] { \
    ::opferry::Library opferry_library(OPFERRY_STRINGIZE(space), key);                   \
    OPFERRY_CONCATENATE(opferry_register_, id)(opferry_library);                         \
    return true;                                                                         \
  }();                                                                                   \
  void OPFERRY_CONCATENATE(opferry_register_, id)(                                       \
      [[maybe_unused]] ::opferry::Library & library) /* NOLINT(bugprone-macro-parentheses) */

/// Each is followed by a block that calls `library.def` or `library.impl`.
#define OPFERRY_LIBRARY(space, library) \
  OPFERRY_DETAIL_LIBRARY(space, "CatchAll", library, __COUNTER__)
#define OPFERRY_LIBRARY_IMPL(space, key, library) \
  OPFERRY_DETAIL_LIBRARY(space, OPFERRY_STRINGIZE(key), library, __COUNTER__)

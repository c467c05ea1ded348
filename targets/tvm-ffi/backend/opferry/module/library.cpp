#include "opferry/module/library.h"

#include <dlfcn.h>

#include <cstring>
#include <memory>
#include <optional>
#include <string>

#include "opferry/context.h"
#include "opferry/module/ffi_module.h"
#include "opferry/module/python_module.h"

namespace opferry {

gil_scoped_release::gil_scoped_release()
    : state_(PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {}
gil_scoped_release::~gil_scoped_release() {
  if (state_ != nullptr) PyEval_RestoreThread(state_);
}

gil_scoped_acquire::gil_scoped_acquire() : state_(PyGILState_Ensure()) {}
gil_scoped_acquire::~gil_scoped_acquire() {
  PyGILState_Release(static_cast<PyGILState_STATE>(state_));
}

void detail::Overload::add(const arg& given) {
  OPFERRY_CHECK(named < parameters.size(), "The name '", given.name, "' has no parameter left");
  Parameter& parameter = parameters[named++];
  parameter.name = given.name;
  parameter.fallback = given.fallback;
  parameter.converts = given.converts;
}

detail::Function& Module::add(const char* name, detail::Overload&& overload) {
  detail::Function* function = contents_->find(name);
  if (function == nullptr) function = &contents_->functions.emplace_back();
  function->name = name;
  function->overloads.push_back(std::move(overload));
  return *function;
}

namespace detail {
namespace {

/// After the module's own functions, which are tried first if they have these names.
void add_determinism_switch(Module& module) {
  const auto use = [](std::optional<bool> mode, bool warn_only) {
    global_context().setDeterministicAlgorithms(mode.value_or(false), warn_only);
    if (!mode) target::gpu::deterministic_flag().unset();
  };
  module.def("use_deterministic_algorithms", use, arg("mode"), kw_only(), arg("warn_only") = false,
             "Sets this module's switch. With None, as at first, it follows PyTorch's.");
  module.def("are_deterministic_algorithms_enabled",
             [] { return global_context().deterministicAlgorithms(); });
}

int load(void* library, const TVMFFIAny*, int32_t, TVMFFIAny* result) {
  return reporting_to_ffi([&] {
    const gil_scoped_acquire lock;  // As for an import.
    *reinterpret_cast<Any*>(result) = tvm::ffi::Module(
        tvm::ffi::make_object<FfiModule>(static_cast<Library*>(library)->contents()));
  });
}

struct PythonDefinition {
  PyModuleDef definition;
  Library* library;
};

int execute(PyObject* module) {
  try {
    Library& library = *reinterpret_cast<PythonDefinition*>(PyModule_GetDef(module))->library;
    const python::Object scope = python::Object::borrowed(module);
    python::populate(scope, scope.attr("__name__"), library.contents());
    python::set_constants(scope, library.contents());
    return 0;
  } catch (...) {
    python::raise();
    return -1;
  }
}

}  // namespace

void stay_loaded() {
  if (Dl_info found{}; dladdr(reinterpret_cast<void*>(execute), &found) != 0) {
    dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

Library::Library(const char* name, Body body) : name_(name), body_(body) {
  // Several libraries may have modules of one name, but not at one address.
  auto digits = reinterpret_cast<uintptr_t>(this);
  for (size_t i = std::strlen(embedded_.kind); i < sizeof embedded_.kind; ++i, digits /= 16) {
    embedded_.kind[i] = "0123456789abcdef"[digits % 16];
  }
  tvm::ffi::Function::SetGlobal(
      "ffi.Module.load_from_bytes." + std::string(embedded_.kind, sizeof embedded_.kind),
      tvm::ffi::Function::FromExternC(this, load, nullptr), /*override=*/true);
  stay_loaded();
}

Contents& Library::contents() {
  if (contents_ != nullptr) return *contents_;
  target::gpu::deterministic_flag().follow(python::pytorch_is_deterministic);
  auto made = std::make_unique<Contents>();
  Module module(*made);
  body_(module);
  add_determinism_switch(module);
  contents_ = made.release();
  return *contents_;
}

PyObject* Library::python_definition() {
  // In two phases, so that modules of one name in different packages stay apart.
  static PyModuleDef_Slot slots[] = {{Py_mod_exec, reinterpret_cast<void*>(execute)}, {0, nullptr}};
  auto* kept = new PythonDefinition{
      {PyModuleDef_HEAD_INIT, name_, nullptr, 0, nullptr, slots, nullptr, nullptr, nullptr}, this};
  return PyModuleDef_Init(&kept->definition);
}

}  // namespace detail
}  // namespace opferry

// A pybind11 module knows its functions only once it is imported. A process that serves a model
// just loads the library, so the first twin that needs the module imports it.
#pragma once

#include <Python.h>
#include <dlfcn.h>

#include "opferry/macros.h"

namespace opferry::detail {

/// `sys` has a list of them, which all libraries share. Each is [the last part of its name, its
/// file], and is emptied when it is imported.
struct OPFERRY_HIDDEN LazyModules {
  /// Runs inside dlopen, so it runs no Python code. Gives null if there is no interpreter.
  OPFERRY_COLD static PyObject* announce(const char* name) {
    Dl_info library;
    if (Py_IsInitialized() == 0 || dladdr(name, &library) == 0) return nullptr;
    const PyGILState_STATE state = PyGILState_Ensure();
    if (PySys_GetObject(kList) == nullptr) PySys_SetObject(kList, PyList_New(0));
    PyObject* entry = Py_BuildValue("[sN]", name, PyUnicode_DecodeFSDefault(library.dli_fname));
    PyList_Append(PySys_GetObject(kList), entry);
    PyGILState_Release(state);
    return entry;
  }

  static void mark_imported(PyObject* entry) {
    if (entry != nullptr) PyList_SetSlice(entry, 0, PY_SSIZE_T_MAX, nullptr);
  }

  /// Imports the module that `function` is in, if just one of those that wait can be it.
  OPFERRY_COLD static bool import_for(const char* function) {
    if (Py_IsInitialized() == 0) return false;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject* scope = Py_BuildValue("{ss}", "function", function);
    PyObject* result = PyRun_String(kImport, Py_file_input, scope, scope);
    if (result == nullptr) PyErr_WriteUnraisable(nullptr);
    const bool is_imported = PyDict_GetItemString(scope, "module") != nullptr;
    Py_DecRef(result);
    Py_DecRef(scope);
    PyGILState_Release(state);
    return is_imported;
  }

 private:
  static constexpr const char* kList = "_opferry_modules";
  // Many packages call theirs `_C`. Then the folders must be those of the package.
  static constexpr const char* kImport = R"(
import importlib.machinery, importlib.util, pathlib, sys
parts = function.split(".")[:-1]
waiting = getattr(sys, "_opferry_modules", ())
found = [(e, parts[: n + 1]) for e in waiting for n, part in enumerate(parts) if e[:1] == [part]]
if len(found) > 1:
    found = [(e, name) for e, name in found
             if [*pathlib.Path(e[1]).parent.parts, e[0]][-len(name) :] == name]
    found = [each for each in found if len(each[1]) == max(len(name) for _, name in found)]
if len(found) == 1:
    entry, name = found[0]
    loader = importlib.machinery.ExtensionFileLoader(".".join(name), entry[1])
    entry.clear()
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(loader.name, loader))
)";
};

}  // namespace opferry::detail

// The tensor runtime together with OPFERRY_MODULE: what an extension module's source includes.
#pragma once

// Code written for torch/extension.h gets these without asking, beside those of tensor.h.
#include <forward_list>
#include <list>
#include <queue>
#include <stack>
#include <thread>

#include "opferry/module/library.h"
#include "opferry/print.h"
#include "opferry/tensor.h"

// So that `namespace py = pybind11` and `using namespace py::literals` still compile.
#ifndef PYBIND11_NAMESPACE
namespace pybind11::literals {
using opferry::literals::operator""_a;
}  // namespace pybind11::literals
#endif
namespace py = pybind11;

/// `OPFERRY_MODULE(name, m) { m.def(...); }` makes the library both a Python module and one of
/// TVM FFI.
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier)
#define OPFERRY_MODULE(name, variable)                                                      \
  OPFERRY_COLD static void opferry_module_body(::opferry::Module&);                         \
  extern "C" {                                                                              \
  OPFERRY_EXPORT ::opferry::detail::Library __tvm_ffi__library_bin(OPFERRY_STRINGIZE(name), \
                                                                   opferry_module_body);    \
  OPFERRY_EXPORT ::_object* OPFERRY_CONCATENATE(PyInit_, name)() {                          \
    return __tvm_ffi__library_bin.python_definition();                                      \
  }                                                                                         \
  }                                                                                         \
  void opferry_module_body([[maybe_unused]] ::opferry::Module& variable)
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)

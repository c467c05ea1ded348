// The little of Python's C API that the module needs, with ownership and exceptions.
#pragma once

#include <Python.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opferry/macros.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

/// Python's own error is set.
struct Raised {};

/// One reference, or none.
class Object {
 public:
  Object() = default;
  Object(const Object& other) : pointer_(other.pointer_) { Py_XINCREF(pointer_); }
  Object(Object&& other) noexcept : pointer_(other.release()) {}
  Object& operator=(Object other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~Object() { Py_XDECREF(pointer_); }

  /// What a call of the C API has returned.
  static Object result(PyObject* fresh) {
    if (fresh == nullptr) throw Raised();
    return Object(fresh);
  }
  /// The same for a call that may fail.
  static Object attempt(PyObject* fresh) {
    if (fresh == nullptr) PyErr_Clear();
    return Object(fresh);
  }
  static Object borrowed(PyObject* pointer) {
    Py_XINCREF(pointer);
    return Object(pointer);
  }

  PyObject* get() const { return pointer_; }
  PyObject* release() { return std::exchange(pointer_, nullptr); }
  explicit operator bool() const { return pointer_ != nullptr; }

  Object attr(const char* name) const { return result(PyObject_GetAttrString(pointer_, name)); }
  /// Empty if this is, or has no such attribute.
  Object find(const char* name) const {
    return pointer_ != nullptr ? attempt(PyObject_GetAttrString(pointer_, name)) : Object();
  }
  void set(const char* name, const Object& value) const {
    if (PyObject_SetAttrString(pointer_, name, value.get()) != 0) throw Raised();
  }

  template <typename... Objects>
  Object operator()(const Objects&... arguments) const {
    return result(PyObject_CallFunctionObjArgs(pointer_, arguments.get()..., nullptr));
  }

  /// Python's str().
  std::string text() const {
    const Object string = result(PyObject_Str(pointer_));
    const char* bytes = PyUnicode_AsUTF8(string.get());
    if (bytes == nullptr) throw Raised();
    return bytes;
  }

 private:
  explicit Object(PyObject* pointer) : pointer_(pointer) {}

  PyObject* pointer_ = nullptr;
};

inline Object integer(long long value) { return Object::result(PyLong_FromLongLong(value)); }
inline Object string(std::string_view text) {
  return Object::result(
      PyUnicode_FromStringAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

/// Empty unless the program has imported it.
inline Object imported(const char* name) {
  PyObject* module = PyDict_GetItemString(PyImport_GetModuleDict(), name);
  return Object::borrowed(module != Py_None ? module : nullptr);
}

/// A vector that leaves its memory to the next of its type. Python's lock guards that.
template <typename T>
class Scratch : public std::vector<T> {
 public:
  Scratch() { this->swap(spare()); }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Scratch);
  ~Scratch() {
    this->clear();
    this->swap(spare());
  }

 private:
  static std::vector<T>& spare() {
    static auto& kept = *new std::vector<T>;
    return kept;
  }
};

template <typename Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

}  // namespace opferry::detail::python

#pragma GCC visibility pop

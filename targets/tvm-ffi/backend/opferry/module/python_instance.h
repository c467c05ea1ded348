// Bound classes as Python's classes, whose objects each hold an instance in a capsule.
#pragma once

#include <map>
#include <optional>
#include <typeindex>

#include "opferry/module/python_object.h"
#include "opferry/module/values.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

inline constexpr const char* kInstanceSlot = "_opferry_instance";

struct PythonClass {
  Object type;
  Object by_address;  ///< Its objects, weakly, so that one instance is always one object.
};

OPFERRY_COLD inline Object subclass(const char* name, const Object& bases, const Object& members) {
  return imported("builtins").attr("type")(string(name), bases, members);
}

/// The one class that has slots, so that another may have several bases.
OPFERRY_COLD inline const Object& root_class() {
  static const auto& root =
      *new Object(subclass("Instance", Object::result(PyTuple_New(0)),
                           Object::result(Py_BuildValue("{s(ss)ss}", "__slots__", kInstanceSlot,
                                                        "__weakref__", "__module__", "opferry"))));
  return root;
}

/// Stands until the class binds a constructor, since that of a base would make a base.
inline PyObject* refuse_to_construct(PyObject* name, PyObject*, PyObject*) {
  return PyErr_Format(PyExc_TypeError, "%U: No constructor defined!", name);
}

/// Made when it is first needed, with no members.
inline const PythonClass& python_class(const std::type_info& type) {
  static auto& classes = *new std::map<std::type_index, PythonClass>;
  if (const auto known = classes.find(type); known != classes.end()) return known->second;
  OPFERRY_CHECK_TYPE(bound_classes().count(type) != 0, "The class ", class_name(type),
                     " is not bound in this module");
  const BoundClass& bound = bound_classes().at(type);
  const Object bases = Object::result(PyList_New(0));
  for (const BoundClass::Base& base : bound.bases) {
    bases.attr("append")(python_class(*base.type).type);
  }
  if (bound.bases.empty()) bases.attr("append")(root_class());
  static PyMethodDef refusal{"__init__", as_method(refuse_to_construct),
                             METH_VARARGS | METH_KEYWORDS, nullptr};
  const Object members = Object::result(Py_BuildValue(
      "{s()sN}", "__slots__", "__init__", PyCFunction_New(&refusal, string(bound.name).get())));
  return classes[type] = {
             subclass(bound.name.c_str(), Object::result(PyList_AsTuple(bases.get())), members),
             Object::result(PyImport_ImportModule("weakref")).attr("WeakValueDictionary")()};
}

inline Object capsule_for(const Any& instance) {
  return Object::result(PyCapsule_New(new Any(instance), kInstanceSlot, [](PyObject* capsule) {
    delete static_cast<Any*>(PyCapsule_GetPointer(capsule, kInstanceSlot));
  }));
}

inline const Any& held_by(const Object& capsule) {
  return *static_cast<Any*>(PyCapsule_GetPointer(capsule.get(), kInstanceSlot));
}

/// Nothing for another kind of object, or one whose constructor has not run.
inline std::optional<AnyView> instance_in(const Object& object) {
  // A class may bind a __getattr__ of its own.
  const Object capsule =
      Object::attempt(PyObject_GenericGetAttr(object.get(), string(kInstanceSlot).get()));
  if (PyCapsule_IsValid(capsule.get(), kInstanceSlot) == 0) return std::nullopt;
  return std::optional<AnyView>(std::in_place, held_by(capsule));
}

inline Object address_of(const Instance& instance) {
  return Object::result(PyLong_FromVoidPtr(instance.object().get()));
}

inline void attach(const Object& object, const Object& capsule) {
  OPFERRY_CHECK_TYPE(PyCapsule_IsValid(capsule.get(), kInstanceSlot) != 0,
                     "The constructor returned a null pointer");
  if (instance_in(object)) return;  // C++ may still refer to the first.
  const Instance& instance = *held_by(capsule).as<Instance>();
  // A class may bind a __setattr__ of its own.
  if (PyObject_GenericSetAttr(object.get(), string(kInstanceSlot).get(), capsule.get()) != 0) {
    throw Raised();
  }
  python_class(instance.type()).by_address.attr("__setitem__")(address_of(instance), object);
}

inline Object object_for(const Any& value) {
  const Instance& instance = *value.as<Instance>();
  const PythonClass& bound = python_class(instance.type());
  Object object = bound.by_address.attr("get")(address_of(instance));
  if (object.get() != Py_None) return object;
  object = bound.type.attr("__new__")(bound.type);
  attach(object, capsule_for(value));
  return object;
}

}  // namespace opferry::detail::python

#pragma GCC visibility pop

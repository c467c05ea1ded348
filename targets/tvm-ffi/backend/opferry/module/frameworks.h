// The array libraries that may call: how their arrays come in, and how results go back.
//
// PyTorch and Paddle offer DLPack's exchange API, which is fast and brings stream and allocator.
// The others have only the Python protocol, which brings neither.
#pragma once

#include <cstdint>
#include <list>
#include <string>

#include "opferry/metadata.h"
#include "opferry/module/library.h"
#include "opferry/module/python_object.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

/// What is known of one Python type.
struct Framework {
  Object type;
  bool has_arrays = false;
  const DLPackExchangeAPI* exchange = nullptr;
  Object package = {};  ///< What has `from_dlpack`; empty if nothing does.
  std::string name = {};
};

OPFERRY_COLD inline const DLPackExchangeAPI* exchange_api_of(const Object& type) {
  const Object capsule = type.find("__dlpack_c_exchange_api__");
  if (PyCapsule_IsValid(capsule.get(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* header = static_cast<const DLPackExchangeAPIHeader*>(
      PyCapsule_GetPointer(capsule.get(), "dlpack_exchange_api"));
  while (header != nullptr && header->version.major != DLPACK_MAJOR_VERSION) {
    header = header->prev_api;
  }
  const auto* exchange = reinterpret_cast<const DLPackExchangeAPI*>(header);
  return exchange != nullptr && exchange->dltensor_from_py_object_no_sync ? exchange : nullptr;
}

OPFERRY_COLD inline Framework examine(const Object& type) {
  Framework framework{type};
  framework.exchange = exchange_api_of(type);
  framework.has_arrays = framework.exchange != nullptr || type.find("__dlpack__");
  // From the base class on, since a subclass belongs to some other package.
  const Object bases = type.attr("__mro__");
  for (Py_ssize_t i = PyTuple_Size(bases.get()); i-- > 0 && !framework.package;) {
    const std::string path =
        Object::borrowed(PyTuple_GetItem(bases.get(), i)).attr("__module__").text();
    const std::string name = path.substr(0, path.find('.'));
    if (const Object package = imported(name.c_str()); package.find("from_dlpack")) {
      framework.package = package;
      framework.name = name;
    }
  }
  return framework;
}

inline const Framework& framework_of(PyObject* type) {
  static auto& known = *new std::list<Framework>;  // Python may be gone by the time of destructors.
  for (const Framework& framework : known) {
    if (framework.type.get() == type) return framework;
  }
  return known.emplace_back(examine(Object::borrowed(type)));
}

/// For a call with no array among its arguments. Null if neither has been imported.
inline const Framework* imported_framework() {
  for (const char* name : {"torch", "paddle"}) {
    const Object type = imported(name).find("Tensor");
    if (type && PyType_Check(type.get())) return &framework_of(type.get());
  }
  return nullptr;
}

/// As the exchange API's `current_work_stream`. It leaves `stream` alone if CuPy has not set one.
OPFERRY_COLD inline int cupy_stream(DLDeviceType, int32_t device, void** stream) {
  const gil_scoped_acquire lock;
  try {
    if (const Object cupy = imported("cupy")) {
      const Object current = cupy.attr("cuda").attr("get_current_stream")(integer(device));
      if (void* handle = PyLong_AsVoidPtr(current.attr("ptr").get())) *stream = handle;
    }
    return 0;
  } catch (const Raised&) {
    return -1;
  }
}

inline DLDevice dlpack_device(const Object& holder) {
  int type = 0;
  int index = 0;
  const Object pair = holder.attr("__dlpack_device__")();
  if (PyArg_ParseTuple(pair.get(), "ii", &type, &index) == 0) throw Raised();
  return {static_cast<DLDeviceType>(type), index};
}

/// `stream` is the protocol's: for a GPU array, the one that must see its values, or -1.
OPFERRY_COLD inline Tensor import_by_protocol(const Object& array, const Object& stream) {
  const Object none = Object::result(PyTuple_New(0));
  const Object keywords =
      stream ? Object::result(Py_BuildValue("{sO}", "stream", stream.get())) : Object();
  // PyTorch before 2.10 comes this way, and will not export a tensor that requires a gradient.
  const Object detach = array.find("detach");
  const Object exported = detach ? detach() : array;
  const Object capsule =
      Object::result(PyObject_Call(exported.attr("__dlpack__").get(), none.get(), keywords.get()));
  auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.get(), "dltensor"));
  if (managed == nullptr) throw Raised();
  PyCapsule_SetName(capsule.get(), "used_dltensor");
  return adopt_managed(managed);
}

/// A capsule that frees its tensor unless a consumer has renamed it.
template <typename Managed>
PyObject* capsule_of(Managed* managed) {
  static constexpr const char* kName =
      std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";
  return PyCapsule_New(managed, kName, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kName) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kName));
    unused->deleter(unused);
  });
}

/// An object with the protocol's two methods. tvm_ffi.Tensor is one, but that package imports
/// PyTorch wherever it finds it.
OPFERRY_COLD inline Object producer_of(const Tensor& tensor) {
  struct Methods {
    static const Tensor& held(PyObject* self) {
      return *static_cast<Tensor*>(PyCapsule_GetPointer(self, nullptr));
    }
    // NumPy takes what comes with no version to be read-only.
    static PyObject* dlpack(PyObject* self, PyObject*, PyObject* keywords) {
      PyObject* version = keywords ? PyDict_GetItemString(keywords, "max_version") : nullptr;
      return version == nullptr || version == Py_None ? capsule_of(held(self).ToDLPack())
                                                      : capsule_of(held(self).ToDLPackVersioned());
    }
    static PyObject* device(PyObject* self, PyObject*) {
      const DLDevice place = held(self).device();
      return Py_BuildValue("ii", static_cast<int>(place.device_type), place.device_id);
    }
    static void destroy(PyObject* self) { delete &held(self); }
  };
  static PyMethodDef methods[] = {
      {"__dlpack__", as_method(Methods::dlpack), METH_VARARGS | METH_KEYWORDS, nullptr},
      {"__dlpack_device__", Methods::device, METH_NOARGS, nullptr}};

  const Object self = Object::result(PyCapsule_New(new Tensor(tensor), nullptr, Methods::destroy));
  Object producer = Object::result(PyImport_ImportModule("types")).attr("SimpleNamespace")();
  for (PyMethodDef& method : methods) {
    producer.set(method.ml_name, Object::result(PyCFunction_New(&method, self.get())));
  }
  return producer;
}

}  // namespace opferry::detail::python

#pragma GCC visibility pop

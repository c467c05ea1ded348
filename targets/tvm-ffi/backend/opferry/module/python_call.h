// One call from Python: its arguments become TVM FFI's values, and its result the caller's own.
#pragma once

#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "opferry/module/definition.h"
#include "opferry/module/frameworks.h"
#include "opferry/module/lent_arrays.h"
#include "opferry/module/python_instance.h"
#include "opferry/target/call.h"

#pragma GCC visibility push(hidden)

namespace opferry::detail::python {

/// The caller is the framework of the first array on a GPU, or else of the first array.
class PythonCall {
 public:
  /// Sets `argument`, which is None so far, to what lasts as long as the call. False if `object` is
  /// not of that type. With `convert`, numbers may change their kind.
  bool read(PyObject* object, const Type& declared, bool convert, Argument& argument) {
    if (declared.kind == Type::kOptional && object == Py_None) return true;
    const Type& type = declared.kind == Type::kOptional ? declared.parts.front() : declared;
    if (type.kind == Type::kTensor) return read_tensor(object, argument);
    const std::optional<AnyView> other = read_other(object, type, convert);
    if (other) argument.value = *other;
    return other.has_value();
  }

  /// Comes between reading the arguments and calling.
  void settle_caller() {
    if (caller_ == nullptr) take_as_caller(imported_framework());
  }

  Object write(const Any& value, const Type& type) {
    if (is_none(value)) return Object::borrowed(Py_None);
    if (type.kind == Type::kOptional) return write(value, type.parts.front());
    return type.kind == Type::kTensor ? write_tensor(*value.as<Tensor>()) : write_rare(value, type);
  }

 private:
  static std::optional<AnyView> some(AnyView value) {
    return std::optional<AnyView>(std::in_place, value);
  }
  static std::optional<AnyView> unless_raised(AnyView value) {
    if (PyErr_Occurred() == nullptr) return some(value);
    PyErr_Clear();
    return std::nullopt;
  }
  std::optional<AnyView> keep(Any value) { return some(kept_.emplace_back(std::move(value))); }

  static std::optional<AnyView> read_flag(PyObject* object, bool convert) {
    if (PyBool_Check(object)) return some(object == Py_True);
    if (!convert || PyType_GetSlot(Py_TYPE(object), Py_nb_bool) == nullptr) return std::nullopt;
    return unless_raised(PyObject_IsTrue(object) != 0);
  }
  static std::optional<AnyView> read_integer(PyObject* object, bool is_unsigned) {
    const Object index = Object::attempt(PyNumber_Index(object));
    if (!index) return std::nullopt;
    return unless_raised(is_unsigned ? static_cast<int64_t>(PyLong_AsUnsignedLongLong(index.get()))
                                     : static_cast<int64_t>(PyLong_AsLongLong(index.get())));
  }
  static std::optional<AnyView> read_real(PyObject* object) {
    return unless_raised(PyFloat_AsDouble(object));
  }

  std::optional<AnyView> read_other(PyObject* object, const Type& type, bool convert) {
    switch (type.kind) {
      case Type::kBoolean:
        return read_flag(object, convert);
      case Type::kInteger:
      case Type::kUnsigned:
        return read_integer(object, type.kind == Type::kUnsigned);
      case Type::kReal:
        return convert || PyFloat_Check(object) ? read_real(object) : std::nullopt;
      default:
        return read_rare(object, type, convert);
    }
  }

  bool read_tensor(PyObject* object, Argument& argument) {
    if (const Tensor* known = arrays_.tensor_for(object)) {
      argument.value = *known;
      return true;
    }
    auto* type = reinterpret_cast<PyObject*>(Py_TYPE(object));
    const Framework& framework =
        caller_ != nullptr && caller_->type.get() == type ? *caller_ : framework_of(type);
    if (framework.exchange == nullptr) return read_tensor_slowly(framework, object, argument);
    std::optional<Tensor>& lent = arrays_.add(object, *framework.exchange);
    // Assigning goes through a temporary, and stalls on reading it back.
    new (&argument) Argument{*lent, &lent};
    if (!is_on_gpu_) note(framework, target::device(*lent));
    return true;
  }

  OPFERRY_COLD bool read_tensor_slowly(const Framework& framework, PyObject* array,
                                       Argument& argument) {
    if (!framework.has_arrays) return false;
    argument.value = arrays_.add(array, import_slowly(framework, Object::borrowed(array)));
    return true;
  }

  OPFERRY_COLD Tensor import_slowly(const Framework& framework, const Object& array) {
    const Device device = from_dlpack(dlpack_device(array));
    note(framework, device);
    if (!device.is_cuda()) return import_by_protocol(array, {});
    // Asking CuPy to order its stream with itself would cost an event, and spoil a capture.
    if (&framework == caller_ && shares_stream()) return import_by_protocol(array, integer(-1));
    const auto stream = reinterpret_cast<intptr_t>(call_.adopt_stream(device.index()));
    return import_by_protocol(array, integer(stream != 0 ? stream : 1));  // 1 means stream 0.
  }

  void note(const Framework& framework, Device device) {
    if (is_on_gpu_ || (caller_ != nullptr && !device.is_cuda())) return;
    take_as_caller(&framework);
    is_on_gpu_ = device.is_cuda();
    if (is_on_gpu_) call_.adopt_stream(device.index());
  }

  void take_as_caller(const Framework* framework) {
    caller_ = framework;
    if (framework != nullptr && framework->exchange != nullptr) {
      call_.borrow(framework->exchange->current_work_stream,
                   framework->exchange->managed_tensor_allocator);
    } else {
      call_.borrow(is_numpy_or_cupy() ? cupy_stream : nullptr, nullptr);
    }
  }

  /// Each of the two stands in for the other, on the device that the other lacks.
  bool is_numpy_or_cupy() const {
    return caller_ == nullptr || caller_->name == "numpy" || caller_->name == "cupy";
  }
  bool shares_stream() const { return is_numpy_or_cupy() || caller_->name == "tvm_ffi"; }

  OPFERRY_COLD std::optional<AnyView> read_rare(PyObject* object, const Type& type, bool convert) {
    switch (type.kind) {
      case Type::kNumber:
        if (PyBool_Check(object)) return read_flag(object, false);
        if (std::optional<AnyView> whole = read_integer(object, false)) return whole;
        return PyLong_Check(object) ? std::nullopt : read_real(object);
      case Type::kText:
        return read_text(object);
      case Type::kDtype:
        return read_dtype(Object::borrowed(object));
      case Type::kDevice:
        return read_device(Object::borrowed(object));
      case Type::kLayout:
      case Type::kMemoryFormat:
        return keep(tvm::ffi::String(last_part(Object::borrowed(object).text())));
      case Type::kGenerator:
        return std::nullopt;
      case Type::kInstance:
        return object == Py_None ? some(AnyView()) : instance_in(Object::borrowed(object));
      default:
        return read_sequence(object, type, convert);
    }
  }

  std::optional<AnyView> read_text(PyObject* object) {
    const Object bytes = PyUnicode_Check(object) ? Object::attempt(PyUnicode_AsUTF8String(object))
                                                 : Object::borrowed(object);
    if (!bytes || !PyBytes_Check(bytes.get())) return std::nullopt;
    return keep(tvm::ffi::String(PyBytes_AsString(bytes.get()), PyBytes_Size(bytes.get())));
  }

  static std::string last_part(const std::string& path) { return path.substr(path.rfind('.') + 1); }

  /// torch.float32, paddle.float32, numpy.float32, a numpy.dtype, or the name alone.
  static std::optional<AnyView> read_dtype(const Object& object) {
    const std::string name =
        last_part((PyType_Check(object.get()) ? object.attr("__name__") : object).text());
#define OPFERRY_DETAIL_NAMED(dtype, code, bits, its_name) \
  if (name == (its_name)) return some(to_dlpack(dtype));
    OPFERRY_DETAIL_FOR_EACH_DLPACK_DTYPE(OPFERRY_DETAIL_NAMED)
#undef OPFERRY_DETAIL_NAMED
    return std::nullopt;
  }

  /// What has DLPack's method and is no array, or what prints as "cpu", "cuda:0" or "gpu:0".
  static std::optional<AnyView> read_device(const Object& object) {
    if (object.find("__dlpack__")) return std::nullopt;
    if (object.find("__dlpack_device__")) return some(dlpack_device(object));
    std::string name = object.text();
    if (name.rfind("gpu", 0) == 0) name.replace(0, 3, "cuda");
    if (name.rfind("cpu", 0) != 0 && name.rfind("cuda", 0) != 0) return std::nullopt;
    return some(to_dlpack(Device(name)));
  }

  std::optional<AnyView> read_sequence(PyObject* object, const Type& type, bool convert) {
    if (PySequence_Check(object) == 0 || PyUnicode_Check(object) || PyBytes_Check(object)) {
      return std::nullopt;
    }
    const Object items = Object::attempt(PySequence_Tuple(object));
    if (!items) return std::nullopt;
    const Py_ssize_t count = PyTuple_Size(items.get());
    const bool is_tuple = type.kind == Type::kTuple;
    if (is_tuple && static_cast<size_t>(count) != type.parts.size()) return std::nullopt;
    Values values;
    for (Py_ssize_t i = 0; i < count; ++i) {
      Argument item;
      const Type& part = type.parts[is_tuple ? i : 0];
      if (!read(PyTuple_GetItem(items.get(), i), part, convert, item)) return std::nullopt;
      values.push_back(item.value);
    }
    return keep(std::move(values));
  }

  Object write_tensor(const Tensor& tensor) {
    if (PyObject* known = arrays_.array_for(tensor)) return Object::borrowed(known);
    if (caller_ == nullptr || caller_->exchange == nullptr) return export_slowly(tensor);
    void* array = nullptr;
    if (caller_->exchange->managed_tensor_to_py_object_no_sync(tensor.ToDLPackVersioned(),
                                                               &array) != 0) {
      throw Raised();
    }
    return Object::result(static_cast<PyObject*>(array));
  }

  OPFERRY_COLD Object export_slowly(const Tensor& tensor) {
    const Device device = target::device(tensor);
    if (device.is_cuda() && !shares_stream()) target::gpu::wait_for_current_stream(device.index());
    return package_for(device).attr("from_dlpack")(producer_of(tensor));
  }

  OPFERRY_COLD Object package_for(Device device) const {
    Object package;
    if (is_numpy_or_cupy()) {
      package =
          device.is_cuda() ? imported("cupy") : Object::attempt(PyImport_ImportModule("numpy"));
    } else if (caller_->package) {
      package = caller_->package;
    } else if (const Object ask =
                   Object::borrowed(arrays_.first_array()).find("__array_namespace__")) {
      package = ask();
    }
    return package ? package : Object::result(PyImport_ImportModule("tvm_ffi"));
  }

  OPFERRY_COLD Object write_rare(const Any& value, const Type& type) {
    if (const auto flag = value.as<bool>()) return Object::borrowed(*flag ? Py_True : Py_False);
    if (const auto whole = value.as<int64_t>()) {
      if (type.kind != Type::kUnsigned) return integer(*whole);
      return Object::result(PyLong_FromUnsignedLongLong(*whole));
    }
    if (const auto real = value.as<double>()) return Object::result(PyFloat_FromDouble(*real));
    if (const auto dtype = value.as<DLDataType>()) return write_dtype(from_dlpack(*dtype));
    if (const auto device = value.as<DLDevice>()) {
      const Object name = string(from_dlpack(*device).str());
      const Object make = is_numpy_or_cupy() ? Object() : caller_->package.find("device");
      return make && PyCallable_Check(make.get()) != 0 ? make(name) : name;
    }
    if (type.kind == Type::kInstance) return object_for(value);
    if (type.kind == Type::kConstructed) return capsule_for(value);
    if (type.kind == Type::kLayout || type.kind == Type::kMemoryFormat) {
      const std::string name = *value.try_cast<std::string>();
      const Object own = package_for(kCPU).find(name.c_str());
      return own ? own : string(name);
    }
    if (type.kind == Type::kText) return string(*value.try_cast<std::string>());

    Object list = Object::result(PyList_New(0));
    size_t position = 0;
    for (const Any& item : items_of(value).value_or(Values())) {
      const Object written = write(item, type.parts[type.kind == Type::kTuple ? position++ : 0]);
      if (PyList_Append(list.get(), written.get()) != 0) throw Raised();
    }
    return type.kind == Type::kList ? list : Object::result(PyList_AsTuple(list.get()));
  }

  Object write_dtype(DataType wanted) const {
    const char* name = "";
#define OPFERRY_DETAIL_NAME(dtype, code, bits, its_name) \
  if (wanted == (dtype)) name = its_name;
    OPFERRY_DETAIL_FOR_EACH_DLPACK_DTYPE(OPFERRY_DETAIL_NAME)
#undef OPFERRY_DETAIL_NAME
    return package_for(kCPU).attr(name);
  }

  Call call_;
  const Framework* caller_ = nullptr;
  bool is_on_gpu_ = false;
  LentArrays arrays_;
  std::vector<Any> kept_;  // After the arrays, so that these let go of them first.
};

}  // namespace opferry::detail::python

#pragma GCC visibility pop

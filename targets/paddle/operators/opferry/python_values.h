// IValues as Python objects.
#pragma once

#include <cstdint>
#include <string>
#include <typeinfo>
#include <variant>

#include "opferry/extension.h"
#include "opferry/ivalue.h"

namespace opferry::detail {

/// What Python knows a custom class by. The address tells apart two private classes of one name,
/// and the name finds a class that another library has registered.
inline std::string type_key(const std::type_info& type) {
  return opferry::str("cpp.", reinterpret_cast<uintptr_t>(&type), '.', type.name());
}

}  // namespace opferry::detail

namespace pybind11::detail {

template <>
struct type_caster<opferry::IValue> {
  using IValue = opferry::IValue;
  PYBIND11_TYPE_CASTER(IValue, const_name("object"));

  bool load(handle source, bool) {
    if (source.is_none()) return true;
    if (paddle::pybind::PyCheckTensor(source.ptr())) return load_as<opferry::Tensor>(source);
    if (PyBool_Check(source.ptr())) return load_as<bool>(source);
    if (PyLong_CheckExact(source.ptr())) return load_as<int64_t>(source);
    if (PyFloat_CheckExact(source.ptr())) return load_as<double>(source);
    if (isinstance<str>(source)) {
      const bool is_device = isinstance(source, module_::import("paddle.device").attr("Device"));
      return is_device ? load_as<opferry::Device>(source) : load_as<std::string>(source);
    }
    if (isinstance<list>(source)) return load_as<IValue::Items>(source);
    if (isinstance<tuple>(source)) {
      if (!load_as<IValue::Items>(source)) return false;
      value = opferry::ivalue::Tuple::create(value.toListRef());
      return true;
    }
    if (isinstance<dict>(source)) {
      value = IValue::Mapping{list(source.attr("keys")()).cast<IValue::Items>(),
                              list(source.attr("values")()).cast<IValue::Items>()};
      return true;
    }
    return load_object(source) || load_as<opferry::Scalar>(source) ||
           load_as<opferry::DataType>(source) || load_as<opferry::Device>(source);
  }

  static handle cast(const IValue& source, return_value_policy, handle) {
    return std::visit([](const auto& content) { return to_python(content).release(); },
                      source.content());
  }

 private:
  static constexpr const char* kCapsuleName = "opferry.Object";

  template <typename T>
  static object to_python(const T& content) {
    return pybind11::cast(content);
  }

  static object to_python(const IValue::Text& text) { return str(*text); }

  static object to_python(const IValue::Sequence& sequence) {
    return pybind11::cast(sequence->items().vec());
  }

  static object to_python(const IValue::Tuple& values) {
    return tuple(pybind11::cast(values->elements().vec()));
  }

  static object to_python(const IValue::Mapping& mapping) {
    dict result;
    for (size_t i = 0; i < mapping.keys.size(); ++i)
      result[to_python(mapping.keys[i])] = to_python(mapping.values[i]);
    return result;
  }

  static object to_python(const IValue::Object& content) {
    const capsule owner(new IValue::Object(content), kCapsuleName, [](PyObject* self) {
      delete static_cast<IValue::Object*>(PyCapsule_GetPointer(self, kCapsuleName));
    });
    return module_::import("opferry_runtime._dispatcher")
        .attr("wrap_object")(opferry::detail::type_key(*content.type), owner);
  }

  bool load_object(handle source) {
    const object owner = getattr(source, "_opferry_object", none());
    if (PyCapsule_IsValid(owner.ptr(), kCapsuleName) == 0) return false;
    value = *static_cast<IValue::Object*>(PyCapsule_GetPointer(owner.ptr(), kCapsuleName));
    return true;
  }

  template <typename T>
  bool load_as(handle source) {
    make_caster<T> content;
    if (!content.load(source, true)) return false;
    value = cast_op<const T&>(content);
    return true;
  }
};

}  // namespace pybind11::detail

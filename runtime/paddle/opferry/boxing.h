// Kernels of any signature as functions of IValues, and IValues as Python objects.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "opferry/extension.h"
#include "opferry/ivalue.h"

namespace opferry::detail {

/// Several results come as one list, and none as None.
using BoxedKernel = std::function<IValue(IValue::Items arguments, size_t result_count)>;

/// What keeps the elements of a parameter that only borrows them.
template <typename T>
struct Owned {
  using Type = T;
};
template <typename T>
struct Owned<ArrayRef<T>> {
  using Type = std::vector<T>;
};
template <typename T>
struct Owned<std::optional<T>> {
  using Type = std::optional<typename Owned<T>::Type>;
};

/// How a schema spells T.
template <typename T>
std::string schema_type() {
  if constexpr (is_instance_v<std::optional, T>) {
    return schema_type<typename T::value_type>() + '?';
  } else if constexpr (is_instance_v<Dict, T>) {
    return opferry::str("Dict(", schema_type<typename T::key_type>(), ", ",
                        schema_type<typename T::mapped_type>(), ')');
  } else if constexpr (is_array_v<T>) {
    return opferry::str(schema_type<typename T::value_type>(), '[', std::tuple_size_v<T>, ']');
  } else if constexpr (is_sequence_v<T>) {
    return schema_type<typename T::value_type>() + "[]";
  } else {
    if (std::is_same_v<T, Tensor>) return "Tensor";
    if (std::is_same_v<T, bool>) return "bool";
    if (std::is_integral_v<T>) return "int";
    if (std::is_floating_point_v<T>) return "float";
    if (std::is_same_v<T, Scalar>) return "Scalar";
    if (std::is_same_v<T, DataType>) return "ScalarType";
    if (std::is_same_v<T, Device>) return "Device";
    return std::is_convertible_v<T, std::string_view> ? "str" : "Any";
  }
}

/// "(Tensor _0, int _1)", which serves for parameters and for results.
template <typename... Types>
std::string schema_list(const std::tuple<Types...>*) {
  std::string list;
  int index = 0;
  for (const std::string& type : std::vector<std::string>{schema_type<std::decay_t<Types>>()...}) {
    list += opferry::str(index == 0 ? "" : ", ", type, " _", index);
    ++index;
  }
  return '(' + list + ')';
}
template <typename T>
std::string schema_list(const T*) {
  return schema_list(static_cast<const std::tuple<T>*>(nullptr));
}
inline std::string schema_list(const void*) { return "()"; }

template <typename Result, typename... Parameters>
std::string infer_signature(const std::function<Result(Parameters...)>&) {
  return schema_list(static_cast<const std::tuple<Parameters...>*>(nullptr)) + " -> " +
         schema_list(static_cast<const std::decay_t<Result>*>(nullptr));
}

template <typename Result, typename... Parameters>
BoxedKernel box(std::function<Result(Parameters...)> kernel) {
  return [kernel = std::move(kernel)](const IValue::Items& arguments, size_t) -> IValue {
    using Arguments = std::tuple<typename Owned<std::decay_t<Parameters>>::Type...>;
    const IValue all(arguments);  // A string_view points into this.
    auto unboxed = all.to<Arguments>();
    if constexpr (std::is_void_v<Result>) {
      std::apply(kernel, unboxed);
      return {};
    } else {
      return std::apply(kernel, unboxed);
    }
  };
}

/// A kernel of the stable ABI that is boxed by hand leaves its results where its arguments were.
inline BoxedKernel box(std::function<void(IValue*, uint64_t, uint64_t)> kernel) {
  return [kernel = std::move(kernel)](IValue::Items stack, size_t result_count) -> IValue {
    const size_t argument_count = stack.size();
    stack.resize(std::max(argument_count, result_count));
    kernel(stack.data(), argument_count, result_count);
    stack.resize(result_count);
    return result_count == 1 ? stack.front() : IValue(stack);
  };
}

}  // namespace opferry::detail

namespace pybind11::detail {

template <>
struct type_caster<opferry::IValue> {
  PYBIND11_TYPE_CASTER(opferry::IValue, const_name("object"));

  bool load(handle source, bool) {
    if (source.is_none()) return true;
    if (isinstance<str>(source)) {
      const bool is_device = isinstance(source, module_::import("paddle.device").attr("Device"));
      return is_device ? load_as<opferry::Device>(source) : load_as<std::string>(source);
    }
    if (isinstance<list>(source) || isinstance<tuple>(source))
      return load_as<opferry::IValue::Items>(source);
    if (isinstance<dict>(source)) {
      using Items = opferry::IValue::Items;
      value = opferry::IValue::Mapping{list(source.attr("keys")()).cast<Items>(),
                                       list(source.attr("values")()).cast<Items>()};
      return true;
    }
    if (PyLong_CheckExact(source.ptr())) return load_as<int64_t>(source);
    if (PyFloat_CheckExact(source.ptr())) return load_as<double>(source);
    return load_as<opferry::Tensor>(source) || load_as<opferry::Scalar>(source) ||
           load_as<opferry::DataType>(source) || load_as<opferry::Device>(source);
  }

  static handle cast(const opferry::IValue& source, return_value_policy, handle) {
    return std::visit([](const auto& content) { return to_python(content).release(); },
                      source.content());
  }

 private:
  template <typename T>
  static object to_python(const T& content) {
    return pybind11::cast(content);
  }

  static object to_python(const opferry::IValue::Mapping& mapping) {
    dict result;
    for (size_t i = 0; i < mapping.keys.size(); ++i)
      result[to_python(mapping.keys[i])] = to_python(mapping.values[i]);
    return result;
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

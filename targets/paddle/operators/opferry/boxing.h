// Kernels of any signature as functions of IValues, and their types as schemas.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "opferry/python_values.h"

namespace opferry::detail {

/// Several results come as one tuple, and none as None.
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

template <typename... Types>
std::string schema_list(const std::tuple<Types...>*);

/// How a schema spells T.
template <typename T>
std::string schema_type() {
  if constexpr (is_instance_v<std::optional, T>) {
    return schema_type<typename T::value_type>() + '?';
  } else if constexpr (is_instance_v<std::tuple, T>) {
    return detail::schema_list(static_cast<const T*>(nullptr));
  } else if constexpr (is_instance_v<intrusive_ptr, T> && !std::is_same_v<T, IValue::Tuple>) {
    return type_key(typeid(typename T::element_type));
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

/// "(Tensor _0, int _1)", which serves for parameters, results and tuples.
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

/// A tensor is moved out, since a copy of its name would allocate.
template <typename T>
T take(IValue& value) {
  if constexpr (std::is_same_v<T, Tensor>) {
    if (value.isTensor()) return std::move(value.toTensor());
  }
  return value.to<T>();
}

template <typename Result, typename... Parameters>
BoxedKernel box(std::function<Result(Parameters...)> kernel) {
  return [kernel = std::move(kernel)](IValue::Items arguments, size_t) -> IValue {
    OPFERRY_CHECK(arguments.size() == sizeof...(Parameters), "Expected ", sizeof...(Parameters),
                  " values but got ", arguments.size());
    [[maybe_unused]] auto next = arguments.begin();  // Braces keep the order.
    std::tuple<typename Owned<std::decay_t<Parameters>>::Type...> unboxed{
        detail::take<typename Owned<std::decay_t<Parameters>>::Type>(*next++)...};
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

// A value of any type that an operator can take or return, or that backward can be left.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "opferry/containers.h"
#include "opferry/dict.h"
#include "opferry/metadata.h"
#include "opferry/scalar.h"

namespace opferry {
namespace detail {

template <template <typename...> class Template, typename T>
inline constexpr bool is_instance_v = false;
template <template <typename...> class Template, typename... Args>
inline constexpr bool is_instance_v<Template, Template<Args...>> = true;

template <typename T, typename = void>
inline constexpr bool is_sequence_v = false;
template <typename T>
inline constexpr bool is_sequence_v<T, std::void_t<decltype(std::declval<const T&>().begin())>> =
    !std::is_convertible_v<T, std::string_view>;

template <typename T>
inline constexpr bool is_array_v = false;
template <typename T, size_t kSize>
inline constexpr bool is_array_v<std::array<T, kSize>> = true;

}  // namespace detail

class IValue {
 public:
  /// Lists and tuples alike.
  using Items = std::vector<IValue>;
  struct Mapping {
    Items keys;
    Items values;
  };
  using Content = std::variant<std::monostate, Tensor, Scalar, std::string, DataType, Device,
                               Layout, MemoryFormat, Items, Mapping>;

  IValue() = default;
  template <typename T, typename = std::enable_if_t<!std::is_same_v<T, IValue>>>
  IValue(const T& value) : content_(box(value)) {}

  const Content& content() const { return content_; }

  bool isNone() const { return holds<std::monostate>(); }
  bool isTensor() const { return holds<Tensor>(); }
  bool isScalar() const { return holds<Scalar>(); }
  bool isInt() const { return isScalar() && toScalar().isIntegral(); }
  bool isDouble() const { return isScalar() && toScalar().isFloatingPoint(); }
  bool isBool() const { return isScalar() && toScalar().isBoolean(); }
  bool isString() const { return holds<std::string>(); }
  bool isDevice() const { return holds<Device>(); }

  const Tensor& toTensor() const { return get<Tensor>("a Tensor"); }
  Scalar toScalar() const { return get<Scalar>("a number"); }
  int64_t toInt() const { return number(isInt(), "an int").toLong(); }
  double toDouble() const { return number(isDouble(), "a float").toDouble(); }
  bool toBool() const { return number(isBool(), "a bool").toBool(); }
  const std::string& toStringRef() const { return get<std::string>("a string"); }
  std::string_view toStringView() const { return toStringRef(); }
  DataType toScalarType() const { return get<DataType>("a dtype"); }
  Device toDevice() const { return get<Device>("a device"); }
  Layout toLayout() const { return get<Layout>("a layout"); }
  MemoryFormat toMemoryFormat() const { return get<MemoryFormat>("a memory format"); }

  std::vector<int64_t> toIntVector() const { return to<std::vector<int64_t>>(); }
  std::vector<double> toDoubleVector() const { return to<std::vector<double>>(); }
  std::vector<Tensor> toTensorVector() const { return to<std::vector<Tensor>>(); }
  List<int64_t> toIntList() const { return to<List<int64_t>>(); }
  List<double> toDoubleList() const { return to<List<double>>(); }
  List<bool> toBoolList() const { return to<List<bool>>(); }
  List<Tensor> toTensorList() const { return to<List<Tensor>>(); }

  template <typename T>
  std::optional<T> toOptional() const {
    return isNone() ? std::nullopt : std::optional<T>(to<T>());
  }

  /// None serves as an undefined tensor, which is how Python passes one.
  template <typename T>
  T to() const {
    if constexpr (std::is_same_v<T, IValue>) {
      return *this;
    } else if constexpr (std::is_same_v<T, Tensor>) {
      return isNone() ? Tensor() : toTensor();
    } else if constexpr (std::is_same_v<T, bool>) {
      return toBool();
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(toInt());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(toDouble());
    } else if constexpr (detail::is_complex_v<T>) {
      return toScalar().to<T>();
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      return toStringRef();
    } else if constexpr (detail::is_instance_v<std::optional, T>) {
      return toOptional<typename T::value_type>();
    } else if constexpr (detail::is_instance_v<std::tuple, T> || detail::is_array_v<T>) {
      return unpack<T>(std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (detail::is_instance_v<Dict, T>) {
      const auto& [keys, values] = get<Mapping>("a dictionary");
      T dict;
      for (size_t i = 0; i < keys.size(); ++i)
        dict.insert(keys[i].template to<typename T::key_type>(),
                    values[i].template to<typename T::mapped_type>());
      return dict;
    } else if constexpr (detail::is_sequence_v<T>) {
      T list;
      for (const IValue& item : items()) list.push_back(item.to<typename T::value_type>());
      return list;
    } else {
      return get<T>("another type");
    }
  }

 private:
  template <typename T>
  static Content box(const T& value) {
    if constexpr (std::is_same_v<T, std::nullopt_t>) {
      return {};
    } else if constexpr (detail::is_instance_v<std::optional, T>) {
      return value ? IValue(*value).content_ : Content();
    } else if constexpr (detail::is_instance_v<std::tuple, T>) {
      return std::apply([](const auto&... item) { return Items{IValue(item)...}; }, value);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      return std::string(value);
    } else if constexpr (detail::is_instance_v<Dict, T>) {
      Mapping mapping;
      for (const auto& entry : value) {
        mapping.keys.emplace_back(entry.key());
        mapping.values.emplace_back(entry.value());
      }
      return mapping;
    } else if constexpr (detail::is_sequence_v<T>) {
      Items list;
      for (const typename T::value_type& item : value) list.emplace_back(item);
      return list;
    } else if constexpr (std::is_convertible_v<T, Scalar>) {
      return Scalar(value);
    } else {
      return Content(std::in_place_type<T>, value);
    }
  }

  template <typename T>
  bool holds() const {
    return std::holds_alternative<T>(content_);
  }

  template <typename T>
  const T& get(const char* expected) const {
    constexpr const char* kKinds[] = {"None",    "a Tensor",    "a number", "a string",
                                      "a dtype", "a device",    "a layout", "a memory format",
                                      "a list",  "a dictionary"};
    OPFERRY_CHECK(holds<T>(), "Expected ", expected, " but got ", kKinds[content_.index()]);
    return std::get<T>(content_);
  }

  const Scalar& number(bool is_right_kind, const char* expected) const {
    const auto& value = get<Scalar>(expected);
    OPFERRY_CHECK(is_right_kind, "Expected ", expected, " but got ", value);
    return value;
  }

  const Items& items() const { return get<Items>("a list"); }

  template <typename T, size_t... kIndex>
  T unpack(std::index_sequence<kIndex...>) const {
    OPFERRY_CHECK(items().size() == sizeof...(kIndex), "Expected ", sizeof...(kIndex),
                  " values but got ", items().size());
    return T{items()[kIndex].template to<std::tuple_element_t<kIndex, T>>()...};
  }

  Content content_;
};

template <typename T>
T unbox(const IValue& value) {
  return value.to<T>();
}

}  // namespace opferry

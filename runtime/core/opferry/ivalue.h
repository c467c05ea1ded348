// A value of any type that an operator can take or return, or that backward can be left.
#pragma once

#include <algorithm>
#include <any>
#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

#include "opferry/containers.h"
#include "opferry/dict.h"
#include "opferry/intrusive_ptr.h"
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

/// The types of element for which an IValue has calls such as toIntList().
template <typename T>
inline constexpr bool has_typed_list_v = std::is_same_v<T, int64_t> || std::is_same_v<T, double> ||
                                         std::is_same_v<T, bool> || std::is_same_v<T, Tensor>;

class BoxedList;

}  // namespace detail

namespace ivalue {
class Tuple;
}  // namespace ivalue

/// Copies share their string, list, tuple or object, so a reference into one outlives the copy.
class IValue {
 public:
  using Items = std::vector<IValue>;
  using Text = std::shared_ptr<const std::string>;
  using Sequence = std::shared_ptr<const detail::BoxedList>;
  using Tuple = intrusive_ptr<ivalue::Tuple>;
  struct Mapping {
    Items keys;
    Items values;
  };
  /// An instance of a custom class, under the type that it was boxed as.
  struct Object {
    intrusive_ptr<CustomClassHolder> instance;
    const std::type_info* type;
  };
  using Content = std::variant<std::monostate, Tensor, Scalar, Text, DataType, Device, Layout,
                               MemoryFormat, Sequence, Tuple, Mapping, Object>;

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
  bool isString() const { return holds<Text>(); }
  bool isDevice() const { return holds<Device>(); }
  bool isTuple() const { return holds<Tuple>(); }
  bool isList() const { return holds<Sequence>(); }
  bool isIntList() const { return is_list_of<int64_t>(&IValue::isInt); }
  bool isDoubleList() const { return is_list_of<double>(&IValue::isDouble); }
  bool isBoolList() const { return is_list_of<bool>(&IValue::isBool); }
  bool isTensorList() const { return is_list_of<Tensor>(&IValue::isTensor); }
  bool isObject() const { return holds<Object>(); }
  bool isCustomClass() const { return isObject(); }

  const Tensor& toTensor() const& { return get<Tensor>("a Tensor"); }
  Tensor& toTensor() & { return const_cast<Tensor&>(get<Tensor>("a Tensor")); }
  Tensor toTensor() && { return get<Tensor>("a Tensor"); }
  Scalar toScalar() const { return get<Scalar>("a number"); }
  int64_t toInt() const { return number(isInt(), "an int").toLong(); }
  double toDouble() const { return number(isDouble(), "a float").toDouble(); }
  bool toBool() const { return number(isBool(), "a bool").toBool(); }
  const std::string& toStringRef() const { return *get<Text>("a string"); }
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
  List<IValue> toList() const;
  ArrayRef<IValue> toListRef() const { return toList(); }

  Tuple toTuple() const { return get<Tuple>("a tuple"); }
  ivalue::Tuple& toTupleRef() const { return *get<Tuple>("a tuple"); }

  template <typename T>
  intrusive_ptr<T> toCustomClass() const {
    const auto& [instance, type] = get<Object>("an object");
    OPFERRY_CHECK(*type == typeid(T), "Expected an object of another custom class");
    return opferry::static_intrusive_pointer_cast<T>(instance);
  }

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
    } else if constexpr (std::is_same_v<T, Tuple>) {
      return toTuple();
    } else if constexpr (detail::is_instance_v<intrusive_ptr, T>) {
      return toCustomClass<typename T::element_type>();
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
      return to_sequence<T>();
    } else {
      return get<T>("another type");
    }
  }

 private:
  template <typename T>
  static Content box(const T& value);

  template <typename T>
  bool holds() const {
    return std::holds_alternative<T>(content_);
  }

  template <typename T>
  const T& get(const char* expected) const {
    constexpr const char* kKinds[] = {"None",    "a Tensor", "a number",     "a string",
                                      "a dtype", "a device", "a layout",     "a memory format",
                                      "a list",  "a tuple",  "a dictionary", "an object"};
    OPFERRY_CHECK(holds<T>(), "Expected ", expected, " but got ", kKinds[content_.index()]);
    return std::get<T>(content_);
  }

  const Scalar& number(bool is_right_kind, const char* expected) const {
    const auto& value = get<Scalar>(expected);
    OPFERRY_CHECK(is_right_kind, "Expected ", expected, " but got ", value);
    return value;
  }

  /// Those of a list or a tuple: Python gives either for either.
  ArrayRef<IValue> items() const;

  template <typename T>
  bool is_list_of(bool (IValue::*is_element)() const) const;

  template <typename T>
  T to_sequence() const;

  template <typename T, size_t... kIndex>
  T unpack(std::index_sequence<kIndex...>) const {
    const ArrayRef<IValue> all = items();
    OPFERRY_CHECK(all.size() == sizeof...(kIndex), "Expected ", sizeof...(kIndex),
                  " values but got ", all.size());
    return T{all[kIndex].template to<std::tuple_element_t<kIndex, T>>()...};
  }

  Content content_;
};

namespace ivalue {

class TupleElements : public IValue::Items {
 public:
  TupleElements() = default;
  explicit TupleElements(IValue::Items items) : IValue::Items(std::move(items)) {}

  const IValue& at(size_t index) const { return asArrayRef().at(index); }
  ArrayRef<IValue> asArrayRef() const { return *this; }
  IValue::Items vec() const { return *this; }
};

class Tuple : public intrusive_ptr_target {
 public:
  explicit Tuple(IValue::Items items) : elements_(std::move(items)) {}

  static intrusive_ptr<Tuple> create(std::initializer_list<IValue> items) {
    return opferry::make_intrusive<Tuple>(items);
  }

  /// Takes the elements one by one, or as one run of IValues.
  template <typename... Args>
  static intrusive_ptr<Tuple> create(const Args&... args) {
    if constexpr (sizeof...(Args) == 1 && (is_run_v<Args> && ...)) {
      return opferry::make_intrusive<Tuple>(ArrayRef<IValue>(args...).vec());
    } else {
      return opferry::make_intrusive<Tuple>(IValue::Items{IValue(args)...});
    }
  }

  const TupleElements& elements() const { return elements_; }
  size_t size() const { return elements_.size(); }

 private:
  template <typename T>
  static constexpr bool is_run_v =
      std::is_base_of_v<IValue::Items, T> || std::is_same_v<T, ArrayRef<IValue>>;

  TupleElements elements_;
};

}  // namespace ivalue

namespace detail {

/// A List of numbers, tensors or IValues stays the caller's own. Others are boxed one by one.
class BoxedList {
 public:
  template <typename T>
  explicit BoxedList(const List<T>& list) {
    if constexpr (std::is_same_v<T, IValue>) {
      items_ = list;
      shared_ = list;
    } else if constexpr (has_typed_list_v<T>) {
      shared_ = list;
      refresh_ = [](const BoxedList& self) { self.fill(*self.shared<T>()); };
    } else {
      fill(list);
    }
  }

  template <typename T>
  const List<T>* shared() const {
    return std::any_cast<List<T>>(&shared_);
  }

  const List<IValue>& items() const {
    if (refresh_ != nullptr) refresh_(*this);
    return items_;
  }

 private:
  template <typename T>
  void fill(const List<T>& list) const {
    items_.clear();
    for (const T& element : list) items_.emplace_back(element);
  }

  List<IValue> items_;
  std::any shared_;
  void (*refresh_)(const BoxedList&) = nullptr;
};

}  // namespace detail

inline List<IValue> IValue::toList() const { return get<Sequence>("a list")->items(); }

inline ArrayRef<IValue> IValue::items() const {
  return isTuple() ? toTupleRef().elements().asArrayRef() : toListRef();
}

/// A list of IValues, as Python passes, is of the type that all its elements have.
template <typename T>
bool IValue::is_list_of(bool (IValue::*is_element)() const) const {
  if (!isList()) return false;
  const detail::BoxedList& list = *std::get<Sequence>(content_);
  const List<IValue>* untyped = list.shared<IValue>();
  if (untyped == nullptr) return list.shared<T>() != nullptr;
  return !untyped->empty() &&
         std::all_of(untyped->begin(), untyped->end(), std::mem_fn(is_element));
}

template <typename T>
T IValue::to_sequence() const {
  using Element = typename T::value_type;
  const List<Element>* shared =
      isList() ? std::get<Sequence>(content_)->shared<Element>() : nullptr;
  if constexpr (std::is_same_v<T, List<Element>>) {
    if (shared != nullptr) return *shared;
  } else {
    if (shared != nullptr) return T(shared->begin(), shared->end());
  }
  T sequence;
  for (const IValue& item : items()) sequence.push_back(item.to<Element>());
  return sequence;
}

template <typename T>
IValue::Content IValue::box(const T& value) {
  if constexpr (std::is_same_v<T, std::nullopt_t>) {
    return {};
  } else if constexpr (detail::is_instance_v<std::optional, T>) {
    return value ? IValue(*value).content_ : Content();
  } else if constexpr (detail::is_instance_v<std::tuple, T>) {
    return std::apply([](const auto&... item) { return Tuple::make(Items{IValue(item)...}); },
                      value);
  } else if constexpr (detail::is_instance_v<intrusive_ptr, T> && !std::is_same_v<T, Tuple>) {
    return Object{value, &typeid(typename T::element_type)};
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::make_shared<const std::string>(value);
  } else if constexpr (detail::is_instance_v<Dict, T>) {
    Mapping mapping;
    for (const auto& entry : value) {
      mapping.keys.emplace_back(entry.key());
      mapping.values.emplace_back(entry.value());
    }
    return mapping;
  } else if constexpr (detail::is_instance_v<List, T>) {
    return std::make_shared<const detail::BoxedList>(value);
  } else if constexpr (detail::is_sequence_v<T>) {
    const List<typename T::value_type> list;
    for (const typename T::value_type& item : value) list.push_back(item);
    return box(list);
  } else if constexpr (!std::is_same_v<T, Tuple> && std::is_convertible_v<T, Scalar>) {
    return Scalar(value);
  } else {
    return Content(std::in_place_type<T>, value);
  }
}

/// An element of a List as an IValue, with no copy if it is one.
// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the list keeps the element
inline const IValue& as_ivalue(const IValue& element) { return element; }
template <typename T>
IValue as_ivalue(const T& element) {
  return element;
}

template <typename T, typename... Args>
IValue make_custom_class(Args&&... args) {
  return opferry::make_intrusive<T>(std::forward<Args>(args)...);
}

template <typename T>
T unbox(const IValue& value) {
  return value.to<T>();
}

}  // namespace opferry

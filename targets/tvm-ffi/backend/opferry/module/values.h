// C++ parameters and results as TVM FFI's values.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "opferry/containers.h"
#include "opferry/metadata.h"
#include "opferry/module/instance.h"
#include "opferry/options.h"
#include "opferry/scalar.h"
#include "tvm/ffi/any.h"
#include "tvm/ffi/cast.h"
#include "tvm/ffi/container/array.h"

namespace opferry {

class Generator;

struct none {};

namespace detail {

using tvm::ffi::Any;
using tvm::ffi::AnyView;
using Values = tvm::ffi::Array<Any>;

/// What a value does not say of itself: how Python is to read it, and to write it.
struct Type {
  enum Kind : uint8_t {
    kNone,
    kBoolean,
    kInteger,
    kUnsigned,  ///< 64 bits, which travel as those of an int64_t
    kReal,
    kNumber,
    kText,
    kTensor,
    kDtype,
    kDevice,
    kOptional,
    kList,
    kSizes,  ///< a list that Python gets as a tuple
    kTuple,
    kLayout,  ///< travels as PyTorch's name for it, as does the next
    kMemoryFormat,
    kGenerator,
    kInstance,
    kConstructed,  ///< an instance for which Python has made an object already
  };

  Kind kind;
  std::vector<Type> parts = {};
  const std::type_info* of_instance = nullptr;

  std::string name() const {
    if (of_instance != nullptr) return class_name(*of_instance);
    constexpr const char* kNames[] = {"None",         "bool",     "int",      "int",   "float",
                                      "Number",       "str",      "Tensor",   "dtype", "device",
                                      "Optional",     "list",     "Sequence", "tuple", "Layout",
                                      "MemoryFormat", "Generator"};
    std::string text = kNames[kind];
    for (const Type& part : parts) text += (&part == parts.data() ? "[" : ", ") + part.name();
    return parts.empty() ? text : text + "]";
  }
};

/// A class of the standard library or the runtime is a value that cannot pass, and is never bound.
template <typename T>
constexpr bool can_be_bound() {
  constexpr std::string_view kSpelling = __PRETTY_FUNCTION__;
  return std::is_class_v<T> && kSpelling.find("T = std::") == std::string_view::npos &&
         kSpelling.find("T = opferry::") == std::string_view::npos;
}

/// `type()`; `read(any)`, which gives nothing if that is of another type, and else a T or what a T
/// can refer to; and `write(value)`. This one is for a class that `class_` binds.
template <typename T, typename = void>
struct Value {
  static_assert(can_be_bound<T>(),
                "An exported function's parameters and result must be tensors, numbers, strings, "
                "dtypes, devices or bound classes, or optionals, vectors, arrays, pairs or tuples "
                "of those");
  using Bound = T;

  static Type type() { return {Type::kInstance, {}, &typeid(T)}; }
  static std::optional<T> read(AnyView any) {
    const std::shared_ptr<T> object = detail::object_in<T>(any);
    return object ? std::optional<T>(*object) : std::nullopt;
  }
  static Any write(T&& value) { return detail::instance_of(std::make_shared<T>(std::move(value))); }
  /// An object that the caller has already comes back as itself, and any other as a copy.
  static Any write(const T& value) {
    std::shared_ptr<const void> owner = detail::owner_of(&value);
    if (!owner && Lender::current().lends_references) owner = Lender::current().owner;
    if (owner) return detail::instance_of(std::shared_ptr<const T>(owner, &value));
    if constexpr (std::is_copy_constructible_v<T>) {
      return detail::instance_of(std::make_shared<T>(value));
    } else {
      throw Error("A reference to " + type().name() + " is returned, which cannot be copied");
    }
  }
};

template <typename T, typename = void>
inline constexpr bool kIsBound = false;
template <typename T>
inline constexpr bool kIsBound<T, std::void_t<typename Value<T>::Bound>> = true;

template <typename T>
struct Value<std::shared_ptr<T>> {
  static Type type() { return Value<std::remove_const_t<T>>::type(); }
  static std::optional<std::shared_ptr<T>> read(AnyView any) {
    std::shared_ptr<T> object = detail::object_in<T>(any);
    if (!object && any.type_index() != kTVMFFINone) return std::nullopt;
    return object;
  }
  static Any write(const std::shared_ptr<T>& object) { return detail::instance_of(object); }
  static_assert(kIsBound<std::remove_const_t<T>>, "Only a pointer to a bound class can pass");
};

template <typename T>
struct Value<std::unique_ptr<T>> : Value<std::shared_ptr<T>> {};

template <typename T>
struct Value<T*> : Value<std::shared_ptr<T>> {
  static std::optional<T*> read(AnyView any) {
    const auto object = Value<std::shared_ptr<T>>::read(any);
    return object ? std::optional(object->get()) : std::nullopt;
  }
  /// As under pybind11, the caller comes to own an object that it does not have already.
  static Any write(T* object) {
    if (object == nullptr) return {};
    std::shared_ptr<const void> owner = detail::owner_of(object);
    if (!owner) owner = Lender::current().owner;
    return detail::instance_of(owner ? std::shared_ptr<T>(owner, object)
                                     : std::shared_ptr<T>(object));
  }
};

template <typename T>
using Read = decltype(Value<T>::read(AnyView()));
template <typename T>
using Held = typename Read<T>::value_type;

template <typename T>
Any to_any(T&& value) {
  return Value<std::decay_t<T>>::write(std::forward<T>(value));
}

inline bool is_none(AnyView any) { return any.type_index() == kTVMFFINone; }

template <typename T>
inline constexpr bool kIsNothing =
    std::is_void_v<T> || std::is_same_v<T, none> || std::is_same_v<T, std::nullptr_t> ||
    std::is_same_v<T, std::nullopt_t>;

template <typename T>
struct Value<T, std::enable_if_t<kIsNothing<T>>> {
  static Type type() { return {Type::kNone}; }
  template <typename Nothing>
  static Any write(const Nothing&) {
    return {};
  }
};

template <>
struct Value<bool> {
  static Type type() { return {Type::kBoolean}; }
  static std::optional<bool> read(AnyView any) { return any.try_cast<bool>(); }
  static Any write(bool value) { return value; }
};

template <typename T>
struct Value<T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool> &&
                                 !std::is_same_v<T, char>>> {
  static Type type() {
    return {std::is_unsigned_v<T> && sizeof(T) == 8 ? Type::kUnsigned : Type::kInteger};
  }
  static std::optional<T> read(AnyView any) {
    const std::optional<int64_t> wide = any.try_cast<int64_t>();
    if (!wide || static_cast<int64_t>(static_cast<T>(*wide)) != *wide) return std::nullopt;
    return static_cast<T>(*wide);
  }
  static Any write(T value) { return static_cast<int64_t>(value); }
};

template <typename T>
struct Value<T, std::enable_if_t<std::is_floating_point_v<T>>> {
  static Type type() { return {Type::kReal}; }
  static std::optional<T> read(AnyView any) { return any.try_cast<double>(); }
  static Any write(T value) { return static_cast<double>(value); }
};

template <>
struct Value<Scalar> {
  static Type type() { return {Type::kNumber}; }
  static std::optional<Scalar> read(AnyView any) {
    if (const auto flag = any.as<bool>()) return Scalar(*flag);
    if (const auto integer = any.as<int64_t>()) return Scalar(*integer);
    if (const auto real = any.as<double>()) return Scalar(*real);
    return std::nullopt;
  }
  static Any write(const Scalar& value) {
    if (value.isBoolean()) return value.toBool();
    return value.isIntegral() ? Any(value.toLong()) : Any(value.toDouble());
  }
};

template <>
struct Value<std::string> {
  static Type type() { return {Type::kText}; }
  static std::optional<std::string> read(AnyView any) { return any.try_cast<std::string>(); }
  static Any write(std::string_view value) { return tvm::ffi::String(value.data(), value.size()); }
};
template <>
struct Value<std::string_view> : Value<std::string> {};

template <>
struct Value<const char*> : Value<std::string> {
  struct Text {
    std::string text;
    operator const char*() const { return text.c_str(); }
  };
  static std::optional<Text> read(AnyView any) {
    std::optional<std::string> text = Value<std::string>::read(any);
    return text ? std::optional(Text{std::move(*text)}) : std::nullopt;
  }
  static Any write(const char* value) { return value ? Value<std::string>::write(value) : Any(); }
};

template <>
struct Value<Tensor> {
  static Type type() { return {Type::kTensor}; }
  static std::optional<Tensor> read(AnyView any) {
    if (any.type_index() != kTVMFFITensor) return std::nullopt;
    TensorObject* object = own_object(any.as<tvm::ffi::TensorObj>());
    if (object == nullptr) return read_foreign(any);
    return std::optional<Tensor>(std::in_place,
                                 tvm::ffi::GetObjectPtr<tvm::ffi::TensorObj>(object));
  }
  OPFERRY_COLD static Tensor read_foreign(AnyView any) {
    Tensor tensor = as_own(any.cast<Tensor>());
    own_object(tensor)->is_argument = true;
    return tensor;
  }
  /// A tensor that the module keeps may later move to other memory, so the caller gets a view.
  static Any write(const Tensor& value) {
    if (!value.defined()) return {};
    const TensorObject* object = own_object(value);
    if (object == nullptr || object->is_argument) return value;
    return target::view(value, target::dtype(value), target::sizes(value), target::strides(value),
                        object->offset());
  }
  static Any write(Tensor&& value) { return value.unique() ? Any(std::move(value)) : write(value); }
};

template <>
struct Value<DataType> {
  static Type type() { return {Type::kDtype}; }
  static std::optional<DataType> read(AnyView any) {
    const std::optional<DLDataType> dtype = any.as<DLDataType>();
    return dtype ? std::optional(from_dlpack(*dtype)) : std::nullopt;
  }
  static Any write(DataType value) { return to_dlpack(value); }
};

template <>
struct Value<Device> {
  static Type type() { return {Type::kDevice}; }
  static std::optional<Device> read(AnyView any) {
    const std::optional<DLDevice> device = any.as<DLDevice>();
    return device ? std::optional(from_dlpack(*device)) : std::nullopt;
  }
  static Any write(Device value) { return to_dlpack(value); }
};

template <>
struct Value<Layout> {
  static Type type() { return {Type::kLayout}; }
  static std::optional<Layout> read(AnyView any) {
    return Value<std::string>::read(any) == "strided" ? std::optional(kStrided) : std::nullopt;
  }
  static Any write(Layout) { return Value<std::string>::write("strided"); }
};

template <>
struct Value<MemoryFormat> {
  static constexpr std::array<std::string_view, 4> kNames = {"contiguous_format", "preserve_format",
                                                             "channels_last", "channels_last_3d"};

  static Type type() { return {Type::kMemoryFormat}; }
  static std::optional<MemoryFormat> read(AnyView any) {
    const std::optional<std::string> name = Value<std::string>::read(any);
    for (size_t i = 0; i < kNames.size(); ++i) {
      if (name == kNames[i]) return static_cast<MemoryFormat>(i);
    }
    return std::nullopt;
  }
  static Any write(MemoryFormat format) {
    return Value<std::string>::write(kNames[static_cast<size_t>(format)]);
  }
};

/// No caller's generator can pass. An optional one can be left out, as it nearly always is.
template <typename T>
struct Value<T, std::enable_if_t<std::is_same_v<T, Generator>>> {
  static Type type() { return {Type::kGenerator}; }
  static std::optional<T> read(AnyView) { return std::nullopt; }
};

template <typename T>
struct Value<std::optional<T>> {
  static Type type() { return {Type::kOptional, {Value<T>::type()}}; }
  static std::optional<Read<T>> read(AnyView any) {
    if (is_none(any)) return std::optional<Read<T>>(std::in_place);
    Read<T> value = Value<T>::read(any);
    if (!value) return std::nullopt;
    return std::optional<Read<T>>(std::in_place, std::move(value));
  }
  static Any write(const std::optional<T>& value) {
    return value ? Value<T>::write(*value) : Any();
  }
};

inline std::optional<Values> items_of(AnyView any) {
  return is_none(any) ? std::nullopt : any.try_cast<Values>();
}

template <typename T>
struct Value<std::vector<T>> {
  static Type type() { return {Type::kList, {Value<T>::type()}}; }
  static std::optional<std::vector<Held<T>>> read(AnyView any) {
    const std::optional<Values> items = items_of(any);
    if (!items) return std::nullopt;
    std::vector<Held<T>> values;
    values.reserve(items->size());
    for (const Any& item : *items) {
      Read<T> value = Value<T>::read(item);
      if (!value) return std::nullopt;
      values.push_back(std::move(*value));
    }
    return values;
  }
  template <typename List>
  static Any write(const List& values) {
    Values items;
    for (const auto& value : values) items.push_back(Value<T>::write(value));
    return items;
  }
};

template <typename T>
struct Value<ArrayRef<T>> : Value<std::vector<T>> {
  static Type type() {
    return {std::is_same_v<T, int64_t> ? Type::kSizes : Type::kList, {Value<T>::type()}};
  }
};

template <typename T>
struct Value<List<T>> : Value<std::vector<T>> {
  static std::optional<List<T>> read(AnyView any) {
    auto values = Value<std::vector<T>>::read(any);
    if (!values) return std::nullopt;
    const List<T> list;
    for (auto&& value : *values) list.push_back(std::move(value));
    return list;
  }
};

template <typename T, size_t kCount>
struct Value<std::array<T, kCount>> : Value<std::vector<T>> {
  static std::optional<std::array<T, kCount>> read(AnyView any) {
    auto values = Value<std::vector<T>>::read(any);
    if (!values || values->size() != kCount) return std::nullopt;
    std::array<T, kCount> array{};
    std::move(values->begin(), values->end(), array.begin());
    return array;
  }
};

template <template <typename...> class Tuple, typename... Parts>
struct TupleValue {
  static Type type() { return {Type::kTuple, {Value<Parts>::type()...}}; }
  static std::optional<Tuple<Held<Parts>...>> read(AnyView any) {
    const std::optional<Values> items = items_of(any);
    if (!items || items->size() != sizeof...(Parts)) return std::nullopt;
    [[maybe_unused]] int64_t next = 0;
    return std::apply(
        [](auto&&... values) -> std::optional<Tuple<Held<Parts>...>> {
          if (!(values && ...)) return std::nullopt;
          return Tuple<Held<Parts>...>(std::move(*values)...);
        },
        std::tuple<Read<Parts>...>{Value<Parts>::read((*items)[next++])...});
  }
  template <typename Whole>
  static Any write(const Whole& whole) {
    Values items;
    std::apply([&](const auto&... part) { (items.push_back(detail::to_any(part)), ...); }, whole);
    return items;
  }
};
template <typename... Parts>
struct Value<std::tuple<Parts...>> : TupleValue<std::tuple, std::decay_t<Parts>...> {};
template <typename A, typename B>
struct Value<std::pair<A, B>> : TupleValue<std::pair, std::decay_t<A>, std::decay_t<B>> {};

}  // namespace detail
}  // namespace opferry

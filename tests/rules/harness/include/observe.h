// Turns what an example returns into plain Python data. It is included by a framework's
// example.h, which has declared Tensor, make_tensor, describe and name_of before.
#pragma once

#include <pybind11/pybind11.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace example {

/// A tensor of which one aspect is left out of the comparison.
struct Partial {
  Tensor tensor;
  const char* without;
};

template <template <class> class Probe, class T, class = void>
inline constexpr bool has = false;
template <template <class> class Probe, class T>
inline constexpr bool has<Probe, T, std::void_t<Probe<T>>> = true;

template <class T>
using Name = decltype(name_of(std::declval<const T&>()));
template <class T>
using ScalarKind = decltype(std::declval<const T&>().isFloatingPoint());
template <class T>
using OptionalValue = decltype(std::declval<const T&>().has_value());
template <class T>
using Elements = decltype(std::declval<const T&>().begin());
template <class T>
using TupleSize = decltype(std::tuple_size<T>::value);

template <class T>
pybind11::object observe(const T& value) {
  if constexpr (std::is_same_v<T, Tensor>) {
    return describe(value);
  } else if constexpr (std::is_same_v<T, Partial>) {
    pybind11::object description = describe(value.tensor);
    if (!description.is_none()) description["without"] = value.without;
    return description;
  } else if constexpr (std::is_same_v<T, std::nullopt_t>) {
    return pybind11::none();
  } else if constexpr (std::is_same_v<T, bool>) {
    return pybind11::bool_(value);
  } else if constexpr (std::is_integral_v<T>) {
    return pybind11::int_(value);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return pybind11::str(std::string_view(value));
  } else if constexpr (std::is_base_of_v<pybind11::handle, T>) {
    return pybind11::repr(value);
  } else if constexpr (has<ScalarKind, T>) {
    if (value.isBoolean()) return observe(value.toBool());
    return value.isFloatingPoint() ? observe(value.toDouble()) : observe(value.toLong());
  } else if constexpr (has<OptionalValue, T>) {
    return value.has_value() ? observe(*value) : pybind11::none();
  } else if constexpr (has<Elements, T> || has<TupleSize, T>) {
    pybind11::list items;
    if constexpr (has<Elements, T>) {
      for (const auto& item : value) items.append(observe(item));
    } else {
      std::apply([&](const auto&... item) { (items.append(observe(item)), ...); }, value);
    }
    return std::move(items);
  } else if constexpr (has<Name, T>) {
    return pybind11::str(name_of(value));
  } else if constexpr (std::is_enum_v<T>) {
    return observe(static_cast<int64_t>(value));
  } else {
    static_assert(std::is_constructible_v<double, T>, "an example cannot return this type");
    return pybind11::float_(static_cast<double>(value));
  }
}

/// The arguments of one call. It keeps the tensors, so that they can be looked at afterwards.
class Inputs {
 public:
  explicit Inputs(const pybind11::dict& arguments) : arguments_(arguments) {
    for (const auto& [name, argument] : arguments) {
      if (argument.is_none()) {
        tensors_[name.cast<std::string>()] = Tensor();
      } else if (pybind11::isinstance<pybind11::dict>(argument)) {
        tensors_[name.cast<std::string>()] =
            make_tensor(argument["storage"].cast<std::string>(),
                        argument["dtype"].cast<std::string>(), to_integers(argument["shape"]),
                        to_integers(argument["strides"]), argument["offset"].cast<int64_t>());
      }
    }
  }

  Tensor tensor(const char* name) const { return tensors_.at(name); }
  std::vector<int64_t> integers(const char* name) const { return to_integers(arguments_[name]); }
  int64_t integer(const char* name) const { return arguments_[name].cast<int64_t>(); }
  bool flag(const char* name) const { return arguments_[name].cast<bool>(); }

  pybind11::dict describe_tensors() const {
    pybind11::dict descriptions;
    for (const auto& [name, tensor] : tensors_) descriptions[name.c_str()] = describe(tensor);
    return descriptions;
  }

 private:
  static std::vector<int64_t> to_integers(const pybind11::object& sequence) {
    std::vector<int64_t> values;
    for (const pybind11::handle item : sequence) values.push_back(item.cast<int64_t>());
    return values;
  }

  pybind11::dict arguments_;
  std::map<std::string, Tensor> tensors_;
};

using Function = pybind11::object (*)(const Inputs&);

inline std::map<int, Function>& functions() {
  static std::map<int, Function> by_number;
  return by_number;
}

inline bool enroll(int number, Function function) {
  return functions().emplace(number, function).second;
}

}  // namespace example

inline example::Partial layout_of(const example::Tensor& tensor) { return {tensor, "values"}; }
inline example::Partial values_of(const example::Tensor& tensor) { return {tensor, "strides"}; }

#define EXAMPLE(number)                                                            \
  static pybind11::object example_##number(const example::Inputs& inputs);         \
  static const bool enrolled_##number = example::enroll(number, example_##number); \
  static pybind11::object example_##number([[maybe_unused]] const example::Inputs& inputs)

// NOLINTNEXTLINE(misc-definitions-in-headers): one file of each build includes this.
PYBIND11_MODULE(examples, module) {
  pybind11::class_<example::Inputs>(module, "Inputs", pybind11::module_local())
      .def(pybind11::init<const pybind11::dict&>())
      .def("describe_tensors", &example::Inputs::describe_tensors);
  module.def("run", [](int number, const example::Inputs& inputs) {
    return example::functions().at(number)(inputs);
  });
}

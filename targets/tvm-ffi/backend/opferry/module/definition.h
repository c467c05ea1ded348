// What the body of OPFERRY_MODULE builds, in pybind11's words. Nothing here depends on Python.
#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "opferry/error.h"
#include "opferry/module/values.h"

namespace opferry {

/// Names a parameter. Assigning gives it a default.
struct arg {
  explicit arg(const char* name = "") : name(name) {}

  template <typename T>
  arg operator=(const T& value) const {  // NOLINT(misc-unconventional-assign-operator)
    arg result(*this);
    result.fallback.emplace(detail::to_any(value));
    return result;
  }
  arg noconvert(bool exact = true) const {
    arg result(*this);
    result.converts = !exact;
    return result;
  }

  const char* name;
  std::optional<detail::Any> fallback;
  bool converts = true;
};

namespace literals {
inline arg operator""_a(const char* name, size_t) { return arg(name); }
}  // namespace literals

/// The parameters after it can only be given by keyword.
struct kw_only {};

/// One of each is made before the call, and destroyed after it.
template <typename... Guards>
struct call_guard {
  struct Scope {};
};
template <typename First, typename... Rest>
struct call_guard<First, Rest...> {
  struct Scope {
    First first{};
    typename call_guard<Rest...>::Scope rest{};
  };
};

/// Tells overload_cast to choose a const method.
inline constexpr std::true_type const_{};

namespace detail {

template <typename... Args>
struct OverloadCast {
  template <typename Result, typename Class>
  constexpr auto operator()(Result (Class::*method)(Args...)) const {
    return method;
  }
  template <typename Result, typename Class>
  constexpr auto operator()(Result (Class::*method)(Args...) const, std::true_type) const {
    return method;
  }
  template <typename Result>
  constexpr auto operator()(Result (*function)(Args...)) const {
    return function;
  }
};

struct Parameter {
  Type type;
  std::string name = {};  ///< Empty if it cannot be given by keyword.
  std::optional<Any> fallback = {};
  bool converts = true;
};

struct Argument {
  AnyView value;
  /// If not null, the same tensor, for the function to use and to change as its parameter. That
  /// spares counting a reference, which is an atomic operation.
  std::optional<Tensor>* lent = nullptr;
};

struct Overload {
  static constexpr size_t kCalled = SIZE_MAX;

  /// Takes a value for each parameter. Returns kCalled, or the position of one that does not fit.
  std::function<size_t(const Argument* arguments, Any& result)> call;
  std::vector<Parameter> parameters;
  Type result;
  size_t positional = parameters.size();  ///< How many can be given by position.
  size_t named = 0;
  std::string doc = {};

  void add(const char* text) { doc = text; }
  void add(kw_only) { positional = named; }
  void add(const arg& given);
  template <typename... Guards>
  void add(call_guard<Guards...>) {
    call = [inner = std::move(call)](const Argument* arguments, Any& returned) {
      [[maybe_unused]] const typename call_guard<Guards...>::Scope scope{};
      return inner(arguments, returned);
    };
  }

  std::string name_of(size_t position) const {
    const std::string& name = parameters[position].name;
    return name.empty() ? "arg" + std::to_string(position) : name;
  }
  OPFERRY_COLD std::string signature() const {
    std::string text = "(";
    for (size_t i = 0; i < parameters.size(); ++i) {
      text.append(i == 0 ? "" : ", ").append(i == positional ? "*, " : "").append(name_of(i));
      text.append(": ").append(parameters[i].type.name());
      text.append(parameters[i].fallback ? " = ..." : "");
    }
    return text.append(") -> ").append(result.name());
  }
};

struct Function {
  std::string name;
  std::list<Overload> overloads;
  bool is_method = false;

  OPFERRY_COLD std::string doc() const {
    std::string text;
    for (const Overload& overload : overloads) {
      text.append(text.empty() ? "" : "\n").append(name).append(overload.signature()).append("\n");
      if (!overload.doc.empty()) text.append("\n").append(overload.doc).append("\n");
    }
    return text;
  }

  /// `reason` is about the last overload.
  [[noreturn]] OPFERRY_COLD void refuse(const std::string& reason) const {
    std::string text = name + "(): incompatible function arguments";
    if (overloads.size() == 1) text.append(": ").append(reason);
    text.append(". It takes:");
    for (const Overload& overload : overloads) text.append("\n    ").append(overload.signature());
    throw TypeError(text);
  }
};

/// An argument as a T, for as long as the call lasts.
template <typename T, typename = void>
class Holder {
 public:
  explicit Holder(const Argument& argument) : read_(Value<T>::read(argument.value)) {}
  bool fits() const { return read_.has_value(); }
  Held<T>& get() { return *read_; }

 private:
  Read<T> read_;
};

/// The caller's own object, which a parameter that is no reference copies.
template <typename T>
class Holder<T, std::enable_if_t<kIsBound<T>>> {
 public:
  explicit Holder(const Argument& argument) {
    if (const std::shared_ptr<T> object = detail::object_in<T>(argument.value)) object_ = *object;
  }
  bool fits() const { return object_.has_value(); }
  std::reference_wrapper<T>& get() { return *object_; }

 private:
  std::optional<std::reference_wrapper<T>> object_;
};

template <typename T>
class Holder<
    T, std::enable_if_t<std::is_same_v<T, Tensor> || std::is_same_v<T, std::optional<Tensor>>>> {
 public:
  explicit Holder(const Argument& argument)
      : own_(argument.lent ? std::nullopt : Value<Tensor>::read(argument.value)),
        held_(argument.lent ? *argument.lent : own_),
        fits_(held_.has_value() || (kIsOptional && is_none(argument.value))) {}
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Holder);
  ~Holder() = default;

  bool fits() const { return fits_; }
  T& get() {
    if constexpr (kIsOptional) {
      return held_;
    } else {
      return *held_;
    }
  }

 private:
  static constexpr bool kIsOptional = !std::is_same_v<T, Tensor>;

  std::optional<Tensor> own_;
  std::optional<Tensor>& held_;
  bool fits_;
};

template <typename Arg, typename T>
decltype(auto) pass(T& held) {
  return static_cast<std::conditional_t<std::is_lvalue_reference_v<Arg>, T&, T&&>>(held);
}

template <typename Signature>
struct Typed;

template <typename Result, typename... Args>
struct Typed<std::function<Result(Args...)>> {
  template <typename Callable, size_t... kAt>
  static size_t call(Callable& callable, [[maybe_unused]] const Argument* arguments, Any& result,
                     std::index_sequence<kAt...>) {
    return call_with(callable, result, Holder<std::decay_t<Args>>(arguments[kAt])...);
  }

  template <typename Callable>
  static size_t call_with(Callable& callable, Any& result, Holder<std::decay_t<Args>>&&... held) {
    if (size_t fitting = 0; !((held.fits() && ++fitting > 0) && ...)) return fitting;
    if constexpr (std::is_void_v<Result>) {
      callable(detail::pass<Args>(held.get())...);
    } else {
      result = detail::to_any(callable(detail::pass<Args>(held.get())...));
    }
    return Overload::kCalled;
  }

  template <typename Callable>
  static Overload overload(Callable callable) {
    return {[callable = std::move(callable)](const Argument* arguments, Any& result) mutable {
              return call(callable, arguments, result, std::index_sequence_for<Args...>());
            },
            {Parameter{Value<std::decay_t<Args>>::type()}...},
            Value<std::decay_t<Result>>::type()};
  }
};

/// A constant of the module.
class Attribute {
 public:
  explicit Attribute(std::string name) : name(std::move(name)) {}

  template <typename T>
  void operator=(const T& constant) {  // NOLINT(misc-unconventional-assign-operator)
    type = Value<std::decay_t<const T>>::type();
    value = detail::to_any(constant);
  }

  std::string name;
  Type type{Type::kNone};
  Any value;
};

/// Either may have no overload.
struct Property {
  Function getter;
  Function setter = {};
};

/// Of a module or a class.
struct Contents {
  std::string name;
  std::list<Function> functions = {};
  std::list<Attribute> attributes = {};
  std::list<Contents> submodules = {};    ///< And classes.
  const std::type_info* bound = nullptr;  ///< Null for a module.
  std::list<Property> properties = {};

  Function* find(std::string_view wanted) {
    for (Function& function : functions) {
      if (function.name == wanted) return &function;
    }
    return nullptr;
  }
};

struct Failure {
  std::string kind;  ///< The name of a Python exception.
  std::string message;
};

/// The exception that is being handled, as it reaches Python from PyTorch's modules.
OPFERRY_COLD inline Failure current_failure() {
  try {
    throw;
  } catch (const tvm::ffi::Error& error) {
    return {error.kind(), error.message()};
  } catch (const std::exception& error) {
    const auto is = [&](auto... tags) {
      return (dynamic_cast<const typename decltype(tags)::type*>(&error) || ...);
    };
    const char* kind = "RuntimeError";
    if (is(TypeTag<IndexError>(), TypeTag<std::out_of_range>())) kind = "IndexError";
    if (is(TypeTag<ValueError>(), TypeTag<std::invalid_argument>(), TypeTag<std::domain_error>(),
           TypeTag<std::length_error>(), TypeTag<std::range_error>())) {
      kind = "ValueError";
    }
    if (is(TypeTag<TypeError>())) kind = "TypeError";
    if (is(TypeTag<NotImplementedError>())) kind = "NotImplementedError";
    if (is(TypeTag<std::overflow_error>())) kind = "OverflowError";
    if (is(TypeTag<std::bad_alloc>())) kind = "MemoryError";
    return {kind, error.what()};
  } catch (...) {
    return {"RuntimeError", "An exception that is not a std::exception was thrown"};
  }
}

}  // namespace detail

/// Chooses among functions of one name by their parameters.
template <typename... Args>
inline constexpr detail::OverloadCast<Args...> overload_cast{};

template <typename T, typename... Options>
class class_;

/// A handle: copies add to one module.
class Module {
 public:
  explicit Module(detail::Contents& contents) : contents_(&contents) {}

  /// `extras` are a docstring, `arg`s, `kw_only` and a `call_guard`. A name may be used again, for
  /// other parameters.
  template <typename Callable, typename... Extras>
  OPFERRY_COLD Module& def(const char* name, Callable callable, const Extras&... extras) {
    using Signature = decltype(std::function(callable));
    detail::Overload overload = detail::Typed<Signature>::overload(std::move(callable));
    (overload.add(extras), ...);
    add(name, std::move(overload));
    return *this;
  }

  Module def_submodule(const char* name, const char* text = nullptr) {
    for (detail::Contents& known : contents_->submodules) {
      if (known.name == name) return Module(known);
    }
    Module submodule(contents_->submodules.emplace_back(detail::Contents{name}));
    submodule.doc() = text;
    return submodule;
  }

  detail::Attribute& attr(const char* name) { return contents_->attributes.emplace_back(name); }
  detail::Attribute& doc() { return attr("__doc__"); }

 private:
  template <typename T, typename... Options>
  friend class class_;

  detail::Function& add(const char* name, detail::Overload&& overload);

  detail::Contents* contents_;
};

}  // namespace opferry

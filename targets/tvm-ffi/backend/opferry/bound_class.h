// A C++ class in an OPFERRY_MODULE, in pybind11's words.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include "opferry/module/definition.h"

namespace opferry {
namespace detail {

template <typename... Args>
struct Constructor {};

template <typename Callable>
struct Factory {
  Callable make;
};

/// The value of a property, and the object that it was read from.
template <typename Result>
struct Lent {
  std::shared_ptr<const void> owner;
  Result value;
};

template <typename Result>
struct Value<Lent<Result>> {
  static Type type() { return Value<std::decay_t<Result>>::type(); }
  static Any write(Lent<Result>&& lent) {
    struct Loan {
      ~Loan() { Lender::current() = {}; }
    } const loan;
    Lender::current() = {lent.owner, std::is_lvalue_reference_v<Result>};
    return detail::to_any(std::forward<Result>(lent.value));
  }
};

/// The signature of a method as a function of a T, which may have inherited it.
template <typename T, typename Callable, typename = void>
struct AsFunction {
  using type = decltype(std::function(std::declval<Callable>()));
};
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPFERRY_DETAIL_METHOD(qualifiers)                                  \
  template <typename T, typename Result, typename Class, typename... Args> \
  struct AsFunction<T, Result (Class::*)(Args...) qualifiers> {            \
    using type = std::function<Result(T&, Args...)>;                       \
  };
// NOLINTEND(bugprone-macro-parentheses)
OPFERRY_DETAIL_METHOD()
OPFERRY_DETAIL_METHOD(const)
OPFERRY_DETAIL_METHOD(noexcept)
OPFERRY_DETAIL_METHOD(const noexcept)
OPFERRY_DETAIL_METHOD(&)
OPFERRY_DETAIL_METHOD(const&)
#undef OPFERRY_DETAIL_METHOD

}  // namespace detail

template <typename... Args>
detail::Constructor<Args...> init() {
  return {};
}

/// `make` returns the object, or a pointer of any kind to it.
template <typename Callable>
detail::Factory<Callable> init(Callable make) {
  return {std::move(make)};
}

/// Every class is known only to its own module.
struct module_local {};

/// `Options` are bases, which are bound already, and a holder. An object is always shared.
template <typename T, typename... Options>
class class_ {
 public:
  /// `scope` is a module or a class. `extras` are a docstring and the `class_` of a base.
  template <typename Scope, typename... Extras>
  OPFERRY_COLD class_(const Scope& scope, const char* name, const Extras&... extras)
      : members_(module_of(scope).contents_->submodules.emplace_back(detail::Contents{name})) {
    members_.contents_->bound = &typeid(T);
    detail::bound_classes()[typeid(T)] = {name, {}};
    (add_base<Options>(), ...);
    (add(extras), ...);
  }

  /// A method, or a function whose first parameter is the object. `extras` are as for a module.
  template <typename Callable, typename... Extras>
  OPFERRY_COLD class_& def(const char* name, Callable callable, const Extras&... extras) {
    detail::Overload overload = method(std::move(callable));
    overload.add(arg("self"));
    (overload.add(extras), ...);
    members_.add(name, std::move(overload)).is_method = true;
    return *this;
  }

  template <typename... Args, typename... Extras>
  class_& def(detail::Constructor<Args...>, const Extras&... extras) {
    const auto make = [](Args... args) {
      if constexpr (std::is_constructible_v<T, Args...>) {
        return std::make_shared<T>(std::forward<Args>(args)...);
      } else {
        return std::shared_ptr<T>(new T{std::forward<Args>(args)...});
      }
    };
    return def(opferry::init(make), extras...);
  }

  template <typename Callable, typename... Extras>
  OPFERRY_COLD class_& def(detail::Factory<Callable> factory, const Extras&... extras) {
    detail::Overload overload = method(std::move(factory.make));
    overload.result.kind = detail::Type::kConstructed;
    (overload.add(extras), ...);
    members_.add("__init__", std::move(overload)).is_method = true;
    return *this;
  }

  template <typename Callable, typename... Extras>
  class_& def_static(const char* name, Callable callable, const Extras&... extras) {
    members_.def(name, std::move(callable), extras...);
    return *this;
  }

  /// An object of a bound class that the getter refers to is not copied, and keeps this one alive.
  template <typename Getter>
  OPFERRY_COLD class_& def_property_readonly(const char* name, Getter get, const char* doc = "") {
    detail::Overload overload = method([get](const std::shared_ptr<T>& self) {
      OPFERRY_CHECK_TYPE(self != nullptr, "None has no such property");
      if constexpr (std::is_invocable_v<Getter, T&>) {
        return detail::Lent<std::invoke_result_t<Getter, T&>>{self, std::invoke(get, *self)};
      } else if constexpr (std::is_invocable_v<Getter, T*>) {
        return detail::Lent<std::invoke_result_t<Getter, T*>>{self, get(self.get())};
      } else {
        return detail::Lent<decltype(get(self))>{self, get(self)};
      }
    });
    overload.add(doc);
    members_.contents_->properties.push_back({{name, {std::move(overload)}}});
    return *this;
  }

  template <typename Getter, typename Setter>
  OPFERRY_COLD class_& def_property(const char* name, Getter get, Setter set,
                                    const char* doc = "") {
    if constexpr (std::is_null_pointer_v<Getter>) {
      members_.contents_->properties.push_back({{name, {}}});
    } else {
      def_property_readonly(name, std::move(get), doc);
    }
    if constexpr (!std::is_null_pointer_v<Setter>) {
      members_.contents_->properties.back().setter = {name, {method(std::move(set))}};
    }
    return *this;
  }

  template <typename Field, typename Class>
  class_& def_readonly(const char* name, Field Class::* field, const char* doc = "") {
    return def_property_readonly(name, field, doc);
  }

  template <typename Field, typename Class>
  class_& def_readwrite(const char* name, Field Class::* field, const char* doc = "") {
    const auto set = [field](T& self, const Field& value) { self.*field = value; };
    return def_property(name, field, set, doc);
  }

  detail::Attribute& attr(const char* name) { return members_.attr(name); }
  detail::Attribute& doc() { return members_.doc(); }

 private:
  template <typename Other, typename... Its>
  friend class class_;

  static Module module_of(Module module) { return module; }
  template <typename Outer, typename... Its>
  static Module module_of(const class_<Outer, Its...>& outer) {
    return outer.members_;
  }

  template <typename Callable>
  static detail::Overload method(Callable callable) {
    using Signature = typename detail::AsFunction<T, Callable>::type;
    return detail::Typed<Signature>::overload(Signature(std::move(callable)));
  }

  template <typename Base>
  static void add_base() {
    if constexpr (std::is_base_of_v<Base, T>) {
      const auto part_of = [](void* object) -> void* {
        return static_cast<Base*>(static_cast<T*>(object));
      };
      detail::bound_classes()[typeid(T)].bases.push_back({&typeid(Base), part_of});
    }
  }

  void add(const char* text) { doc() = text; }
  void add(module_local) {}
  template <typename Base, typename... Its>
  void add(const class_<Base, Its...>&) {
    add_base<Base>();
  }

  Module members_;
};

}  // namespace opferry

// Binding a C++ class, so that Python finds it in opferry_runtime.classes and operators can
// take and return its instances. Each member is registered as a kernel is.
#pragma once

#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "opferry/intrusive_ptr.h"
#include "opferry/library.h"

namespace opferry {

/// Names a method's parameter. Assigning to it gives the default.
class arg {
 public:
  explicit arg(const std::string& name) : description_({name}) {}

  static IValue none() { return {}; }

  arg& operator=(const IValue& value) {
    description_ = {description_.front(), value};
    return *this;
  }

 private:
  template <typename T>
  friend class class_;

  IValue::Items description_;
};

namespace detail {

template <typename... Parameters>
struct Constructor {};

template <typename Function>
struct Factory {
  Function make;
};

template <typename Function>
Function as_method(Function function) {
  return function;
}
template <typename Class, typename Result, typename... Parameters>
auto as_method(Result (Class::*member)(Parameters...)) {
  return [member](const intrusive_ptr<Class>& self, Parameters... arguments) -> Result {
    return (self.get()->*member)(arguments...);
  };
}
template <typename Class, typename Result, typename... Parameters>
auto as_method(Result (Class::*member)(Parameters...) const) {
  return [member](const intrusive_ptr<Class>& self, Parameters... arguments) -> Result {
    return (self.get()->*member)(arguments...);
  };
}

/// PyTorch makes a RuntimeError of each standard exception that leaves an ordinary method. In a
/// special one such as __getitem__, std::out_of_range stays the IndexError that ends a loop.
OPFERRY_HIDDEN inline BoxedKernel with_runtime_errors(BoxedKernel method) {
  return [method = std::move(method)](IValue::Items arguments, size_t result_count) {
    try {
      return method(std::move(arguments), result_count);
    } catch (const std::logic_error& error) {
      throw Error(error.what());
    } catch (const std::range_error& error) {
      throw Error(error.what());
    } catch (const std::overflow_error& error) {
      throw Error(error.what());
    }
  };
}

}  // namespace detail

template <typename... Parameters>
detail::Constructor<Parameters...> init() {
  return {};
}

/// `make` returns an intrusive_ptr to the new instance.
template <typename Function>
detail::Factory<Function> init(Function make) {
  return {std::move(make)};
}

/// Documentation strings are accepted and dropped.
template <typename T>
class OPFERRY_HIDDEN class_ {
  using Pointer = intrusive_ptr<T>;
  using Names = std::initializer_list<arg>;

 public:
  class_(std::string space, std::string name, const std::string& = "")
      : space_(std::move(space)), name_(std::move(name)) {
    detail::submit({space_, name_, detail::type_key(typeid(T)), "class", nullptr});
  }

  template <typename... Parameters>
  class_& def(detail::Constructor<Parameters...>, const std::string& = "", Names names = {}) {
    const auto make = [](Parameters... arguments) { return Pointer::make(arguments...); };
    return add("factory", "__init__", make, names);
  }

  template <typename Function>
  class_& def(detail::Factory<Function> factory, const std::string& = "", Names names = {}) {
    return add("factory", "__init__", making_this_class(std::function(factory.make)), names);
  }

  template <typename Function>
  class_& def(const std::string& name, Function method, const std::string& = "", Names names = {}) {
    CppFunction function = detail::as_method(std::move(method));
    if (name.rfind("__", 0) != 0)
      function.kernel_.boxed = detail::with_runtime_errors(std::move(function.kernel_.boxed));
    return add("method", name, std::move(function), names);
  }

  template <typename Function>
  class_& def_static(const std::string& name, Function function, const std::string& = "") {
    return add("static", name, std::move(function));
  }

  template <typename Getter>
  class_& def_property(const std::string& name, Getter getter, const std::string& = "") {
    return add("getter", name, detail::as_method(std::move(getter)));
  }

  template <typename Getter, typename Setter,
            typename = std::enable_if_t<!std::is_convertible_v<Setter, std::string>>>
  class_& def_property(const std::string& name, Getter getter, Setter setter,
                       const std::string& = "") {
    def_property(name, std::move(getter));
    return add("setter", name, detail::as_method(std::move(setter)));
  }

  template <typename Field>
  class_& def_readonly(const std::string& name, Field T::* field) {
    return def_property(name, [field](const Pointer& self) { return self.get()->*field; });
  }

  template <typename Field>
  class_& def_readwrite(const std::string& name, Field T::* field) {
    def_readonly(name, field);
    return add("setter", name,
               [field](const Pointer& self, const Field& value) { self.get()->*field = value; });
  }

  template <typename GetState, typename SetState>
  class_& def_pickle(GetState get_state, SetState set_state) {
    def("__getstate__", std::move(get_state));
    return add("factory", "__setstate__", making_this_class(std::function(std::move(set_state))));
  }

 private:
  /// A factory may return a derived class, which Python does not know.
  template <typename Result, typename... Parameters>
  static auto making_this_class(std::function<Result(Parameters...)> make) {
    return [make = std::move(make)](std::decay_t<Parameters>... arguments) -> Pointer {
      return make(std::forward<Parameters>(arguments)...);
    };
  }

  class_& add(const char* kind, const std::string& member, CppFunction function, Names names = {}) {
    IValue::Items parameters;
    for (const arg& each : names) parameters.emplace_back(each.description_);
    detail::submit({space_, name_, member + function.signature_, kind,
                    std::move(function.kernel_.boxed), std::move(parameters)});
    return *this;
  }

  std::string space_;
  std::string name_;
};

}  // namespace opferry

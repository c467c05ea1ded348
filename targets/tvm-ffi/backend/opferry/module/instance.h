// An object of a bound class as one of TVM FFI's values, and what is known of such classes.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <typeindex>
#include <typeinfo>
#include <utility>
#include <vector>

#include "opferry/macros.h"
#include "tvm/ffi/any.h"
#include "tvm/ffi/memory.h"

namespace opferry::detail {

struct BoundClass {
  struct Base {
    const std::type_info* type;
    void* (*part_of)(void* object);
  };

  std::string name;
  std::vector<Base> bases;
};

/// It changes only while the module is defined.
OPFERRY_HIDDEN inline std::map<std::type_index, BoundClass>& bound_classes() {
  static auto& classes = *new std::map<std::type_index, BoundClass>;
  return classes;
}

/// Python's name for it, or else that of C++.
OPFERRY_COLD inline std::string class_name(const std::type_info& type) {
  const auto bound = bound_classes().find(type);
  if (bound != bound_classes().end()) return bound->second.name;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type.name();
}

/// Null unless `wanted` is `type` or one of its bound bases.
inline void* upcast(void* object, const std::type_info& type, const std::type_info& wanted) {
  if (type == wanted) return object;
  const auto bound = bound_classes().find(type);
  if (bound == bound_classes().end()) return nullptr;
  for (const BoundClass::Base& base : bound->second.bases) {
    if (void* part = upcast(base.part_of(object), *base.type, wanted)) return part;
  }
  return nullptr;
}

class Instance : public tvm::ffi::Object {
 public:
  Instance(std::shared_ptr<void> object, const std::type_info& type)
      : object_(std::move(object)), type_(type) {
    const std::lock_guard lock(live().mutex);
    enter(object_.get(), type);
  }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(Instance);
  ~Instance() {
    const std::lock_guard lock(live().mutex);
    for (const auto entry : entries_) live().by_address.erase(entry);
  }

  const std::shared_ptr<void>& object() const { return object_; }
  const std::type_info& type() const { return type_; }

  /// Empty unless that is the object of some instance, or a base of one.
  static std::shared_ptr<void> owner_of(const void* address, const std::type_info& type) {
    const std::lock_guard lock(live().mutex);
    const auto found = live().by_address.find({address, type});
    return found != live().by_address.end() ? found->second->object_ : nullptr;
  }

  TVM_FFI_DECLARE_OBJECT_INFO_FINAL("opferry.Instance", Instance, tvm::ffi::Object);

 private:
  using ByAddress = std::multimap<std::pair<const void*, std::type_index>, const Instance*>;
  struct Live {
    std::mutex mutex;  // A function may return without Python's lock.
    ByAddress by_address;
  };
  OPFERRY_HIDDEN static Live& live() {
    static auto& instances = *new Live;
    return instances;
  }

  void enter(void* part, const std::type_info& type) {
    entries_.push_back(live().by_address.insert({{part, type}, this}));
    const auto bound = bound_classes().find(type);
    if (bound == bound_classes().end()) return;
    for (const BoundClass::Base& base : bound->second.bases) enter(base.part_of(part), *base.type);
  }

  std::shared_ptr<void> object_;
  const std::type_info& type_;
  std::vector<ByAddress::iterator> entries_;
};

/// Empty if the value is no T.
template <typename T>
std::shared_ptr<T> object_in(tvm::ffi::AnyView value) {
  const Instance* instance = value.as<Instance>();
  if (instance == nullptr) return nullptr;
  void* part = upcast(instance->object().get(), instance->type(), typeid(T));
  return part ? std::shared_ptr<T>(instance->object(), static_cast<T*>(part)) : nullptr;
}

template <typename T>
std::shared_ptr<void> owner_of(const T* object) {
  return Instance::owner_of(object, typeid(T));
}

/// It is of the object's own class if that is bound, and else of T. Null gives None.
template <typename T>
tvm::ffi::Any instance_of(const std::shared_ptr<T>& object) {
  if (!object) return {};
  const T* pointer = object.get();
  const void* address = pointer;
  const std::type_info* type = &typeid(T);
  if constexpr (std::is_polymorphic_v<T>) {
    if (bound_classes().count(typeid(*pointer)) != 0) {
      address = dynamic_cast<const void*>(pointer);
      type = &typeid(*pointer);
    }
  }
  return tvm::ffi::ObjectRef(tvm::ffi::make_object<Instance>(
      std::shared_ptr<void>(object, const_cast<void*>(address)), *type));
}

/// While a property's value is written: its object, which keeps alive what the value points to.
struct Lender {
  std::shared_ptr<const void> owner;
  bool lends_references = false;  ///< Not if the value is a temporary.

  OPFERRY_HIDDEN static Lender& current() {
    thread_local Lender lender;
    return lender;
  }
};

}  // namespace opferry::detail

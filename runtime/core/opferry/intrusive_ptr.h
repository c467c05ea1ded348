// A shared pointer whose count lives in the object, so that `this` is enough to make another.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace opferry {

template <typename T>
class intrusive_ptr;

class intrusive_ptr_target {
 protected:
  intrusive_ptr_target() = default;
  // The count belongs to an object, and not to its value.
  intrusive_ptr_target(const intrusive_ptr_target&) noexcept {}
  intrusive_ptr_target& operator=(const intrusive_ptr_target&) noexcept { return *this; }
  virtual ~intrusive_ptr_target() = default;

 private:
  template <typename T>
  friend class intrusive_ptr;

  /// For classes to override. It would only run while weak pointers remain, and there are none.
  virtual void release_resources() {}

  mutable std::atomic<uint32_t> owners_{0};
};

/// The base of a class that class_ can bind.
class CustomClassHolder : public intrusive_ptr_target {};

template <typename T>
class intrusive_ptr {
  template <typename From>
  using IfDerived = std::enable_if_t<std::is_convertible_v<From*, T*>>;

 public:
  using element_type = T;

  intrusive_ptr() = default;
  intrusive_ptr(std::nullptr_t) noexcept {}
  /// Becomes one more owner of `object`, or its first.
  explicit intrusive_ptr(T* object) noexcept : object_(object) {
    if (defined()) target()->owners_.fetch_add(1, std::memory_order_relaxed);
  }
  explicit intrusive_ptr(std::unique_ptr<T> object) noexcept : intrusive_ptr(object.release()) {}
  intrusive_ptr(const intrusive_ptr& other) noexcept : intrusive_ptr(other.object_) {}
  intrusive_ptr(intrusive_ptr&& other) noexcept : object_(other.release()) {}
  template <typename From, typename = IfDerived<From>>
  intrusive_ptr(intrusive_ptr<From> other) noexcept : object_(other.release()) {}

  intrusive_ptr& operator=(intrusive_ptr other) noexcept {
    swap(other);
    return *this;
  }

  ~intrusive_ptr() {
    if (defined() && target()->owners_.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete target();
  }

  template <typename... Args>
  static intrusive_ptr make(Args&&... args) {
    return intrusive_ptr(new T(std::forward<Args>(args)...));
  }

  /// Takes back the share that release() gave up.
  static intrusive_ptr reclaim(T* object) {
    intrusive_ptr pointer;
    pointer.object_ = object;
    return pointer;
  }
  static intrusive_ptr reclaim_copy(T* object) { return intrusive_ptr(object); }
  static intrusive_ptr unsafe_reclaim_from_nonowning(T* object) { return intrusive_ptr(object); }
  static intrusive_ptr unsafe_steal_from_new(T* object) { return intrusive_ptr(object); }

  T* get() const noexcept { return object_; }
  T* operator->() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  operator bool() const noexcept { return defined(); }
  bool defined() const noexcept { return object_ != nullptr; }
  uint32_t use_count() const noexcept { return defined() ? target()->owners_.load() : 0; }
  bool unique() const noexcept { return use_count() == 1; }

  T* release() noexcept { return std::exchange(object_, nullptr); }
  void reset() noexcept { *this = nullptr; }
  void swap(intrusive_ptr& other) noexcept { std::swap(object_, other.object_); }

  friend bool operator==(const intrusive_ptr& a, std::nullptr_t) { return !a.defined(); }
  friend bool operator==(std::nullptr_t, const intrusive_ptr& b) { return !b.defined(); }
  friend bool operator!=(const intrusive_ptr& a, std::nullptr_t) { return a.defined(); }
  friend bool operator!=(std::nullptr_t, const intrusive_ptr& b) { return b.defined(); }

 private:
  const intrusive_ptr_target* target() const { return object_; }

  T* object_ = nullptr;
};

template <typename A, typename B>
bool operator==(const intrusive_ptr<A>& a, const intrusive_ptr<B>& b) {
  return a.get() == b.get();
}
template <typename A, typename B>
bool operator!=(const intrusive_ptr<A>& a, const intrusive_ptr<B>& b) {
  return a.get() != b.get();
}
template <typename A, typename B>
bool operator<(const intrusive_ptr<A>& a, const intrusive_ptr<B>& b) {
  return std::less<>()(a.get(), b.get());
}

template <typename T, typename... Args>
intrusive_ptr<T> make_intrusive(Args&&... args) {
  return intrusive_ptr<T>::make(std::forward<Args>(args)...);
}

template <typename To, typename From>
intrusive_ptr<To> static_intrusive_pointer_cast(intrusive_ptr<From> pointer) {
  return intrusive_ptr<To>::reclaim(static_cast<To*>(pointer.release()));
}
template <typename To, typename From>
intrusive_ptr<To> dynamic_intrusive_pointer_cast(intrusive_ptr<From> pointer) {
  To* const object = dynamic_cast<To*>(pointer.get());
  if (object != nullptr) pointer.release();
  return intrusive_ptr<To>::reclaim(object);
}

}  // namespace opferry

template <typename T>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): a specialisation for our own type
struct std::hash<opferry::intrusive_ptr<T>> {
  size_t operator()(const opferry::intrusive_ptr<T>& pointer) const {
    return std::hash<T*>()(pointer.get());
  }
};

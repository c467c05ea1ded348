// The containers of c10 that extensions use as plain ones.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "opferry/array_ref.h"

namespace opferry {

/// What a function takes so as to accept a SmallVector of any inline size.
template <typename T>
class SmallVectorImpl : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  template <typename Iterator, typename = std::enable_if_t<!std::is_integral_v<Iterator>>>
  void append(Iterator first, Iterator last) {
    this->insert(this->end(), first, last);
  }
  void append(size_t count, const T& value) { this->insert(this->end(), count, value); }
  void append(std::initializer_list<T> values) { this->insert(this->end(), values); }
  void append(const SmallVectorImpl& other) { append(other.begin(), other.end()); }

  T pop_back_val() {
    T last = std::move(this->back());
    this->pop_back();
    return last;
  }
};

/// Always on the heap.
template <typename T, unsigned kInline = 0>
class SmallVector : public SmallVectorImpl<T> {
  template <typename Range>
  using IfRange = decltype(std::declval<const Range&>().begin());

 public:
  using SmallVectorImpl<T>::SmallVectorImpl;
  SmallVector() = default;
  template <typename Range, typename = IfRange<Range>>
  explicit SmallVector(const Range& values) : SmallVectorImpl<T>(values.begin(), values.end()) {}

  template <typename Range, typename = IfRange<Range>>
  SmallVector& operator=(const Range& values) {
    return *this = SmallVector(values);  // `values` may be a view of this vector.
  }
};

using DimVector = SmallVector<int64_t, 5>;

/// A handle: copies refer to one list, and a const handle can change it.
template <typename T>
class List {
  using Elements = std::vector<T>;

 public:
  using value_type = T;

  List() = default;
  List(std::initializer_list<T> values) : elements_(std::make_shared<Elements>(values)) {}
  explicit List(ArrayRef<T> values) : elements_(std::make_shared<Elements>(values.vec())) {}
  // With no move, since a list that has been moved from must stay usable.
  List(const List&) = default;
  List& operator=(const List&) = default;

  size_t size() const { return elements_->size(); }
  bool empty() const { return elements_->empty(); }
  const T* data() const { return elements_->data(); }
  auto begin() const { return elements_->begin(); }
  auto end() const { return elements_->end(); }

  decltype(auto) operator[](size_t index) const { return elements_->at(index); }
  T get(size_t index) const { return elements_->at(index); }
  void set(size_t index, T value) const { elements_->at(index) = std::move(value); }

  void push_back(T value) const { elements_->push_back(std::move(value)); }
  template <typename... Args>
  void emplace_back(Args&&... args) const {
    elements_->emplace_back(std::forward<Args>(args)...);
  }
  void append(const List& other) const {
    for (const T& value : other.vec()) push_back(value);  // `other` may be this list.
  }
  auto insert(typename Elements::iterator position, T value) const {
    return elements_->insert(position, std::move(value));
  }
  auto erase(typename Elements::iterator position) const { return elements_->erase(position); }
  auto erase(typename Elements::iterator first, typename Elements::iterator last) const {
    return elements_->erase(first, last);
  }
  void pop_back() const { elements_->pop_back(); }
  void resize(size_t count, const T& value = T()) const { elements_->resize(count, value); }
  void reserve(size_t capacity) const { elements_->reserve(capacity); }
  void clear() const { elements_->clear(); }

  Elements vec() const { return *elements_; }
  List copy() const {
    List result;
    *result.elements_ = *elements_;
    return result;
  }

 private:
  std::shared_ptr<Elements> elements_ = std::make_shared<Elements>();
};

}  // namespace opferry

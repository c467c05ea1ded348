// A borrowed, read-only run of elements.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ostream>
#include <type_traits>
#include <vector>

#include "opferry/error.h"

namespace opferry {

/// Does not own its elements: one made from a braced list lasts to the end of the statement.
template <typename T>
class ArrayRef {
 public:
  using value_type = T;
  using size_type = size_t;
  using iterator = const T*;
  using const_iterator = const T*;
  using reverse_iterator = std::reverse_iterator<iterator>;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& element) : data_(&element), size_(1) {}
  constexpr ArrayRef(const T* data, size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const T* begin, const T* end) : data_(begin), size_(end - begin) {}
  constexpr ArrayRef(const std::initializer_list<T>& list)
      : data_(std::data(list)), size_(list.size()) {}
  template <size_t N>
  constexpr ArrayRef(const T (&array)[N]) : data_(array), size_(N) {}
  template <typename Container, typename = std::enable_if_t<std::is_same_v<
                                    decltype(std::declval<const Container&>().data()), const T*>>>
  constexpr ArrayRef(const Container& container)
      : data_(container.data()), size_(container.size()) {}

  constexpr iterator begin() const { return data_; }
  constexpr iterator end() const { return data_ + size_; }
  constexpr iterator cbegin() const { return begin(); }
  constexpr iterator cend() const { return end(); }
  constexpr reverse_iterator rbegin() const { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const { return reverse_iterator(begin()); }

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }

  constexpr const T& operator[](size_t index) const { return data_[index]; }
  constexpr const T& at(size_t index) const {
    OPFERRY_CHECK(index < size_, "ArrayRef: index ", index, " is out of range for size ", size_);
    return data_[index];
  }
  constexpr const T& front() const { return at(0); }
  constexpr const T& back() const { return at(empty() ? 0 : size_ - 1); }

  constexpr ArrayRef slice(size_t start, size_t length) const {
    OPFERRY_CHECK(start <= size_ && length <= size_ - start, "ArrayRef: cannot take ", length,
                  " elements from index ", start, " of ", size_);
    return ArrayRef(data_ + start, length);
  }
  constexpr ArrayRef slice(size_t start) const {
    return slice(start, size_ - std::min(start, size_));
  }

  bool equals(ArrayRef other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }
  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

  friend bool operator==(ArrayRef a, ArrayRef b) { return a.equals(b); }
  friend bool operator!=(ArrayRef a, ArrayRef b) { return !a.equals(b); }
  friend std::ostream& operator<<(std::ostream& out, ArrayRef list) {
    out << '[';
    for (size_t i = 0; i < list.size(); ++i) out << (i == 0 ? "" : ", ") << list[i];
    return out << ']';
  }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

template <typename T>
ArrayRef(const std::vector<T>&) -> ArrayRef<T>;
template <typename T, size_t N>
ArrayRef(const std::array<T, N>&) -> ArrayRef<T>;

using IntArrayRef = ArrayRef<int64_t>;

}  // namespace opferry

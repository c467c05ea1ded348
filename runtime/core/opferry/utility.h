// Small helpers on integers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "opferry/detail/geometry.h"
#include "opferry/macros.h"

namespace opferry {
namespace detail {

template <typename Integer>
struct IntegerRange {
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = Integer;
    using difference_type = std::ptrdiff_t;
    using pointer = const Integer*;
    using reference = Integer;

    Integer value;

    constexpr Integer operator*() const { return value; }
    constexpr Iterator& operator++() { return ++value, *this; }
    constexpr Iterator operator++(int) { return {value++}; }
    constexpr bool operator==(Iterator other) const { return value == other.value; }
    constexpr bool operator!=(Iterator other) const { return value != other.value; }
  };

  Integer first;
  Integer limit;

  constexpr Iterator begin() const { return {first}; }
  constexpr Iterator end() const { return {limit < first ? first : limit}; }
};

}  // namespace detail

/// The integers from `begin` up to `end`, in the type of `end`. Empty if `end` is the smaller.
template <typename Begin, typename End>
constexpr detail::IntegerRange<End> irange(Begin begin, End end) {
  return {static_cast<End>(begin), end};
}
template <typename End>
constexpr detail::IntegerRange<End> irange(End end) {
  return {0, end};
}

template <typename T>
constexpr OPFERRY_HOST_DEVICE T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

template <typename T>
constexpr OPFERRY_HOST_DEVICE T round_up(T a, T multiple) {
  return opferry::ceil_div(a, multiple) * multiple;
}

template <typename Iterator>
int64_t multiply_integers(Iterator begin, Iterator end) {
  int64_t product = 1;
  for (; begin != end; ++begin) product *= static_cast<int64_t>(*begin);
  return product;
}
template <typename Container>
int64_t multiply_integers(const Container& values) {
  return opferry::multiply_integers(values.begin(), values.end());
}

template <typename Container>
int64_t sum_integers(const Container& values) {
  int64_t sum = 0;
  for (const auto value : values) sum += static_cast<int64_t>(value);
  return sum;
}

inline int64_t maybe_wrap_dim(int64_t dim, int64_t rank, bool wrap_scalar = true) {
  return detail::wrap_dim(dim, rank, wrap_scalar);
}

}  // namespace opferry

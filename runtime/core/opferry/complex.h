// The element type of complex tensors. Unlike std::complex it works in device code.
#pragma once

#include <complex>
#include <ostream>
#include <type_traits>

#include "opferry/macros.h"

namespace opferry {

template <typename T>
struct alignas(2 * sizeof(T)) complex {
  using value_type = T;

  T real_ = T(0);
  T imag_ = T(0);

  constexpr complex() = default;
  constexpr OPFERRY_HOST_DEVICE complex(const T& real, const T& imag = T())
      : real_(real), imag_(imag) {}
  template <typename U, std::enable_if_t<(sizeof(U) < sizeof(T)), int> = 0>
  constexpr OPFERRY_HOST_DEVICE complex(const complex<U>& other)
      : real_(other.real_), imag_(other.imag_) {}
  template <typename U, std::enable_if_t<(sizeof(U) > sizeof(T)), int> = 0>
  explicit constexpr OPFERRY_HOST_DEVICE complex(const complex<U>& other)
      : real_(static_cast<T>(other.real_)), imag_(static_cast<T>(other.imag_)) {}
  template <typename U>
  explicit constexpr complex(const std::complex<U>& other) : complex(other.real(), other.imag()) {}
  template <typename U>
  explicit constexpr operator std::complex<U>() const {
    return std::complex<U>(real_, imag_);
  }
  explicit constexpr OPFERRY_HOST_DEVICE operator bool() const { return real_ || imag_; }

  constexpr OPFERRY_HOST_DEVICE T real() const { return real_; }
  constexpr OPFERRY_HOST_DEVICE T imag() const { return imag_; }
  constexpr OPFERRY_HOST_DEVICE void real(T value) { real_ = value; }
  constexpr OPFERRY_HOST_DEVICE void imag(T value) { imag_ = value; }

  friend constexpr OPFERRY_HOST_DEVICE complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  friend constexpr OPFERRY_HOST_DEVICE complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  friend constexpr OPFERRY_HOST_DEVICE complex operator-(complex a, complex b) {
    return {a.real_ - b.real_, a.imag_ - b.imag_};
  }
  friend constexpr OPFERRY_HOST_DEVICE complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  // Not left to the overload above, where an infinite part times a zero one would give NaN.
  friend constexpr OPFERRY_HOST_DEVICE complex operator*(complex a, T b) {
    return {a.real_ * b, a.imag_ * b};
  }
  friend constexpr OPFERRY_HOST_DEVICE complex operator*(T a, complex b) { return b * a; }
  friend constexpr OPFERRY_HOST_DEVICE complex operator/(complex a, T b) {
    return {a.real_ / b, a.imag_ / b};
  }
  // Smith's method: scaling by the divisor's larger part avoids a needless overflow.
  friend constexpr OPFERRY_HOST_DEVICE complex operator/(complex a, complex b) {
    if (!b) return a / T(0);
    if ((b.real_ < 0 ? -b.real_ : b.real_) < (b.imag_ < 0 ? -b.imag_ : b.imag_)) {
      a = {a.imag_, -a.real_};
      b = {b.imag_, -b.real_};
    }
    const T ratio = b.imag_ / b.real_;
    return complex(a.real_ + a.imag_ * ratio, a.imag_ - a.real_ * ratio) *
           (T(1) / (b.real_ + b.imag_ * ratio));
  }
  friend std::ostream& operator<<(std::ostream& out, complex a) {
    return out << std::complex<T>(a);
  }
  friend constexpr OPFERRY_HOST_DEVICE bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  friend constexpr OPFERRY_HOST_DEVICE bool operator!=(complex a, complex b) { return !(a == b); }

  template <typename U>
  constexpr OPFERRY_HOST_DEVICE complex& operator+=(const U& other) {
    return *this = *this + other;
  }
  template <typename U>
  constexpr OPFERRY_HOST_DEVICE complex& operator-=(const U& other) {
    return *this = *this - other;
  }
  template <typename U>
  constexpr OPFERRY_HOST_DEVICE complex& operator*=(const U& other) {
    return *this = *this * other;
  }
  template <typename U>
  constexpr OPFERRY_HOST_DEVICE complex& operator/=(const U& other) {
    return *this = *this / other;
  }
};

namespace detail {

template <typename T>
inline constexpr bool is_complex_v = false;
template <typename T>
inline constexpr bool is_complex_v<complex<T>> = true;

}  // namespace detail
}  // namespace opferry

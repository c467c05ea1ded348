// One number of any kind, held without loss.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <ostream>
#include <type_traits>

#include "opferry/dtype.h"
#include "opferry/error.h"

namespace opferry {
namespace detail {

/// Whether `value` is outside the range of To. An unsigned type also takes the negatives of its
/// values, which wrap, and bool takes anything.
template <typename To, typename From>
bool overflows(From value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_same_v<To, bool>) {
    return false;
  } else if constexpr (is_complex_v<To>) {
    return detail::overflows<typename To::value_type>(value);
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    const auto max = static_cast<uint64_t>(Limits::max());
    const auto bits = static_cast<uint64_t>(value);
    if (value > 0) return bits > max;
    return 0 - bits > max + (Limits::is_signed ? 1 : 0);
  } else {
    const auto real = static_cast<double>(value);
    if (std::isnan(real)) return !Limits::has_quiet_NaN;
    if (std::isinf(real)) return !Limits::has_infinity;
    return real < static_cast<double>(Limits::lowest()) ||
           real > static_cast<double>(Limits::max());
  }
}

}  // namespace detail

class Scalar {
 public:
  Scalar() = default;

  template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  Scalar(T value) : integer_(static_cast<int64_t>(value)) {  // NOLINT(bugprone-signed-char-misuse)
    if (std::is_same_v<T, bool>) type_ = kBool;
    if (std::is_unsigned_v<T> && integer_ < 0) type_ = kUInt64;
  }
  template <typename T,
            std::enable_if_t<std::is_enum_v<T> && std::is_convertible_v<T, int64_t>, int> = 0>
  Scalar(T value) : integer_(value) {}
  Scalar(double value) : type_(kDouble), number_(value) {}
  Scalar(float value) : Scalar(static_cast<double>(value)) {}
  template <typename T, std::enable_if_t<detail::is_narrow_float_v<T>, int> = 0>
  Scalar(T value) : Scalar(static_cast<float>(value)) {}
  template <typename T>
  Scalar(complex<T> value) : type_(kComplexDouble), number_(value) {}

  /// The widest dtype of the value's kind. UInt64 is only for a value too large for Long.
  DataType type() const { return type_; }
  bool isBoolean() const { return type_ == kBool; }
  bool isFloatingPoint() const { return type_ == kDouble; }
  bool isComplex() const { return type_ == kComplexDouble; }
  bool isIntegral(bool include_bool = false) const {
    return opferry::isIntegralType(type_, include_bool);
  }

  /// Throws if the value is outside the range of T.
  template <typename T>
  T to() const {
    if (type_ == kUInt64) return checked<T>(static_cast<uint64_t>(integer_));
    if (isIntegral(true)) return checked<T>(integer_);
    if constexpr (detail::is_complex_v<T>) {
      using Part = typename T::value_type;
      return T(checked<Part>(number_.real()), checked<Part>(number_.imag()));
    } else if constexpr (std::is_same_v<T, bool>) {
      return static_cast<bool>(number_);
    } else {
      OPFERRY_CHECK(number_.imag() == 0, "The complex value ", *this, " is not a real number");
      return checked<T>(number_.real());
    }
  }

  // toFloat(), toLong() and so on.
#define OPFERRY_DETAIL_TO(Type, Name) \
  Type to##Name() const { return to<Type>(); }
  OPFERRY_DETAIL_FOR_EACH_DTYPE(OPFERRY_DETAIL_TO)
#undef OPFERRY_DETAIL_TO

  Scalar operator-() const {
    OPFERRY_CHECK(!isBoolean(), "A boolean Scalar cannot be negated");
    if (isComplex()) return -number_;
    if (isFloatingPoint()) return -number_.real();
    return static_cast<int64_t>(0 - static_cast<uint64_t>(toLong()));
  }

  friend std::ostream& operator<<(std::ostream& out, const Scalar& value) {
    if (value.isBoolean()) return out << (value.integer_ != 0 ? "true" : "false");
    if (value.isComplex()) return out << value.number_;
    if (value.isFloatingPoint()) return out << value.number_.real();
    if (value.type_ == kUInt64) return out << static_cast<uint64_t>(value.integer_);
    return out << value.integer_;
  }

 private:
  template <typename To, typename From>
  static To checked(From value) {
    OPFERRY_CHECK(!detail::overflows<To>(value), "The value ", value,
                  " cannot be converted to type ",
                  opferry::toString(CppTypeToScalarType<To>::value), " without overflow");
    return detail::convert<To>(value);
  }

  DataType type_ = kLong;
  int64_t integer_ = 0;
  complex<double> number_;
};

}  // namespace opferry

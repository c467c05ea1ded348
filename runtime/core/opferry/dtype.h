// What each dtype is: its C++ type, size, name and kind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "opferry/complex.h"
#include "opferry/error.h"
#include "opferry/float8.h"
#include "opferry/half.h"
#include "opferry/target/types.h"

#define OPFERRY_DETAIL_FOR_EACH_DTYPE(_)     \
  _(bool, Bool)                              \
  _(uint8_t, Byte)                           \
  _(int8_t, Char)                            \
  _(int16_t, Short)                          \
  _(int32_t, Int)                            \
  _(int64_t, Long)                           \
  _(uint16_t, UInt16)                        \
  _(uint32_t, UInt32)                        \
  _(uint64_t, UInt64)                        \
  _(::opferry::Half, Half)                   \
  _(::opferry::BFloat16, BFloat16)           \
  _(::opferry::Float8_e4m3fn, Float8_e4m3fn) \
  _(::opferry::Float8_e5m2, Float8_e5m2)     \
  _(float, Float)                            \
  _(double, Double)                          \
  _(::opferry::complex<float>, ComplexFloat) \
  _(::opferry::complex<double>, ComplexDouble)

namespace opferry {

template <typename T>
struct CppTypeToScalarType;
template <DataType kType>
struct ScalarTypeToCPPType;
template <DataType kType>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<kType>::type;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OPFERRY_DETAIL_PAIR(Type, Name)                                            \
  template <>                                                                      \
  struct CppTypeToScalarType<Type> : std::integral_constant<DataType, k##Name> {}; \
  template <>                                                                      \
  struct ScalarTypeToCPPType<k##Name> {                                            \
    using type = Type;                                                             \
  };
OPFERRY_DETAIL_FOR_EACH_DTYPE(OPFERRY_DETAIL_PAIR)
#undef OPFERRY_DETAIL_PAIR
// NOLINTEND(bugprone-macro-parentheses)

/// PyTorch's name for the dtype, such as "Float".
inline const char* toString(DataType type) {
#define OPFERRY_DETAIL_NAME(Type, Name) \
  if (type == k##Name) return #Name;
  OPFERRY_DETAIL_FOR_EACH_DTYPE(OPFERRY_DETAIL_NAME)
#undef OPFERRY_DETAIL_NAME
  return "Undefined";
}

constexpr bool isFloat8Type(DataType type) {
  return type == kFloat8_e4m3fn || type == kFloat8_e5m2;
}
constexpr bool isReducedFloatingType(DataType type) {
  return type == kHalf || type == kBFloat16 || opferry::isFloat8Type(type);
}
constexpr bool isFloatingType(DataType type) {
  return type == kFloat || type == kDouble || opferry::isReducedFloatingType(type);
}
constexpr bool isComplexType(DataType type) {
  return type == kComplexFloat || type == kComplexDouble;
}
constexpr bool isIntegralType(DataType type, bool include_bool = false) {
  if (type == kBool) return include_bool;
  return type != kUndefined && !opferry::isFloatingType(type) && !opferry::isComplexType(type);
}
constexpr bool isSignedType(DataType type) {
  return type != kBool && type != kByte && type != kUInt16 && type != kUInt32 && type != kUInt64;
}

namespace detail {

template <typename T>
struct TypeTag {
  using type = T;
};

/// Calls `visitor(TypeTag<T>())` with the C++ type of `type`.
template <typename Visitor>
auto visit_dtype(DataType type, const Visitor& visitor) {
  switch (type) {
#define OPFERRY_DETAIL_VISIT(Type, Name) \
  case k##Name:                          \
    return visitor(TypeTag<Type>());
    OPFERRY_DETAIL_FOR_EACH_DTYPE(OPFERRY_DETAIL_VISIT)
#undef OPFERRY_DETAIL_VISIT
    default:
      OPFERRY_ERROR("The dtype ", opferry::toString(type), " is not supported here");
  }
}

/// static_cast, extended to complex numbers as PyTorch's casts are.
template <typename To, typename From>
OPFERRY_HOST_DEVICE To convert(From value) {
  if constexpr (is_complex_v<From> && !is_complex_v<To> && !std::is_same_v<To, bool>) {
    return detail::convert<To>(value.real());
  } else if constexpr (is_complex_v<To> && !is_complex_v<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::is_same_v<To, uint8_t>) {
    // Through a signed type, so that a negative value wraps instead of being undefined.
    return static_cast<To>(static_cast<int64_t>(value));
  } else if constexpr (is_narrow_float_v<To>) {
    return To(static_cast<float>(value));
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8_t is a number
  }
}

}  // namespace detail

inline size_t elementSize(DataType type) {
  return detail::visit_dtype(type, [](auto tag) { return sizeof(typename decltype(tag)::type); });
}

/// The dtype of a complex number's parts; any other dtype is its own.
constexpr DataType toRealValueType(DataType type) {
  if (type == kComplexFloat) return kFloat;
  return type == kComplexDouble ? kDouble : type;
}

/// Whether a result may be stored as `to`: only its width may be lost, not its kind.
constexpr bool canCast(DataType from, DataType to) {
  if (opferry::isComplexType(from) && !opferry::isComplexType(to)) return false;
  if (opferry::isFloatingType(from) && opferry::isIntegralType(to)) return false;
  return from == kBool || to != kBool;
}

/// The dtype of an operation on two tensors.
inline DataType promoteTypes(DataType a, DataType b) {
  if (a == b) return a;
  if (a == kUndefined || b == kUndefined) return kUndefined;
  const auto kind = [](DataType type) {
    if (opferry::isComplexType(type)) return 3;
    return opferry::isFloatingType(type) ? 2 : static_cast<int>(type != kBool);
  };
  const auto rank = [&](DataType type) {
    return std::pair(kind(type), opferry::elementSize(type));
  };
  if (rank(a) > rank(b)) std::swap(a, b);

  const auto is_limited = [&](DataType type) {
    const bool wide_unsigned = type == kUInt16 || type == kUInt32 || type == kUInt64;
    return opferry::isFloat8Type(type) || (wide_unsigned && !opferry::isFloatingType(b));
  };
  OPFERRY_CHECK(!is_limited(a) && !is_limited(b), "There is no promotion between ",
                opferry::toString(a), " and ", opferry::toString(b));
  if (a == kDouble && b == kComplexFloat) return kComplexDouble;
  if (rank(a) == rank(b))
    return opferry::isFloatingType(b) ? kFloat : kShort;  // Neither holds the other.
  return b;
}

}  // namespace opferry

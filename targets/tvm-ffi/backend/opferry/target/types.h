// The seam's types on TVM FFI. opferry's runtime/seam/ has the contracts.
#pragma once

#include <cstdint>

#include "tvm/ffi/container/tensor.h"

namespace opferry {

using Tensor = tvm::ffi::Tensor;

#ifndef OPFERRY_STAND_IN  // While a port is parsed, this is PyTorch's own.
/// DLDataType is a struct, which cannot be a case label or a template argument. The values are
/// PyTorch's.
enum class DataType : int8_t {
  Byte = 0,
  Char = 1,
  Short = 2,
  Int = 3,
  Long = 4,
  Half = 5,
  Float = 6,
  Double = 7,
  ComplexFloat = 9,
  ComplexDouble = 10,
  Bool = 11,
  BFloat16 = 15,
  Float8_e5m2 = 23,
  Float8_e4m3fn = 24,
  UInt16 = 27,
  UInt32 = 28,
  UInt64 = 29,
  Undefined = 46,
};
#endif

inline constexpr DataType kUndefined = DataType::Undefined;
inline constexpr DataType kBool = DataType::Bool;
inline constexpr DataType kByte = DataType::Byte;
inline constexpr DataType kChar = DataType::Char;
inline constexpr DataType kShort = DataType::Short;
inline constexpr DataType kInt = DataType::Int;
inline constexpr DataType kLong = DataType::Long;
inline constexpr DataType kUInt16 = DataType::UInt16;
inline constexpr DataType kUInt32 = DataType::UInt32;
inline constexpr DataType kUInt64 = DataType::UInt64;
inline constexpr DataType kHalf = DataType::Half;
inline constexpr DataType kBFloat16 = DataType::BFloat16;
inline constexpr DataType kFloat = DataType::Float;
inline constexpr DataType kDouble = DataType::Double;
inline constexpr DataType kComplexFloat = DataType::ComplexFloat;
inline constexpr DataType kComplexDouble = DataType::ComplexDouble;
inline constexpr DataType kFloat8_e4m3fn = DataType::Float8_e4m3fn;
inline constexpr DataType kFloat8_e5m2 = DataType::Float8_e5m2;

}  // namespace opferry

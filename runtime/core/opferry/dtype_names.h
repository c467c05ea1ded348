// Each dtype under all of PyTorch's names for it, for macros that supply only the name:
// `torch::k##NAME` becomes `opferry::dtypes::k##NAME`.
#pragma once

#include "opferry/target/types.h"

namespace opferry::dtypes {

using opferry::kBool;
inline constexpr DataType Bool = kBool;
using opferry::kByte;
inline constexpr DataType Byte = kByte, kUInt8 = kByte, kU8 = kByte;
using opferry::kChar;
inline constexpr DataType Char = kChar, kInt8 = kChar, kI8 = kChar;
using opferry::kShort;
inline constexpr DataType Short = kShort, kInt16 = kShort, kI16 = kShort;
using opferry::kInt;
inline constexpr DataType Int = kInt, kInt32 = kInt, kI32 = kInt;
using opferry::kLong;
inline constexpr DataType Long = kLong, kInt64 = kLong, kI64 = kLong;
using opferry::kUInt16;
inline constexpr DataType UInt16 = kUInt16, kU16 = kUInt16;
using opferry::kUInt32;
inline constexpr DataType UInt32 = kUInt32, kU32 = kUInt32;
using opferry::kUInt64;
inline constexpr DataType UInt64 = kUInt64, kU64 = kUInt64;
using opferry::kHalf;
inline constexpr DataType Half = kHalf, kFloat16 = kHalf, kF16 = kHalf;
using opferry::kBFloat16;
inline constexpr DataType BFloat16 = kBFloat16;
using opferry::kFloat;
inline constexpr DataType Float = kFloat, kFloat32 = kFloat, kF32 = kFloat;
using opferry::kDouble;
inline constexpr DataType Double = kDouble, kFloat64 = kDouble, kF64 = kDouble;
using opferry::kComplexFloat;
inline constexpr DataType ComplexFloat = kComplexFloat;
using opferry::kComplexDouble;
inline constexpr DataType ComplexDouble = kComplexDouble;
using opferry::kFloat8_e4m3fn;
inline constexpr DataType Float8_e4m3fn = kFloat8_e4m3fn;
using opferry::kFloat8_e5m2;
inline constexpr DataType Float8_e5m2 = kFloat8_e5m2;
using opferry::kUndefined;
inline constexpr DataType Undefined = kUndefined;

}  // namespace opferry::dtypes

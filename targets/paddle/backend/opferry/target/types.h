// The seam's types on Paddle. opferry's runtime/seam/ has the contracts.
#pragma once

#include "paddle/phi/api/include/tensor.h"

namespace opferry {

using Tensor = paddle::Tensor;

using DataType = paddle::DataType;

inline constexpr DataType kUndefined = DataType::UNDEFINED;
inline constexpr DataType kBool = DataType::BOOL;
inline constexpr DataType kByte = DataType::UINT8;
inline constexpr DataType kChar = DataType::INT8;
inline constexpr DataType kShort = DataType::INT16;
inline constexpr DataType kInt = DataType::INT32;
inline constexpr DataType kLong = DataType::INT64;
inline constexpr DataType kUInt16 = DataType::UINT16;
inline constexpr DataType kUInt32 = DataType::UINT32;
inline constexpr DataType kUInt64 = DataType::UINT64;
inline constexpr DataType kHalf = DataType::FLOAT16;
inline constexpr DataType kBFloat16 = DataType::BFLOAT16;
inline constexpr DataType kFloat = DataType::FLOAT32;
inline constexpr DataType kDouble = DataType::FLOAT64;
inline constexpr DataType kComplexFloat = DataType::COMPLEX64;
inline constexpr DataType kComplexDouble = DataType::COMPLEX128;
inline constexpr DataType kFloat8_e4m3fn = DataType::FLOAT8_E4M3FN;
inline constexpr DataType kFloat8_e5m2 = DataType::FLOAT8_E5M2;

}  // namespace opferry

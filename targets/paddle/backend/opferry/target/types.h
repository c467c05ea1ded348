// The seam's types on Paddle. opferry's runtime/seam/ has the contracts.
#pragma once

// Paddle's float16.h reads all of x86's intrinsics, a tenth of a small file's time, and uses them
// only with F16C. PyTorch's headers leave them out otherwise, so the input cannot depend on them.
#if defined(__F16C__) || defined(__CUDACC__) || defined(__clang__) || defined(_IMMINTRIN_H_INCLUDED)
#include "paddle/phi/api/include/tensor.h"
#else
#define _IMMINTRIN_H_INCLUDED
#include "paddle/phi/api/include/tensor.h"
#undef _IMMINTRIN_H_INCLUDED
#endif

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

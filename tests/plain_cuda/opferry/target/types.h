// The seam's types with no framework: just enough of a tensor to test the core on a GPU.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "opferry/device.h"
#include "opferry/target/gpu.h"

namespace opferry {

// These two are spelled as Paddle's, so that code converted for it needs only another namespace.
enum class DataType : int8_t {
  UNDEFINED,
  BOOL,
  UINT8,
  INT8,
  INT16,
  INT32,
  INT64,
  UINT16,
  UINT32,
  UINT64,
  FLOAT16,
  BFLOAT16,
  FLOAT32,
  FLOAT64,
  COMPLEX64,
  COMPLEX128,
  FLOAT8_E4M3FN,
  FLOAT8_E5M2,
};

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

namespace target {

struct TensorImpl {
  std::shared_ptr<gpu::Allocation> memory;
  Device device = kCPU;
  bool pinned = false;
  DataType dtype = kByte;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  int64_t offset = 0;
};

}  // namespace target

struct Tensor {
  std::shared_ptr<target::TensorImpl> impl;

  bool defined() const { return impl != nullptr; }
  void reset() { impl.reset(); }
};

}  // namespace opferry

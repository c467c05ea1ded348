// Dtypes and devices in DLPack's terms.
#pragma once

#include <cstdint>
#include <ostream>

#include "opferry/device.h"
#include "opferry/dtype.h"
#include "opferry/error.h"
#include "opferry/target/types.h"

// Each dtype with DLPack's code and bits, and the name that array libraries give it.
#define OPFERRY_DETAIL_FOR_EACH_DLPACK_DTYPE(_)           \
  _(kBool, kDLBool, 8, "bool")                            \
  _(kByte, kDLUInt, 8, "uint8")                           \
  _(kChar, kDLInt, 8, "int8")                             \
  _(kShort, kDLInt, 16, "int16")                          \
  _(kInt, kDLInt, 32, "int32")                            \
  _(kLong, kDLInt, 64, "int64")                           \
  _(kUInt16, kDLUInt, 16, "uint16")                       \
  _(kUInt32, kDLUInt, 32, "uint32")                       \
  _(kUInt64, kDLUInt, 64, "uint64")                       \
  _(kHalf, kDLFloat, 16, "float16")                       \
  _(kBFloat16, kDLBfloat, 16, "bfloat16")                 \
  _(kFloat, kDLFloat, 32, "float32")                      \
  _(kDouble, kDLFloat, 64, "float64")                     \
  _(kComplexFloat, kDLComplex, 64, "complex64")           \
  _(kComplexDouble, kDLComplex, 128, "complex128")        \
  _(kFloat8_e4m3fn, kDLFloat8_e4m3fn, 8, "float8_e4m3fn") \
  _(kFloat8_e5m2, kDLFloat8_e5m2, 8, "float8_e5m2")

namespace opferry {

inline std::ostream& operator<<(std::ostream& out, DataType dtype) {
  return out << opferry::toString(dtype);
}

namespace detail {

inline DLDataType to_dlpack(DataType dtype) {
  switch (dtype) {
#define OPFERRY_DETAIL_CASE(dtype, code, bits, name) \
  case dtype:                                        \
    return {code, bits, 1};
    OPFERRY_DETAIL_FOR_EACH_DLPACK_DTYPE(OPFERRY_DETAIL_CASE)
#undef OPFERRY_DETAIL_CASE
    default:
      OPFERRY_ERROR("The dtype ", dtype, " is not supported here");
  }
}

/// Finds a dtype by DLPack's code and its width in bytes. Nearly every call on a tensor does.
class DtypeTable {
 public:
  constexpr DtypeTable() {
    for (auto& widths : dtypes_) {
      for (DataType& dtype : widths) dtype = kUndefined;
    }
#define OPFERRY_DETAIL_ENTRY(dtype, code, bits, name) dtypes_[code][(bits) / 8] = dtype;
    OPFERRY_DETAIL_FOR_EACH_DLPACK_DTYPE(OPFERRY_DETAIL_ENTRY)
#undef OPFERRY_DETAIL_ENTRY
  }

  constexpr DataType operator[](const DLDataType& type) const {
    const bool is_listed = type.code < kCodes && type.bits % 8 == 0 && type.lanes == 1;
    return is_listed ? dtypes_[type.code][type.bits / 8] : kUndefined;
  }

 private:
  static constexpr int kCodes = 16;
  DataType dtypes_[kCodes][256 / 8]{};
};
OPFERRY_HIDDEN inline constexpr DtypeTable kDtypeTable;

[[noreturn]] OPFERRY_NOINLINE inline void refuse(const DLDataType& type) {
  detail::fail<NotImplementedError>("", "The dtype ", type, " is not supported");
}
[[noreturn]] OPFERRY_NOINLINE inline void refuse(DLDeviceType type) {
  OPFERRY_ERROR("Expected the CPU or a CUDA device, but got one of DLPack's type ",
                static_cast<int>(type));
}

/// By reference, which spares reading the fields only to pack them into a register.
OPFERRY_ALWAYS_INLINE DataType from_dlpack(const DLDataType& type) {
  const DataType dtype = kDtypeTable[type];
  if (dtype == kUndefined) detail::refuse(type);
  return dtype;
}

inline DLDevice to_dlpack(Device device) {
  return device.is_cuda() ? DLDevice{kDLCUDA, device.index()} : DLDevice{kDLCPU, 0};
}

inline Device from_dlpack(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type == kDLCUDA || type == kDLCUDAManaged) return {kCUDA, device.device_id};
  if (type != kDLCPU && type != kDLCUDAHost) detail::refuse(type);
  return kCPU;
}

}  // namespace detail
}  // namespace opferry

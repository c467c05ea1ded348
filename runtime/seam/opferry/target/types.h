// The seam, part 1: the framework's tensor and dtype.
//
// The seam is what a back end must define. These headers only declare it: a back end supplies files
// of the same names, and these never ship. The build compiles the shared layers against them, so
// that those can rely on nothing else.
#pragma once

#include <cstdint>

namespace opferry {

/// The framework's own tensor, under this name. It is a handle: copies refer to one tensor, and a
/// default-constructed one to none.
class Tensor {};

/// An enumeration. Each constant below is a different value of it.
enum class DataType : int8_t {};

inline constexpr DataType kUndefined{0};
inline constexpr DataType kBool{1};
inline constexpr DataType kByte{2};
inline constexpr DataType kChar{3};
inline constexpr DataType kShort{4};
inline constexpr DataType kInt{5};
inline constexpr DataType kLong{6};
inline constexpr DataType kUInt16{7};
inline constexpr DataType kUInt32{8};
inline constexpr DataType kUInt64{9};
inline constexpr DataType kHalf{10};
inline constexpr DataType kBFloat16{11};
inline constexpr DataType kFloat{12};
inline constexpr DataType kDouble{13};
inline constexpr DataType kComplexFloat{14};
inline constexpr DataType kComplexDouble{15};
inline constexpr DataType kFloat8_e4m3fn{16};
inline constexpr DataType kFloat8_e5m2{17};

}  // namespace opferry

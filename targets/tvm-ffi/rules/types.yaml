# The tensor, which becomes TVM FFI's own, and the dtypes, which are the runtime's.
version: 1
rules:
  - id: ffi.tensor
    type: [at::Tensor, at::TensorBase, torch::autograd::Variable, torch::stable::Tensor]
    to: tvm::ffi::Tensor
    include: opferry/tensor.h
    examples:
      - "{ at::Tensor first = x; const torch::Tensor& second = first; return second; }"
      - "{ std::vector<torch::autograd::Variable> list = {x, xl}; return list; }"
      - "{ const torch::stable::Tensor s = stable_of(x); return aten_of(s); }"

  - id: ffi.dtype
    type: [at::ScalarType, torch::Dtype, caffe2::TypeMeta]
    to: opferry::DataType
    include: opferry/tensor.h
    examples:
      - "{ const at::ScalarType type = xl.scalar_type(); const torch::Dtype same = type; return same; }"
      - "{ const caffe2::TypeMeta type = xh.dtype(); return at::ones({1}, type); }"

  - id: ffi.dtype.bool
    constant: [at::ScalarType::Bool, at::kBool]
    to: opferry::kBool
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Bool), pos.to(at::kBool).to(at::kDouble))

  - id: ffi.dtype.uint8
    constant: [at::ScalarType::Byte, at::kByte, torch::kUInt8, torch::kU8]
    to: opferry::kByte
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Byte), pos.to(at::kByte).to(at::kDouble))

  - id: ffi.dtype.int8
    constant: [at::ScalarType::Char, at::kChar, torch::kInt8, torch::kI8]
    to: opferry::kChar
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Char), pos.to(at::kChar).to(at::kDouble))

  - id: ffi.dtype.int16
    constant: [at::ScalarType::Short, at::kShort, torch::kInt16, torch::kI16]
    to: opferry::kShort
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Short), pos.to(at::kShort).to(at::kDouble))

  - id: ffi.dtype.int32
    constant: [at::ScalarType::Int, at::kInt, torch::kInt32, torch::kI32]
    to: opferry::kInt
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Int), pos.to(at::kInt).to(at::kDouble))

  - id: ffi.dtype.int64
    constant: [at::ScalarType::Long, at::kLong, torch::kInt64, torch::kI64]
    to: opferry::kLong
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Long), pos.to(at::kLong).to(at::kDouble))

  - id: ffi.dtype.uint16
    constant: [at::ScalarType::UInt16, at::kUInt16, torch::kU16]
    to: opferry::kUInt16
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::UInt16), pos.to(at::kUInt16).to(at::kDouble))

  - id: ffi.dtype.uint32
    constant: [at::ScalarType::UInt32, at::kUInt32, torch::kU32]
    to: opferry::kUInt32
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::UInt32), pos.to(at::kUInt32).to(at::kDouble))

  - id: ffi.dtype.uint64
    constant: [at::ScalarType::UInt64, at::kUInt64, torch::kU64]
    to: opferry::kUInt64
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::UInt64), pos.to(at::kUInt64).to(at::kDouble))

  - id: ffi.dtype.float16
    constant: [at::ScalarType::Half, at::kHalf, torch::kFloat16, torch::kF16]
    to: opferry::kHalf
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Half), pos.to(at::kHalf).to(at::kDouble))

  - id: ffi.dtype.bfloat16
    constant: [at::ScalarType::BFloat16, at::kBFloat16]
    to: opferry::kBFloat16
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::BFloat16), pos.to(at::kBFloat16).to(at::kDouble))

  - id: ffi.dtype.float32
    constant: [at::ScalarType::Float, at::kFloat, torch::kFloat32, torch::kF32]
    to: opferry::kFloat
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Float), pos.to(at::kFloat).to(at::kDouble))

  - id: ffi.dtype.float64
    constant: [at::ScalarType::Double, at::kDouble, torch::kFloat64, torch::kF64]
    to: opferry::kDouble
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Double), pos.to(at::kDouble).to(at::kDouble))

  - id: ffi.dtype.complex64
    constant: [at::ScalarType::ComplexFloat, at::kComplexFloat]
    to: opferry::kComplexFloat
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::ComplexFloat), pos.to(at::kComplexFloat).to(at::kDouble))

  - id: ffi.dtype.complex128
    constant: [at::ScalarType::ComplexDouble, at::kComplexDouble]
    to: opferry::kComplexDouble
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::ComplexDouble), pos.to(at::kComplexDouble).to(at::kDouble))

  - id: ffi.dtype.float8_e4m3fn
    constant: [at::ScalarType::Float8_e4m3fn, at::kFloat8_e4m3fn]
    to: opferry::kFloat8_e4m3fn
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Float8_e4m3fn), pos.to(at::kFloat8_e4m3fn).to(at::kDouble))

  - id: ffi.dtype.float8_e5m2
    constant: [at::ScalarType::Float8_e5m2, at::kFloat8_e5m2]
    to: opferry::kFloat8_e5m2
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_pair(static_cast<int>(at::ScalarType::Float8_e5m2), pos.to(at::kFloat8_e5m2).to(at::kDouble))

  - id: ffi.dtype.undefined
    constant: at::ScalarType::Undefined
    to: opferry::kUndefined
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - undefined.scalar_type() == at::ScalarType::Undefined

  - id: ffi.dtype.number
    conversion: at::ScalarType
    keep: true
    examples:
      - std::make_pair(static_cast<int>(xb.scalar_type()), static_cast<at::ScalarType>(7))

  - id: ffi.dtype.print
    operator: at::ScalarType::operator<<
    keep: true
    examples:
      - "{ std::ostringstream out; out << x.scalar_type() << xb.scalar_type(); return out.str(); }"

  - id: ffi.dtype.print_meta
    operator: caffe2::TypeMeta::operator<<
    keep: true
    caveat: This prints the dtype's name, such as Float, and not that of its C++ type.
    examples:
      - "{ std::ostringstream out; out << x.dtype(); return out.str().size(); }"

  - id: ffi.dtype.other
    constant:
      - at::ScalarType::*
      - at::kComplexHalf
      - at::kQInt8
      - at::kQUInt8
      - at::kQInt32
      - at::kFloat8_e4m3fnuz
      - at::kFloat8_e5m2fnuz
      - at::kFloat8_e8m0fnu
      - at::kFloat4_e2m1fn_x2
    unsupported: the runtime has no such dtype
    hint: Remove the case, or hold the bits in an integer tensor of the same width.
    examples:
      - x.scalar_type() == at::kQInt8

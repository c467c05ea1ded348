# The tensor and dtype types, which become Paddle's own.
version: 1
rules:
  - id: type.tensor
    type: [at::Tensor, at::TensorBase, torch::autograd::Variable]
    to: paddle::Tensor
    include: opferry/tensor.h
    examples:
      - "{ at::Tensor first = x; const torch::Tensor& second = first; return second; }"
      - "{ std::vector<torch::autograd::Variable> list = {x, xl}; return list; }"
      - "{ at::Tensor none; return std::make_tuple(none.defined(), torch::Tensor()); }"

  - id: tensor.is_sparse
    method: at::Tensor::is_sparse
    to: $self.is_sparse_coo_tensor()
    examples:
      - x.is_sparse()

  - id: type.dtype
    type: [at::ScalarType, torch::Dtype, caffe2::TypeMeta]
    to: paddle::DataType
    include: opferry/tensor.h
    examples:
      - |
        {
          const at::ScalarType type = xl.scalar_type();
          const torch::Dtype same = type;
          return same;
        }
      - "{ const caffe2::TypeMeta type = xh.dtype(); return at::ones({1}, type); }"

  - id: dtype.bool
    constant: [at::ScalarType::Bool, at::kBool]
    to: paddle::DataType::BOOL
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(mask.scalar_type() == at::ScalarType::Bool, at::ones({1}, torch::kBool))

  - id: dtype.uint8
    constant: [at::ScalarType::Byte, at::kByte, torch::kUInt8, torch::kU8]
    to: paddle::DataType::UINT8
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xu.scalar_type() == at::ScalarType::Byte, at::ones({1}, torch::kUInt8))

  - id: dtype.int8
    constant: [at::ScalarType::Char, at::kChar, torch::kInt8, torch::kI8]
    to: paddle::DataType::INT8
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xc.scalar_type() == at::ScalarType::Char, at::ones({1}, torch::kInt8))

  - id: dtype.int16
    constant: [at::ScalarType::Short, at::kShort, torch::kInt16, torch::kI16]
    to: paddle::DataType::INT16
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xs.scalar_type() == at::ScalarType::Short, at::ones({1}, torch::kInt16))

  - id: dtype.int32
    constant: [at::ScalarType::Int, at::kInt, torch::kInt32, torch::kI32]
    to: paddle::DataType::INT32
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xi.scalar_type() == at::ScalarType::Int, at::ones({1}, torch::kInt32))

  - id: dtype.int64
    constant: [at::ScalarType::Long, at::kLong, torch::kInt64, torch::kI64]
    to: paddle::DataType::INT64
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xl.scalar_type() == at::ScalarType::Long, at::ones({1}, torch::kInt64))

  - id: dtype.uint16
    constant: [at::ScalarType::UInt16, at::kUInt16, torch::kU16]
    to: paddle::DataType::UINT16
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::UInt16)),
                        pos.to(at::kUInt16).to(at::kDouble))

  - id: dtype.uint32
    constant: [at::ScalarType::UInt32, at::kUInt32, torch::kU32]
    to: paddle::DataType::UINT32
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::UInt32)),
                        pos.to(at::kUInt32).to(at::kDouble))

  - id: dtype.uint64
    constant: [at::ScalarType::UInt64, at::kUInt64, torch::kU64]
    to: paddle::DataType::UINT64
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::UInt64)),
                        pos.to(at::kUInt64).to(at::kDouble))

  - id: dtype.float16
    constant: [at::ScalarType::Half, at::kHalf, torch::kFloat16, torch::kF16]
    to: paddle::DataType::FLOAT16
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xh.scalar_type() == at::ScalarType::Half, at::ones({1}, torch::kFloat16))

  - id: dtype.bfloat16
    constant: [at::ScalarType::BFloat16, at::kBFloat16]
    to: paddle::DataType::BFLOAT16
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(xb.scalar_type() == at::ScalarType::BFloat16,
                        at::ones({1}, torch::kBFloat16))

  - id: dtype.float32
    constant: [at::ScalarType::Float, at::kFloat, torch::kFloat32, torch::kF32]
    to: paddle::DataType::FLOAT32
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.scalar_type() == at::ScalarType::Float, at::ones({1}, torch::kFloat32))

  - id: dtype.float64
    constant: [at::ScalarType::Double, at::kDouble, torch::kFloat64, torch::kF64]
    to: paddle::DataType::FLOAT64
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xd.scalar_type() == at::ScalarType::Double, at::ones({1}, torch::kFloat64))

  - id: dtype.complex64
    constant: [at::ScalarType::ComplexFloat, at::kComplexFloat]
    to: paddle::DataType::COMPLEX64
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::ComplexFloat)),
                        pos.to(at::kComplexFloat).to(at::kDouble))

  - id: dtype.complex128
    constant: [at::ScalarType::ComplexDouble, at::kComplexDouble]
    to: paddle::DataType::COMPLEX128
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::ComplexDouble)),
                        pos.to(at::kComplexDouble).to(at::kDouble))

  - id: dtype.float8_e4m3fn
    constant: [at::ScalarType::Float8_e4m3fn, at::kFloat8_e4m3fn]
    to: paddle::DataType::FLOAT8_E4M3FN
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::Float8_e4m3fn)),
                        pos.to(at::kFloat8_e4m3fn).to(at::kDouble))

  - id: dtype.float8_e5m2
    constant: [at::ScalarType::Float8_e5m2, at::kFloat8_e5m2]
    to: paddle::DataType::FLOAT8_E5M2
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(std::string(c10::toString(at::ScalarType::Float8_e5m2)),
                        pos.to(at::kFloat8_e5m2).to(at::kDouble))

  - id: dtype.undefined
    constant: at::ScalarType::Undefined
    to: paddle::DataType::UNDEFINED
    scope: opferry::dtypes
    include: opferry/tensor.h
    examples:
      - x.scalar_type() == at::ScalarType::Undefined

  - id: dtype.print
    operator: [at::ScalarType::operator<<, caffe2::TypeMeta::operator<<]
    keep: true
    caveat: A dtype prints under Paddle's name for it, such as float32.
    examples:
      - "{ std::ostringstream out; out << x.scalar_type() << x.dtype(); return out.str().empty(); }"

  - id: dtype.as_integer
    conversion: at::ScalarType
    unsupported: Paddle numbers its dtypes differently
    hint: Compare or switch on the dtype itself, or map it to numbers of your own.
    examples:
      - static_cast<int>(x.scalar_type())

  - id: dtype.other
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
    unsupported: Paddle has no such dtype
    hint: Remove the case, or hold the bits in an integer tensor of the same width.
    examples:
      - x.scalar_type() == at::kQInt8

# Questions about dtypes, and the C++ types that go with them.
version: 1
rules:
  - id: dtype.query
    function:
      - at::elementSize
      - at::isFloatingType
      - at::isReducedFloatingType
      - at::isFloat8Type
      - at::isIntegralType
      - at::isComplexType
      - at::isSignedType
      - at::canCast
      - at::promoteTypes
      - at::toOpMathType
      - at::toAccumulateType
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(c10::elementSize(at::kBFloat16), c10::elementSize(at::kComplexDouble),
                        c10::elementSize(at::kFloat8_e5m2))
      - c10::elementSize(at::ScalarType::Undefined)
      - |
        {
          std::vector<int> all;
          for (auto t : {at::kBool, at::kByte, at::kLong, at::kHalf, at::kDouble, at::kComplexFloat,
                         at::kFloat8_e5m2})
            all.insert(all.end(),
                       {at::isFloatingType(t), at::isReducedFloatingType(t), at::isFloat8Type(t),
                        at::isIntegralType(t, false), at::isIntegralType(t, true),
                        at::isComplexType(t), at::isSignedType(t)});
          return all;
        }
      - |
        {
          const auto types = {at::kBool,  at::kByte,   at::kChar,         at::kShort,
                              at::kInt,   at::kLong,   at::kHalf,         at::kBFloat16,
                              at::kFloat, at::kDouble, at::kComplexFloat, at::kComplexDouble};
          std::string all;
          for (auto a : types)
            for (auto b : types)
              all += c10::str(c10::toString(c10::promoteTypes(a, b)), c10::canCast(a, b));
          return all;
        }
      - c10::promoteTypes(at::kUInt32, at::kHalf)
      - c10::promoteTypes(at::kUInt32, at::kLong)
      - c10::promoteTypes(at::kFloat8_e5m2, at::kFloat)
      - |
        #include <ATen/OpMathType.h>
        std::make_tuple(at::toOpMathType(at::kHalf), at::toOpMathType(at::kInt))
      - |
        #include <ATen/AccumulateType.h>
        std::make_tuple(at::toAccumulateType(at::kFloat, false),
                        at::toAccumulateType(at::kHalf, at::kCUDA),
                        at::toAccumulateType(at::kByte, true))

  - id: dtype.promote_types
    function: at::promote_types
    to: opferry::promoteTypes($args)
    include: opferry/tensor.h
    examples:
      - at::promote_types(at::kByte, at::kChar)

  - id: dtype.to_string
    function: at::toString
    overloads: [ScalarType]
    to: opferry::toString($args)
    include: opferry/tensor.h
    examples:
      - std::string(at::toString(xl.scalar_type())) + toString(xh.scalar_type())

  - id: dtype.compare
    operator:
      - caffe2::TypeMeta::operator==
      - caffe2::TypeMeta::operator!=
      - at::ScalarType::operator==
      - at::ScalarType::operator!=
    keep: true
    examples:
      - |
        std::make_tuple(x.dtype() == xd.dtype(), x.dtype() != at::kInt, at::kLong == xl.dtype(),
                        at::kLong != x.dtype())

  - id: dtype.meta_to_scalar_type
    method: caffe2::TypeMeta::toScalarType
    function: at::typeMetaToScalarType
    to: $self
    examples:
      - |
        {
          auto meta = xl.dtype();
          return std::make_tuple(meta.toScalarType(), c10::typeMetaToScalarType(x.dtype()));
        }

  - id: dtype.scalar_type_to_meta
    function: [at::scalarTypeToTypeMeta, caffe2::TypeMeta::fromScalarType]
    params: [type]
    to: $type
    examples:
      - |
        std::make_tuple(c10::scalarTypeToTypeMeta(at::kInt) == xi.dtype(),
                        caffe2::TypeMeta::fromScalarType(at::kInt) == x.dtype())

  - id: dtype.itemsize
    method: caffe2::TypeMeta::itemsize
    to: opferry::elementSize($self)
    include: opferry/tensor.h
    examples:
      - xs.dtype().itemsize()

  - id: dtype.make
    function: caffe2::TypeMeta::Make
    to: opferry::CppTypeToScalarType<$targs>::value
    include: opferry/tensor.h
    examples:
      - x.dtype() == caffe2::TypeMeta::Make<float>()

  - id: dtype.traits
    type:
      - at::CppTypeToScalarType
      - at::acc_type
      - at::acc_type_device
      - at::AccumulateType
      - at::opmath_type
      - at::OpMathType
      - at::impl::ScalarTypeToCPPType
      - at::impl::ScalarTypeToCPPTypeT
    to: opferry::$name
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(c10::CppTypeToScalarType<int64_t>::value,
                        c10::CppTypeToScalarType<at::Half>::value)
      - sizeof(c10::impl::ScalarTypeToCPPTypeT<at::kShort>)
      - |
        #include <ATen/AccumulateType.h>
        std::make_tuple(sizeof(at::acc_type<float, false>), sizeof(at::acc_type<float, true>),
                        sizeof(at::acc_type<at::Half, false>), sizeof(at::acc_type<int8_t, true>),
                        sizeof(at::acc_type<bool, true>),
                        sizeof(at::acc_type_device<float, at::kCPU>))
      - |
        #include <ATen/OpMathType.h>
        std::make_tuple(sizeof(at::opmath_type<at::BFloat16>), sizeof(at::opmath_type<int16_t>))

  - id: dtype.trait_members
    type: [at::AccumulateType::type, at::OpMathType::type, at::impl::ScalarTypeToCPPType::type]
    keep: true
    examples:
      - "#include <ATen/AccumulateType.h> sizeof(at::AccumulateType<int, true>::type)"
      - sizeof(c10::impl::ScalarTypeToCPPType<at::kDouble>::type)

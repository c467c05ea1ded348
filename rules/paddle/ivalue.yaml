# Boxed values, as saved_data holds them and the stable ABI passes them.
version: 1
rules:
  - id: ivalue.type
    type: [at::IValue, StableIValue]
    to: opferry::IValue
    include: opferry/ivalue.h
    examples:
      - "{ c10::IValue value; value = x; return value.toTensor(); }"

  - id: ivalue.construct
    constructor: at::IValue
    overloads:
      - ""
      - TensorBase
      - bool
      - int32_t
      - int64_t
      - double
      - SymInt
      - Scalar
      - ScalarType
      - Device
      - Layout
      - MemoryFormat
      - nullopt_t
      - string
      - string_view
      - char *
      - optional<T>
      - ArrayRef<T>
      - List<T>
      - vector<T>
      - array<T, N>
    keep: true
    examples:
      - |
        {
          using V = c10::IValue;
          const std::optional<at::Tensor> none;
          return std::make_tuple(
              V(1).toInt(), V(int64_t{1} << 40).toInt(), V(1e-300).toDouble(), V(true).toBool(),
              std::string(V("a").toStringRef()), V(at::kHalf).toScalarType(),
              V(x.device()).toDevice(), V(at::Scalar(2.5)).toScalar(), V(none).isNone(),
              V(none).toOptional<at::Tensor>(), V(x.sizes()).toIntVector(),
              V(x.sym_sizes()).toIntList().vec(), V(std::vector<double>{0.5}).toDoubleVector(),
              V(std::vector<at::Tensor>{x, v}).toTensorVector(), V(2).isDouble(), V(true).isInt(),
              V(std::vector<bool>{true}).toBoolList().get(0), V(3).to<int64_t>());
        }

  - id: ivalue.read
    method:
      - at::IValue::isBool
      - at::IValue::isDevice
      - at::IValue::isDouble
      - at::IValue::isInt
      - at::IValue::isNone
      - at::IValue::isScalar
      - at::IValue::isString
      - at::IValue::isTensor
      - at::IValue::to
      - at::IValue::toBool
      - at::IValue::toBoolList
      - at::IValue::toDevice
      - at::IValue::toDouble
      - at::IValue::toDoubleList
      - at::IValue::toDoubleVector
      - at::IValue::toInt
      - at::IValue::toIntList
      - at::IValue::toIntVector
      - at::IValue::toLayout
      - at::IValue::toMemoryFormat
      - at::IValue::toOptional
      - at::IValue::toScalar
      - at::IValue::toScalarType
      - at::IValue::toStringRef
      - at::IValue::toStringView
      - at::IValue::toTensor
      - at::IValue::toTensorList
      - at::IValue::toTensorVector
    keep: true
    examples:
      - std::make_tuple(c10::IValue(v).isTensor(), c10::IValue(x.sizes()).toIntList().vec())
      - c10::IValue(1.0).toInt()
      - c10::IValue(1).toDouble()
      - c10::IValue().toTensor()

  - id: ivalue.symbolic
    method: at::IValue::toSymInt
    to: $self.toInt()
    examples:
      - c10::IValue(x.sym_size(1)).toSymInt().expect_int()

  - id: ivalue.symbolic_list
    method: at::IValue::toSymIntVector
    to: $self.toIntVector()
    examples:
      - c10::IValue(x.sym_sizes()).toSymIntVector().back().expect_int()

  - id: ivalue.stable_box
    function: [torch::stable::detail::from, from]
    to: opferry::IValue($args)
    include: opferry/ivalue.h
    examples:
      - |
        #include <torch/csrc/stable/library.h>
        torch::stable::detail::to<int64_t>(torch::stable::detail::from(int64_t{1} << 40))

  - id: ivalue.stable_unbox
    function: [torch::stable::detail::to, to]
    to: opferry::unbox<$targs>($args)
    include: opferry/ivalue.h
    examples:
      - |
        #include <torch/csrc/stable/library.h>
        torch::stable::detail::to<double>(torch::stable::detail::from(1e-300))

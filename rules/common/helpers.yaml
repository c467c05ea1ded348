# Odds and ends of c10 that the standard library or one line of the runtime serves.
version: 1
rules:
  - id: standard.string_view
    type: at::string_view
    to: std::string_view
    include: <string_view>
    examples:
      - c10::string_view("mean").substr(1)

  - id: standard.once_flag
    type: at::once_flag
    to: std::once_flag
    include: <mutex>
    examples:
      - |
        #include <c10/util/CallOnce.h>
        {
          c10::once_flag flag;
          int calls = 0;
          for (int i = 0; i < 2; ++i) c10::call_once(flag, [&] { ++calls; });
          return calls;
        }

  - id: standard.call_once
    function: at::call_once
    to: std::call_once($args)
    include: <mutex>
    examples:
      - |
        #include <c10/util/CallOnce.h>
        {
          c10::once_flag flag;
          int calls = 0;
          for (int i = 0; i < 2; ++i) c10::call_once(flag, [&] { ++calls; });
          return calls;
        }

  - id: helper.bit_cast
    function: at::bit_cast
    to: opferry::bit_cast<$targs>($args)
    include: opferry/half.h
    examples:
      - c10::bit_cast<uint32_t>(1.5F)

  - id: helper.divup
    function: at::divup
    to: opferry::ceil_div<int64_t>($args)
    include: opferry/utility.h
    examples:
      - at::divup(x.numel(), 5)

  - id: helper.sum_integers
    function: at::sum_integers
    params: [values]
    to: opferry::sum_integers($values)
    include: opferry/utility.h
    examples:
      - c10::sum_integers(cube.sizes())

  - id: helper.real_dtype
    function: at::toRealValueType
    to: opferry::toRealValueType($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(c10::toRealValueType(at::kComplexFloat), c10::toRealValueType(at::kInt))

  - id: helper.dtype_matches
    method: caffe2::TypeMeta::Match
    to: $self == opferry::CppTypeToScalarType<$targs>::value
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.dtype().Match<float>(), !x.dtype().Match<int>())

  - id: helper.dtype_name
    method: caffe2::TypeMeta::name
    to: std::string_view(opferry::toString($self))
    caveat: The name is the dtype's, such as Float, and not that of its C++ type.
    include: opferry/tensor.h
    examples:
      - x.dtype().name() == xl.dtype().name()

  - id: helper.default_dtype
    function: [at::get_default_dtype, at::get_default_dtype_as_scalartype]
    to: opferry::TensorOptions().dtype()
    caveat: This is always float32, whatever Python has set.
    include: opferry/tensor.h
    examples:
      - std::make_tuple(c10::get_default_dtype(), c10::get_default_dtype_as_scalartype())

  - id: helper.has_cuda
    function: at::hasCUDA
    to: opferry::cuda_is_available()
    include: opferry/device_guard.h
    examples:
      - at::hasCUDA()

  - id: complex.maths
    function:
      - std::real
      - std::imag
      - std::conj
      - std::norm
      - std::abs
      - std::arg
      - std::exp
      - std::log
      - std::sqrt
      - std::sin
      - std::cos
      - std::tanh
    overloads: ["complex<T>"]
    keep: true
    include: opferry/complex_math.h
    examples:
      - |
        {
          const c10::complex<double> z(0.5, -2);
          std::vector<double> parts{std::norm(z), std::abs(z), std::arg(z)};
          for (const auto c : {std::conj(z), std::exp(z), std::log(z), std::sqrt(z), std::sin(z),
                               std::cos(z), std::tanh(z)})
            parts.insert(parts.end(), {std::real(c), std::imag(c)});
          return parts;
        }

# Small value types and helpers: ArrayRef, Scalar, optional, integer ranges, parallel loops.
version: 1
rules:
  - id: array_ref.type
    type: [at::ArrayRef, at::IntArrayRef]
    to: opferry::$name
    include: opferry/array_ref.h
    examples:
      - "{ const at::IntArrayRef sizes = cube.sizes(); return at::zeros(sizes); }"
      - "{ const std::vector<float> values = {1, 2}; return c10::ArrayRef<float>(values).vec(); }"

  - id: array_ref.int_list
    type: at::IntList
    to: opferry::IntArrayRef
    include: opferry/array_ref.h
    examples:
      - "{ const at::IntList sizes = x.sizes(); return sizes.size(); }"

  - id: array_ref.tensor_list
    type: [at::TensorList, at::ITensorListRef]
    to: opferry::TensorList
    include: opferry/tensor.h
    examples:
      - |
        {
          const std::vector<at::Tensor> all = {x, v};
          const at::TensorList list = all;
          return list[1];
        }

  - id: array_ref.optional
    type: at::OptionalIntArrayRef
    to: std::optional<opferry::IntArrayRef>
    include: opferry/tensor.h
    examples:
      - |
        {
          const at::OptionalIntArrayRef some = x.sizes(), none;
          return std::make_tuple(some.value(), none.has_value());
        }

  - id: array_ref.optional_members
    constructor: [at::OptionalArrayRef, at::IListRef]
    method: [at::OptionalArrayRef::has_value, at::OptionalArrayRef::value]
    operator: [at::OptionalArrayRef::operator*, at::OptionalArrayRef::operator->]
    conversion: at::OptionalArrayRef
    keep: true
    examples:
      - at::OptionalIntArrayRef(x.sizes()).has_value()
      - "{ const at::OptionalIntArrayRef s = x.sizes(); return s ? (*s)[0] + s->size() : 0; }"

  - id: array_ref.members
    constructor: [at::ArrayRef, at::HeaderOnlyArrayRef]
    method:
      - at::ArrayRef::begin
      - at::ArrayRef::end
      - at::ArrayRef::cbegin
      - at::ArrayRef::cend
      - at::ArrayRef::rbegin
      - at::ArrayRef::rend
      - at::ArrayRef::data
      - at::ArrayRef::size
      - at::ArrayRef::empty
      - at::ArrayRef::front
      - at::ArrayRef::back
      - at::ArrayRef::at
      - at::ArrayRef::slice
      - at::ArrayRef::equals
      - at::ArrayRef::vec
    operator:
      - at::ArrayRef::operator[]
      - at::ArrayRef::operator==
      - at::ArrayRef::operator!=
      - at::ArrayRef::operator<<
    keep: true
    examples:
      - |
        {
          const auto s = image.sizes();
          return std::make_tuple(s.size(), s[1], s.at(2), s.front(), s.back(), s.empty(), *s.data(),
                                 *s.rbegin());
        }
      - std::make_tuple(image.sizes().slice(1), image.sizes().slice(1, 2), image.sizes().slice(4))
      - |
        std::make_tuple(x.sizes() == xl.sizes(), x.sizes() != w.sizes(), x.sizes().equals({3, 4}),
                        x.sizes() == at::IntArrayRef({3, 4}))
      - |
        std::make_tuple(x.sizes() == std::vector<int64_t>{3, 4},
                        std::vector<int64_t>{3} != x.sizes())
      - |
        {
          const std::array<int64_t, 2> a = {2, 1};
          const int64_t b[] = {3, 1};
          return std::make_tuple(at::ones(a), at::ones(b), at::ones({b, 1}));
        }
      - "{ std::ostringstream out; out << cube.sizes() << f0.sizes(); return out.str(); }"
      - x.sizes().at(2)
      - f0.sizes().back()
      - x.sizes().slice(1, 2)

  - id: array_ref.member_types
    type:
      - at::ArrayRef::value_type
      - at::ArrayRef::size_type
      - at::ArrayRef::iterator
      - at::ArrayRef::const_iterator
      - at::HeaderOnlyArrayRef::value_type
      - at::HeaderOnlyArrayRef::size_type
      - at::HeaderOnlyArrayRef::iterator
      - at::HeaderOnlyArrayRef::const_iterator
    keep: true
    examples:
      - |
        {
          const at::IntArrayRef::iterator it = x.sizes().begin();
          return at::IntArrayRef::value_type{*it};
        }

  - id: scalar.type
    type: at::Scalar
    to: opferry::Scalar
    include: opferry/tensor.h
    examples:
      - "{ const torch::Scalar value = 2.5; return at::full({1}, value); }"

  - id: scalar.members
    constructor: at::Scalar
    method:
      - at::Scalar::to
      - at::Scalar::toBool
      - at::Scalar::toByte
      - at::Scalar::toChar
      - at::Scalar::toShort
      - at::Scalar::toInt
      - at::Scalar::toLong
      - at::Scalar::toUInt64
      - at::Scalar::toHalf
      - at::Scalar::toBFloat16
      - at::Scalar::toFloat
      - at::Scalar::toDouble
      - at::Scalar::toComplexDouble
      - at::Scalar::type
      - at::Scalar::isBoolean
      - at::Scalar::isIntegral
      - at::Scalar::isFloatingPoint
      - at::Scalar::isComplex
    operator: [at::Scalar::operator-, at::Scalar::operator<<]
    keep: true
    examples:
      - |
        std::make_tuple(at::Scalar(), at::Scalar(true), at::Scalar(size_t{3}), at::Scalar(0.1F),
                        at::Scalar(at::Half(0.1)), -at::Scalar(2), -at::Scalar(0.5))
      - |
        std::make_tuple(at::Scalar(-2.9).toInt(), at::Scalar(7).toDouble(), at::Scalar(-1).toByte(),
                        at::Scalar(0.1).toBool(), at::Scalar(0.1).to<float>())
      - |
        std::make_tuple(at::Scalar(true).isIntegral(false), at::Scalar(true).isIntegral(true),
                        at::Scalar(1.0).isFloatingPoint(), at::Scalar(1).type())
      - |
        std::make_tuple(at::Scalar(INT64_MIN).toLong(), at::Scalar(UINT64_MAX).toUInt64(),
                        at::Scalar(INFINITY).toHalf())
      - |
        {
          std::ostringstream out;
          out << at::Scalar(3) << at::Scalar(0.5) << at::Scalar(true);
          return out.str();
        }
      - at::Scalar(256).toByte()
      - at::Scalar(-129).toChar()
      - at::Scalar(1e300).toFloat()
      - at::Scalar(70000).toHalf()
      - at::Scalar(NAN).toLong()
      - at::Scalar(UINT64_MAX).toLong()

  - id: standard.type
    type: [at::optional, at::nullopt_t]
    to: std::$name
    include: <optional>
    examples:
      - |
        {
          c10::optional<at::Tensor> some = x;
          at::optional<int> none;
          return std::make_tuple(some, none);
        }

  - id: standard.nullopt
    constant: at::nullopt
    to: std::nullopt
    include: <optional>
    examples:
      - "{ std::optional<int> value = 1; value = c10::nullopt; return value; }"

  - id: standard.make_optional
    function: at::make_optional
    to: std::make_optional<$targs>($args)
    include: <optional>
    examples:
      - c10::make_optional(x)

  - id: integers.irange
    function: at::irange
    to: opferry::irange<$targs>($args)
    include: opferry/tensor.h
    examples:
      - |
        {
          std::vector<int64_t> all;
          for (const auto i : c10::irange(x.size(0))) all.push_back(i);
          return all;
        }
      - |
        {
          std::vector<int> all;
          for (const auto i : c10::irange(-1, 2)) all.push_back(i);
          return all;
        }
      - |
        {
          int runs = 0;
          for (const auto i : c10::irange(3, 1)) runs += i;
          for (const auto i : c10::irange(-2)) runs += i;
          return runs;
        }

  - id: integers.range_members
    method: [at::integer_range::begin, at::integer_range::end]
    operator: [at::detail::integer_iterator::*, at::integer_iterator::*]
    keep: true
    examples:
      - |
        {
          const auto range = c10::irange(size_t{3});
          return std::vector<size_t>(range.begin(), range.end());
        }

  - id: integers.helpers
    function: [at::ceil_div, at::round_up, at::multiply_integers]
    to: opferry::$name<$targs>($args)
    include: opferry/tensor.h
    examples:
      - |
        #include <ATen/ceil_div.h>
        std::make_tuple(at::ceil_div(7, 2), at::ceil_div<int64_t>(x.numel(), 4), at::round_up(7, 4))
      - |
        std::make_tuple(c10::multiply_integers(cube.sizes()),
                        c10::multiply_integers(cube.sizes().begin() + 1, cube.sizes().end()))

  - id: integers.wrap_dim
    function: at::maybe_wrap_dim
    overloads: ["int64_t, int64_t, bool"]
    to: opferry::maybe_wrap_dim($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::maybe_wrap_dim(-1, 3), c10::maybe_wrap_dim(-1, 0))
      - at::maybe_wrap_dim(3, 3)

  - id: parallel.loops
    function: [at::parallel_for, at::parallel_reduce, at::get_thread_num, at::in_parallel_region]
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - |
        {
          float* data = x.data_ptr<float>();
          at::parallel_for(2, 11, 1, [&](int64_t begin, int64_t end) {
            for (auto i = begin; i < end; ++i) data[i] = i;
          });
          return x;
        }
      - |
        {
          int calls = 0;
          at::parallel_for(3, 3, 0, [&](int64_t, int64_t) { ++calls; });
          return calls;
        }
      - "{ at::parallel_for(0, 9, 1, [&](int64_t, int64_t) { x.size(9); }); return 1; }"
      - |
        at::parallel_reduce(
            0, 100, 7, int64_t{0},
            [](int64_t begin, int64_t end, int64_t sum) {
              for (auto i = begin; i < end; ++i) sum += i;
              return sum;
            },
            std::plus<int64_t>())
      - std::make_tuple(at::get_thread_num(), at::in_parallel_region())

  - id: parallel.threads
    function: at::get_num_threads
    to: opferry::get_num_threads()
    caveat: This is OpenMP's number of threads, and 1 in a file built without -fopenmp.
    include: opferry/tensor.h
    examples:
      - at::get_num_threads() >= 1

  - id: parallel.backend.openmp
    macro: AT_PARALLEL_OPENMP
    to: OPFERRY_PARALLEL_OPENMP
    include: opferry/tensor.h
    examples:
      - AT_PARALLEL_OPENMP
      - |
        {
        #ifdef AT_PARALLEL_OPENMP
          return 1;
        #else
          return 0;
        #endif
        }

  - id: parallel.backend.native
    macro: AT_PARALLEL_NATIVE
    to: OPFERRY_PARALLEL_NATIVE
    include: opferry/tensor.h
    examples:
      - |
        {
        #if defined(AT_PARALLEL_NATIVE) && !AT_PARALLEL_NATIVE
          return 1;
        #else
          return 0;
        #endif
        }

  - id: parallel.backend.tbb
    macro: AT_PARALLEL_NATIVE_TBB
    to: OPFERRY_PARALLEL_NATIVE_TBB # Like PyTorch's, it is not defined.
    examples:
      - |
        {
        #ifdef AT_PARALLEL_NATIVE_TBB
          return 1;
        #else
          return 0;
        #endif
        }

  - id: parallel.backend.threaded
    macro: INTRA_OP_PARALLEL
    to: OPFERRY_INTRA_OP_PARALLEL
    include: opferry/tensor.h
    examples:
      - |
        {
        #ifdef INTRA_OP_PARALLEL
          return 1;
        #else
          return 0;
        #endif
        }

  - id: parallel.grain_size
    constant: at::internal::GRAIN_SIZE
    to: opferry::GRAIN_SIZE
    include: opferry/tensor.h
    examples:
      - "#include <ATen/TensorIterator.h> at::internal::GRAIN_SIZE"

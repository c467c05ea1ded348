# Symbolic sizes. Nothing is traced in converted code, so each is the plain integer that it holds.
version: 1
rules:
  - id: symbolic.integer
    type: at::SymInt
    to: int64_t
    include: <cstdint>
    examples:
      - "{ const c10::SymInt rows = x.sym_size(0); return rows.expect_int(); }"

  - id: symbolic.array_ref
    type: at::SymIntArrayRef
    to: opferry::IntArrayRef
    include: opferry/array_ref.h
    examples:
      - "{ const c10::SymIntArrayRef sizes = cube.sym_sizes(); return at::zeros_symint(sizes); }"

  - id: symbolic.uninitialised
    constructor: at::SymInt
    overloads: [""]
    unsupported: a SymInt starts as 0, and the int64_t that replaces it would be left unset
    hint: Initialise it.
    examples:
      - "{ c10::SymInt count; return 1; }"

  - id: symbolic.arithmetic
    constructor: at::SymInt
    operator: at::SymInt::*
    overloads: ["", SymInt, int32_t, int64_t, uint32_t]
    keep: true
    examples:
      - |
        {
          c10::SymInt n = 7;
          n += x.sym_size(1) * 2 - 1;
          return std::make_tuple((-n / 4).expect_int(), (n % 4).expect_int(), n == 14, 3 < n);
        }

  - id: symbolic.value
    method: [at::SymInt::expect_int, at::SymInt::as_int_unchecked]
    to: $self
    examples:
      - x.sym_numel().expect_int() + x.sym_size(0).as_int_unchecked()

  - id: symbolic.guard
    method: at::SymInt::guard_int
    params: [file, line]
    ignore: [file, line]
    to: $self
    examples:
      - x.sym_numel().guard_int(__FILE__, __LINE__)

  - id: symbolic.plain_list
    function:
      - at::fromIntArrayRefSlow
      - at::fromIntArrayRefKnownNonNegative
      - at::asIntArrayRefUnchecked
    to: opferry::IntArrayRef($args)
    include: opferry/array_ref.h
    examples:
      - c10::asIntArrayRefUnchecked(c10::fromIntArrayRefSlow(x.sizes()))

  - id: symbolic.checked_list
    macro: C10_AS_INTARRAYREF_SLOW
    to: opferry::IntArrayRef
    include: opferry/array_ref.h
    examples:
      - C10_AS_INTARRAYREF_SLOW(x.sym_sizes())

  - id: symbolic.size
    method: [at::Tensor::sym_size, at::TensorBase::sym_size]
    to: opferry::size($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.sym_size(-1).expect_int()

  - id: symbolic.stride
    method: [at::Tensor::sym_stride, at::TensorBase::sym_stride]
    to: opferry::stride($self, $args)
    include: opferry/tensor.h
    examples:
      - xt.sym_stride(1).expect_int()

  - id: symbolic.sizes
    method: [at::Tensor::sym_sizes, at::TensorBase::sym_sizes]
    to: opferry::sizes($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.sym_sizes()[1].expect_int()

  - id: symbolic.strides
    method: [at::Tensor::sym_strides, at::TensorBase::sym_strides]
    to: opferry::strides($self, $args)
    include: opferry/tensor.h
    examples:
      - xt.sym_strides()[1].expect_int()

  - id: symbolic.numel
    method: [at::Tensor::sym_numel, at::TensorBase::sym_numel]
    to: opferry::numel($self, $args)
    include: opferry/tensor.h
    examples:
      - cube.sym_numel().expect_int()

  - id: symbolic.storage_offset
    method: [at::Tensor::sym_storage_offset, at::TensorBase::sym_storage_offset]
    to: opferry::storage_offset($self, $args)
    include: opferry/tensor.h
    examples:
      - strided.sym_storage_offset().expect_int()

  - id: symbolic.view
    method: at::Tensor::view_symint
    to: opferry::view($self, $args)
    include: opferry/tensor.h
    examples:
      - x.view_symint({x.sym_size(1), -1})

  - id: symbolic.reshape
    method: at::Tensor::reshape_symint
    to: opferry::reshape($self, $args)
    include: opferry/tensor.h
    examples:
      - xt.reshape_symint({x.sym_numel()})

  - id: symbolic.expand
    method: at::Tensor::expand_symint
    to: opferry::expand($self, $args)
    include: opferry/tensor.h
    examples:
      - v.expand_symint(x.sym_sizes())

  - id: symbolic.narrow
    method: at::Tensor::narrow_symint
    overloads: ["int64_t, SymInt, SymInt"]
    to: opferry::narrow($self, $args)
    include: opferry/tensor.h
    examples:
      - x.narrow_symint(1, 1, x.sym_size(0))

  - id: symbolic.new_empty
    method: at::Tensor::new_empty_symint
    overloads: ["SymIntArrayRef, TensorOptions"]
    to: opferry::new_empty($self, $args)
    include: opferry/tensor.h
    examples:
      - layout_of(xl.new_empty_symint({x.sym_size(0), 2}))

  - id: symbolic.new_zeros
    method: at::Tensor::new_zeros_symint
    overloads: ["SymIntArrayRef, TensorOptions"]
    to: opferry::new_zeros($self, $args)
    include: opferry/tensor.h
    examples:
      - xl.new_zeros_symint(x.sym_sizes(), at::kHalf)

  - id: symbolic.empty
    function: at::empty_symint
    overloads: ["SymIntArrayRef, TensorOptions, optional<MemoryFormat>"]
    to: opferry::empty($args)
    include: opferry/tensor.h
    examples:
      - layout_of(at::empty_symint({x.sym_size(0), 2}, xd.options()))

  - id: symbolic.zeros
    function: at::zeros_symint
    overloads: ["SymIntArrayRef, TensorOptions"]
    to: opferry::zeros($args)
    include: opferry/tensor.h
    examples:
      - at::zeros_symint(x.sym_sizes(), at::kInt)

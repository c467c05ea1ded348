# What differs because a tensor arrives by DLPack: as its first element, sizes and strides alone.
version: 1
rules:
  - id: ffi.tensor.reset
    method: at::Tensor::reset
    to: static_cast<void>($self = tvm::ffi::Tensor())
    examples:
      - "{ auto other = x; other.reset(); return std::make_tuple(other.defined(), x); }"

  - id: ffi.tensor.absent_kinds
    method:
      - at::Tensor::is_sparse
      - at::Tensor::is_sparse_csr
      - at::Tensor::is_quantized
      - at::Tensor::is_mkldnn
      - at::Tensor::is_nested
      - at::Tensor::is_vulkan
    ignore: [self]
    to: "false"
    examples:
      - |
        std::make_tuple(x.is_sparse(), x.is_sparse_csr(), x.is_quantized(), x.is_mkldnn(),
                        x.is_nested(), x.is_vulkan())

  - id: ffi.tensor.offset
    method:
      - at::Tensor::storage_offset
      - at::Tensor::is_alias_of
      - at::TensorBase::storage_offset
      - torch::stable::Tensor::storage_offset
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    caveat: &own_span >-
      An argument's storage begins at its first element and ends at its last, whatever the caller's
      array is a view of.
    examples:
      - std::make_tuple(x[2].storage_offset(), x.is_alias_of(x[1]), x.is_alias_of(y))

  - id: ffi.tensor.symbolic_offset
    method: [at::Tensor::sym_storage_offset, at::TensorBase::sym_storage_offset]
    to: opferry::storage_offset($self, $args)
    include: opferry/tensor.h
    caveat: *own_span
    examples:
      - x[2].sym_storage_offset().expect_int()

  - id: ffi.tensor.storage
    method: at::Tensor::storage
    to: opferry::storage($self)
    include: opferry/storage.h
    caveat: *own_span
    examples:
      - x[1].data_ptr<float>() - static_cast<const float*>(x.storage().data())

  - id: ffi.tensor.as_strided
    function: at::as_strided
    method: at::Tensor::as_strided
    params: [sizes, strides, offset]
    when: {offset: given}
    to: opferry::as_strided($self, $args)
    include: opferry/tensor.h
    caveat: *own_span
    examples:
      - x.as_strided({2, 2}, {1, 3}, 2)
      - at::as_strided(x[1], {2}, {3}, 1)

  - id: ffi.tensor.reshape_in_place
    function: [at::resize_as_, at::as_strided_]
    method:
      - at::Tensor::resize_
      - at::Tensor::resize_as_
      - at::Tensor::as_strided_
      - at::Tensor::squeeze_
      - at::Tensor::unsqueeze_
      - at::Tensor::transpose_
      - at::Tensor::t_
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    caveat: &fixed_argument >-
      It throws if it would change an argument, whose sizes and memory belong to the caller. Another
      tensor that outgrows its storage leaves earlier views with the old memory; set_ throws then.
    examples:
      - x.clone().resize_({2, 2}).t_().unsqueeze_(0).transpose_(1, 2).squeeze_()
      - x.clone().resize_as_(v).as_strided_({2}, {2})

  - id: ffi.tensor.repoint
    method: [at::Tensor::set_, at::Tensor::set_data]
    overloads: ["Tensor", "TensorBase", "Storage, int64_t, IntArrayRef, IntArrayRef"]
    to: opferry::$name($self, $args)
    include: opferry/storage.h
    caveat: *fixed_argument
    examples:
      - x.clone().set_(y)
      - "{ auto mine = x.clone(); mine.set_data(w); return mine; }"

  - id: ffi.tensor.requires_grad
    method: at::Tensor::requires_grad
    unsupported: DLPack does not say whether a tensor needs a gradient
    hint: Ask in Python, and pass the answer as an argument.
    examples:
      - x.requires_grad()

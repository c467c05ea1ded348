# What lies behind a tensor's handle: its storage, borrowed handles, and the class TensorBase.
version: 1
rules:
  - id: storage.type
    type: [at::Storage, at::MaybeOwned]
    to: opferry::$name
    include: opferry/storage.h
    examples:
      - "{ const at::Storage& storage = x.storage(); return storage.device(); }"
      - "{ const c10::MaybeOwned<at::Tensor> packed = xt.expect_contiguous(); return *packed; }"

  - id: storage.of_tensor
    method: [at::Tensor::storage, at::Tensor::expect_contiguous]
    function: at::borrow_from_optional_tensor
    to: opferry::$name($self, $args)
    include: opferry/storage.h
    examples:
      - strided.data_ptr<float>() - static_cast<const float*>(strided.storage().data())
      - undefined.storage().data() == nullptr
      - std::make_tuple(*x.expect_contiguous(), strided.expect_contiguous()->stride(0))
      - |
        {
          const std::optional<at::Tensor> some = x, none;
          return std::make_tuple(*at::borrow_from_optional_tensor(some),
                                 at::borrow_from_optional_tensor(none)->defined());
        }

  - id: storage.present
    method: at::Tensor::has_storage
    to: $self.defined()
    examples:
      - std::make_tuple(x.has_storage(), hollow.has_storage(), undefined.has_storage())

  - id: storage.members
    method:
      - at::Storage::data
      - at::Storage::mutable_data
      - at::Storage::data_ptr
      - at::Storage::device
      - at::Storage::device_type
      - at::Storage::is_alias_of
    keep: true
    examples:
      - |
        {
          *static_cast<float*>(x[2].storage().mutable_data()) = 9;
          return std::make_tuple(x[1].storage().data_ptr().get() == x.data_ptr(),
                                 x.storage().is_alias_of(x.t().storage()),
                                 x.storage().is_alias_of(y.storage()), x.storage().device_type());
        }

  - id: storage.size
    method: at::Storage::nbytes
    keep: true
    caveat: This is the size of the allocation, which the framework may have rounded up.
    examples:
      - x[1].storage().nbytes() >= 48

  - id: storage.set_
    method: at::Tensor::set_
    overloads: ["Storage, int64_t, IntArrayRef, IntArrayRef"]
    to: opferry::set_($self, $args)
    caveat: A storage that is too small throws, where PyTorch would grow it.
    include: opferry/storage.h
    examples:
      - at::empty({0}).set_(x.storage(), 2, {2, 2}, {1, 4})
      - at::empty({0}, at::kLong).set_(xl[1].storage(), 1, {2, 3})

  - id: storage.set_data
    method: at::Tensor::set_data
    to: opferry::set_data($self, $args)
    include: opferry/storage.h
    examples:
      - |
        { auto first = at::empty({0}); auto second = first; first.set_data(xl.t()); return second; }

  - id: borrowed.members
    constructor: at::MaybeOwned
    operator: [at::MaybeOwned::operator*, at::MaybeOwned::operator->]
    function: [at::MaybeOwned::borrowed, at::MaybeOwned::owned]
    keep: true
    examples:
      - |
        {
          using Held = c10::MaybeOwned<at::Tensor>;
          Held held;
          held = Held::borrowed(x);
          return std::make_tuple(held->dim(), *Held::owned(x.t()));
        }

  - id: tensor_base.metadata
    method:
      - at::TensorBase::dim
      - at::TensorBase::numel
      - at::TensorBase::size
      - at::TensorBase::sizes
      - at::TensorBase::stride
      - at::TensorBase::strides
      - at::TensorBase::storage_offset
      - at::TensorBase::element_size
      - at::TensorBase::nbytes
      - at::TensorBase::dtype
      - at::TensorBase::options
      - at::TensorBase::device
      - at::TensorBase::get_device
      - at::TensorBase::is_cpu
      - at::TensorBase::is_cuda
      - at::TensorBase::is_contiguous
      - at::TensorBase::contiguous
      - at::TensorBase::defined
    overloads: ["", int64_t, MemoryFormat]
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - |
        {
          const at::TensorBase& b = strided;
          return std::make_tuple(b.dim(), b.numel(), b.size(-1), b.sizes(), b.stride(0),
                                 b.strides(),
                                 b.storage_offset(), b.element_size(), b.nbytes(), b.dtype(),
                                 b.options().device(), b.device(), b.get_device(), b.is_cpu(),
                                 b.is_cuda(), b.is_contiguous(), b.contiguous().stride(0),
                                 b.defined());
        }

  - id: tensor_base.dtype
    method: at::TensorBase::scalar_type
    to: opferry::dtype($self)
    include: opferry/tensor.h
    examples:
      - "{ const at::TensorBase& base = xl; return base.scalar_type(); }"

  - id: tensor_base.data_ptr
    method: [at::TensorBase::data_ptr, at::TensorBase::mutable_data_ptr]
    to: opferry::data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - "{ const at::TensorBase& base = xi; return base.data_ptr<int>()[2]; }"

  - id: tensor_base.const_data_ptr
    method: at::TensorBase::const_data_ptr
    to: opferry::const_data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - "{ const at::TensorBase& base = xi; return base.const_data_ptr<int>()[2]; }"

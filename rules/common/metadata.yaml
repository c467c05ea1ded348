# Questions about a tensor. They are helpers even where a target has the same call, because an
# undefined tensor has answers in PyTorch: no elements, no dtype, not on a GPU.
version: 1
rules:
  - id: tensor.size
    function: at::size
    method: at::Tensor::size
    overloads: [int64_t]
    params: [dim]
    to: opferry::size($self, $dim)
    include: opferry/tensor.h
    examples:
      - x.size(0)
      - cube.size(-1)
      - at::size(hollow, 0)
      - x.size(2)
      - x.size(-3)
      - f0.size(0)

  - id: tensor.stride
    function: at::stride
    method: at::Tensor::stride
    overloads: [int64_t]
    to: opferry::stride($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xt.stride(0), strided.stride(-1), expanded.stride(0), at::stride(nhwc, 1))
      - at::empty({2, 0, 3}).stride(0)
      - x.stride(2)
      - f0.stride(0)

  - id: tensor.sizes
    method: [at::Tensor::sizes, at::Tensor::strides]
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(cube.sizes(), f0.sizes(), hollow.sizes(), undefined.sizes())
      - std::make_tuple(permuted.strides(), strided.strides(), f0.strides())
      - |
        {
          int64_t total = 0;
          for (const int64_t size : cube.sizes()) total += size;
          return total;
        }

  - id: tensor.dim
    method: [at::Tensor::dim, at::Tensor::ndimension]
    to: opferry::dim($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.dim(), f0.dim(), image.ndimension(), undefined.dim())

  - id: tensor.numel
    function: at::numel
    method: at::Tensor::numel
    to: opferry::numel($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(cube.numel(), f0.numel(), hollow.numel(), at::numel(expanded))
      - undefined.numel()

  - id: tensor.bytes
    method:
      - at::Tensor::element_size
      - at::Tensor::itemsize
      - at::Tensor::nbytes
      - at::Tensor::storage_offset
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xh.element_size(), xd.itemsize(), mask.element_size())
      - std::make_tuple(strided.nbytes(), hollow.nbytes(), xs.nbytes())
      - std::make_tuple(strided.storage_offset(), xd[2].storage_offset(), x.storage_offset())

  - id: tensor.dtype
    method: [at::Tensor::dtype, at::Tensor::scalar_type]
    to: opferry::dtype($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.scalar_type(), xb.scalar_type(), xu.scalar_type(), mask.scalar_type())
      - x.dtype() == y.dtype()
      - undefined.scalar_type() == at::ScalarType::Undefined

  - id: tensor.kind
    function: [at::is_floating_point, at::is_complex, at::is_signed]
    method: [at::Tensor::is_floating_point, at::Tensor::is_complex, at::Tensor::is_signed]
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.is_floating_point(), at::is_floating_point(xb), xl.is_floating_point())
      - std::make_tuple(x.is_complex(), x.to(at::kComplexFloat).is_complex())
      - std::make_tuple(xc.is_signed(), xu.is_signed(), mask.is_signed(), xh.is_signed())

  - id: tensor.defined
    method: at::Tensor::defined
    keep: true
    examples:
      - |
        std::make_tuple(x.defined(), hollow.defined(), undefined.defined(),
                        at::empty({0}).defined())

  - id: tensor.reset
    method: at::Tensor::reset
    keep: true
    examples:
      - "{ auto other = x; other.reset(); return std::make_tuple(other.defined(), x); }"

  - id: tensor.identity
    method: [at::Tensor::is_same, at::Tensor::is_alias_of, at::Tensor::is_same_size]
    function: at::is_same_size
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.is_same(x), x.is_same(x.view({3, 4})), x.is_same(x.contiguous()))
      - std::make_tuple(x.is_alias_of(x[1]), x.is_alias_of(x.clone()))
      - std::make_tuple(x.is_same_size(xl), at::is_same_size(x, w))

  - id: tensor.device
    method: [at::Tensor::device, at::Tensor::is_cuda, at::Tensor::is_cpu, at::Tensor::get_device]
    function: at::get_device
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.device(), x.is_cuda(), x.is_cpu(), hollow.device(), x.get_device())
      - std::make_tuple(undefined.is_cuda(), undefined.is_cpu())
      - undefined.device()
      - gpu: |
          {
            auto g = x.cuda();
            return std::make_tuple(g.device(), g.is_cuda(), g.is_cpu(), g.get_device());
          }

  - id: tensor.other_device
    method:
      - at::Tensor::is_meta
      - at::Tensor::is_hip
      - at::Tensor::is_mps
      - at::Tensor::is_xla
      - at::Tensor::is_xpu
      - at::Tensor::is_privateuseone
    to: opferry::device($self).$name()
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.is_meta(), x.is_hip(), x.is_mps(), x.is_xla(), x.is_xpu())
      - x.is_privateuseone()

  - id: tensor.options
    method: [at::Tensor::options, at::Tensor::layout]
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - at::ones({2}, xs.options())
      - std::make_tuple(x.options().device(), x.options().has_dtype(), x.layout() == at::kStrided)

  - id: tensor.contiguity
    method:
      - at::Tensor::is_contiguous
      - at::Tensor::is_non_overlapping_and_dense
      - at::Tensor::suggest_memory_format
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.is_contiguous(), xt.is_contiguous(), expanded.is_contiguous())
      - std::make_tuple(f0.is_contiguous(), hollow.t().is_contiguous(), col.t().is_contiguous())
      - std::make_tuple(x[1].is_contiguous(), strided.narrow(1, 0, 1).is_contiguous())
      - undefined.is_contiguous()
      - |
        {
          const auto format = at::MemoryFormat::ChannelsLast;
          return std::make_tuple(nhwc.is_contiguous(format), image.is_contiguous(format),
                                 x.is_contiguous(format));
        }
      - |
        std::make_tuple(permuted.is_non_overlapping_and_dense(),
                        strided.is_non_overlapping_and_dense())
      - expanded.is_non_overlapping_and_dense()
      - |
        std::make_tuple(nhwc.suggest_memory_format(), image.suggest_memory_format(),
                        xt.suggest_memory_format())
      - |
        std::make_tuple(nhwc.narrow(1, 0, 2).suggest_memory_format(),
                        nhwc.narrow(1, 0, 2).suggest_memory_format(true))
      - at::empty({2, 1, 1, 1}).suggest_memory_format()

  - id: tensor.data.named_by_macro
    method:
      [at::Tensor::data, at::Tensor::data_ptr, at::Tensor::mutable_data_ptr,
       at::Tensor::const_data_ptr]
    when: {self: named_by_macro}
    to: opferry::by_name::$name<$targs>($self)
    include: opferry/tensor.h
    examples:
      - |
        {
        #define OLD_POINTER data
        #define POINTER data_ptr
        #define WRITABLE_POINTER mutable_data_ptr
        #define READ_ONLY_POINTER const_data_ptr
          xl.WRITABLE_POINTER<int64_t>()[1] = *xi.READ_ONLY_POINTER<int>();
          return std::make_tuple(x.OLD_POINTER<float>()[1], strided.OLD_POINTER(),
                                 *strided.POINTER<float>(), hollow.POINTER() == nullptr, xl);
        }

  - id: tensor.data_ptr
    method: [at::Tensor::data_ptr, at::Tensor::mutable_data_ptr]
    to: opferry::data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.data_ptr<float>()[5], *strided.data_ptr<float>(), *mask.data_ptr<bool>())
      - std::make_tuple(xh.data_ptr<at::Half>()[1], xb.data_ptr<at::BFloat16>()[2])
      - "{ const at::Tensor& fixed = xl; fixed.data_ptr<int64_t>()[3] = 7; return xl; }"
      - |
        {
          *static_cast<int8_t*>(xc[1].data_ptr()) = 3;
          xu.mutable_data_ptr<uint8_t>()[1] = 4;
          return xc;
        }
      - std::make_tuple(hollow.data_ptr<float>() == nullptr, x.slice(0, 3).data_ptr() == nullptr)
      - "*x.data_ptr<double>()"
      - undefined.data_ptr() == nullptr

  - id: tensor.data_ptr.specialised
    type: at::TensorBase::data_ptr<>
    to: opferry::OwnElements
    include: opferry/tensor.h
    examples:
      - compile: |
          #if 1
          struct OwnBits { uint16_t bits; };
          template <>
          inline OwnBits* at::TensorBase::data_ptr<OwnBits>() const {
            return static_cast<OwnBits*>(this->data_ptr());
          }
          uint16_t first_bits(const at::Tensor& t) { return t.data_ptr<OwnBits>()->bits; }
          #endif

  - id: tensor.const_data_ptr
    method: at::Tensor::const_data_ptr
    to: opferry::const_data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xd.const_data_ptr<double>()[1], *xi.const_data_ptr<const int>())
      - x.const_data_ptr() == x.data_ptr()
      - std::is_same_v<decltype(x.const_data_ptr<float>()), const float*>
      - "*xl.const_data_ptr<int>()"

  # With no template argument this is another call, which gives a tensor.
  - id: tensor.data
    method: at::Tensor::data
    to: opferry::deprecated_data<$targs>($self)
    include: opferry/tensor.h
    examples:
      - x.data<float>()[1]
      - strided.data()

  - id: tensor.item
    method: at::Tensor::item
    to: opferry::item<$targs>($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(f0.item<float>(), one.item<double>(), l0.item<int>(), d0.item<int64_t>())
      - std::make_tuple(xh[1][2].item<at::Half>(), xb[0][1].item<float>(), mask[0][0].item<bool>())
      - std::make_tuple(l0.item(), strided[2][3].item(), mask[1][1].item(), xu[0][0].item())
      - at::full({1}, (int64_t{1} << 60) + 1).item<int64_t>()
      - at::full({1}, 300).item<int8_t>()
      - x.item<float>()
      - hollow.item()
      - gpu: x.cuda()[1][2].item<float>()

  - id: tensor.type
    method: [at::Tensor::type, at::Tensor::toString]
    to: opferry::$name($self)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(x.type().is_cuda(), xl.toString(), undefined.toString())

  - id: type_properties.type
    type: at::DeprecatedTypeProperties
    to: opferry::TypeProperties
    include: opferry/tensor.h
    examples:
      - "{ const at::DeprecatedTypeProperties& type = xd.type(); return type.scalarType(); }"

  - id: type_properties.make
    function: [at::CPU, at::CUDA]
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::zeros_like(xt, torch::CPU(at::kByte)), at::CUDA(at::kFloat).is_cuda())

  - id: type_properties.members
    method:
      - at::DeprecatedTypeProperties::is_cuda
      - at::DeprecatedTypeProperties::scalarType
      - at::DeprecatedTypeProperties::device_type
      - at::DeprecatedTypeProperties::options
      - at::DeprecatedTypeProperties::toString
    operator: [at::DeprecatedTypeProperties::operator==, at::DeprecatedTypeProperties::operator!=]
    keep: true
    examples:
      - std::make_tuple(x.type().is_cuda(), xh.type().scalarType(), x.type().device_type())
      - std::make_tuple(x.type() == y.type(), x.type() != xd.type(), xi.type().toString())
      - at::ones({2}, xd.type().options())

  - id: type_properties.to_options
    conversion: at::DeprecatedTypeProperties
    keep: true
    examples:
      - at::zeros({2}, xl.type())

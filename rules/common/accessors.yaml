# Element access by strides, on the host and in kernels.
version: 1
rules:
  - id: tensor.accessor
    method:
      - at::Tensor::accessor
      - at::Tensor::packed_accessor32
      - at::Tensor::packed_accessor64
      - at::Tensor::generic_packed_accessor
    to: opferry::$name<$targs>($self)
    include: opferry/tensor.h
    examples:
      - "{ auto a = strided.accessor<float, 2>(); a[1][2] = a[2][3]; return strided; }"
      - "{ auto a = xh.accessor<const at::Half, 2>(); return a[2][1]; }"
      - |
        {
          auto a = permuted.packed_accessor32<float, 3>();
          return std::make_tuple(a.size(1), a.stride(1), *a.data());
        }
      - "{ auto a = xt.packed_accessor64<float, 2>(); return a.stride(1); }"
      - "{ auto a = idx.generic_packed_accessor<int64_t, 1>(); return a[2]; }"
      - "{ auto a = hollow.accessor<float, 2>(); return a.size(0); }"
      - "{ auto a = x.accessor<float, 3>(); return a.size(0); }"
      - "{ auto a = x.accessor<double, 2>(); return a.size(0); }"
      - |
        {
          auto big = one.expand({int64_t{1} << 31});
          return big.packed_accessor32<float, 1>().size(0);
        }

  - id: tensor.packed_accessor
    method: at::Tensor::packed_accessor
    to: opferry::generic_packed_accessor<$targs>($self)
    include: opferry/tensor.h
    examples:
      - |
        {
          auto a = xt.packed_accessor<float, 2, at::DefaultPtrTraits, size_t>();
          return a.stride(1);
        }

  - id: accessor.type
    type:
      - at::TensorAccessor
      - at::GenericPackedTensorAccessor
      - at::PackedTensorAccessor32
      - at::PackedTensorAccessor64
      - at::DefaultPtrTraits
    to: opferry::$name
    include: opferry/tensor.h
    examples:
      - |
        {
          at::TensorAccessor<float, 3> a = permuted.accessor<float, 3>();
          torch::TensorAccessor<float, 2> b = a[1];
          return b[2][3];
        }
      - |
        {
          torch::PackedTensorAccessor32<int, 2, at::DefaultPtrTraits> a =
              xi.packed_accessor32<int, 2>();
          return a.size(1);
        }
      - |
        {
          at::PackedTensorAccessor64<int, 2> a = xi.packed_accessor64<int, 2>();
          at::GenericPackedTensorAccessor<int, 2> b = a;
          return b.size(0);
        }

  - id: accessor.packed_type
    type: at::PackedTensorAccessor
    to: opferry::GenericPackedTensorAccessor
    include: opferry/tensor.h
    examples:
      - |
        {
          at::PackedTensorAccessor<float, 2> a = x.packed_accessor64<float, 2>();
          return a.size(0);
        }

  - id: accessor.restrict
    type: at::RestrictPtrTraits
    to: opferry::RestrictPtrTraits
    include: opferry/tensor.h
    examples:
      - gpu: |
          {
            auto g = x.cuda();
            return g.packed_accessor32<float, 2, torch::RestrictPtrTraits>().stride(0);
          }

  - id: accessor.members
    method:
      - at::TensorAccessor::size
      - at::TensorAccessor::sizes
      - at::TensorAccessor::stride
      - at::TensorAccessor::strides
      - at::TensorAccessor::data
      - at::GenericPackedTensorAccessor::size
      - at::GenericPackedTensorAccessor::stride
      - at::GenericPackedTensorAccessor::data
      - at::GenericPackedTensorAccessor::transpose
    operator: ["at::TensorAccessor::operator[]", "at::GenericPackedTensorAccessor::operator[]"]
    constructor: [at::TensorAccessor, at::GenericPackedTensorAccessor]
    keep: true
    examples:
      - |
        {
          auto a = permuted.accessor<float, 3>();
          return std::make_tuple(a.sizes(), a[1].strides(), a[1].size(0), *a[1][2].data());
        }
      - |
        {
          const auto a = v.accessor<float, 1>();
          return std::is_same_v<decltype(a[0]), const float&>;
        }
      - "{ const auto a = x.accessor<float, 2>(); auto row = a[1]; row[1] = a[2][0]; return x; }"
      - "{ auto a = v.packed_accessor32<float, 1>(); a[3] = 1; return v; }"
      - |
        {
          auto a = x.packed_accessor32<float, 2>().transpose(0, 1);
          return std::make_tuple(a.size(0), a.stride(0));
        }
      - |
        at::TensorAccessor<float, 2>(xt.data_ptr<float>(), xt.sizes().data(),
                                     xt.strides().data())[1][2]

  - id: accessor.pointer_type
    type:
      - at::TensorAccessor::PtrType
      - at::GenericPackedTensorAccessor::PtrType
      - at::DefaultPtrTraits::PtrType
      - at::RestrictPtrTraits::PtrType
    keep: true
    examples:
      - std::is_same_v<at::TensorAccessor<float, 2>::PtrType, float*>

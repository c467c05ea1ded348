# New tensors.
version: 1
rules:
  - id: factory.empty
    function: at::empty
    overloads: ["IntArrayRef, TensorOptions, optional<MemoryFormat>"]
    to: opferry::empty($args)
    include: opferry/tensor.h
    examples:
      - layout_of(at::empty({2, 3}))
      - layout_of(torch::empty(cube.sizes(), xh.options()))
      - layout_of(torch::empty({}, torch::kInt64))
      - layout_of(torch::empty(5, torch::dtype(torch::kBool).device(torch::kCPU)))
      - at::empty({2, 0, 3}).strides().vec()
      - layout_of(at::empty({2, 3, 4, 5}, x.options(), at::MemoryFormat::ChannelsLast))
      - |
        layout_of(
            at::empty({2, 3, 4, 5, 6}, x.options().memory_format(at::MemoryFormat::ChannelsLast3d)))
      - at::empty({2, -1})
      - at::empty({int64_t{1} << 40, int64_t{1} << 40})
      - gpu: at::empty({2}, at::kCUDA).device()
      - gpu: at::empty({2}, at::TensorOptions().pinned_memory(true)).is_pinned()

  - id: factory.empty_strided
    function: at::empty_strided
    overloads: ["IntArrayRef, IntArrayRef, TensorOptions"]
    to: opferry::empty_strided($args)
    include: opferry/tensor.h
    examples:
      - layout_of(torch::empty_strided({2, 3}, {1, 4}, xl.options()))
      - at::empty_strided({2, 3}, {1})

  - id: factory.constant
    function: [at::zeros, at::ones]
    overloads: ["IntArrayRef, TensorOptions"]
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::zeros({2, 3}), torch::zeros({}), torch::zeros({0, 2}, at::kByte))
      - std::make_tuple(torch::ones(3, xb.options()), at::ones({2}, at::kBool))
      - torch::zeros(std::vector<int64_t>{x.size(0), 2}, x.options().dtype(at::kInt))
      - at::ones({-2})
      - gpu: at::ones({2, 3}, at::device(at::kCUDA).dtype(at::kHalf)).cpu()

  - id: factory.full
    function: at::full
    overloads: ["IntArrayRef, Scalar, TensorOptions"]
    to: opferry::full($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::full({2}, 7), torch::full({2}, 0.5), at::full({}, true))
      - std::make_tuple(torch::full({2}, 7, x.options()), at::full({2}, 2.5, at::kInt))
      - torch::full({2}, -1, at::device(at::kCPU))
      - at::full({2}, -std::numeric_limits<float>::infinity(), at::kHalf)
      - at::full({2}, 1e10, at::kInt)

  - id: factory.scalar_tensor
    function: at::scalar_tensor
    overloads: ["Scalar, TensorOptions"]
    to: opferry::scalar_tensor($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::scalar_tensor(3), at::scalar_tensor(2.5, at::kDouble))

  - id: factory.like
    function: [at::empty_like, at::zeros_like, at::ones_like, at::full_like]
    overloads:
      - Tensor, TensorOptions, optional<MemoryFormat>
      - Tensor, Scalar, TensorOptions, optional<MemoryFormat>
    to: opferry::$name($args)
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(layout_of(at::empty_like(permuted)),
                        layout_of(torch::empty_like(strided.t())))
      - std::make_tuple(torch::zeros_like(xt), at::zeros_like(nhwc), at::zeros_like(expanded))
      - std::make_tuple(at::zeros_like(l0), at::zeros_like(hollow), at::ones_like(mask))
      - at::ones_like(permuted, at::kLong)
      - at::zeros_like(permuted, at::MemoryFormat::Contiguous)
      - at::zeros_like(image, xh.options(), at::MemoryFormat::ChannelsLast)
      - std::make_tuple(torch::full_like(xi, 2.5), at::full_like(xt, 3, at::kDouble))
      - at::zeros_like(undefined)

  - id: factory.new
    method:
      - at::Tensor::new_empty
      - at::Tensor::new_zeros
      - at::Tensor::new_ones
      - at::Tensor::new_full
      - at::Tensor::new_empty_strided
    overloads:
      - IntArrayRef, TensorOptions
      - IntArrayRef, Scalar, TensorOptions
      - IntArrayRef, IntArrayRef, TensorOptions
    to: opferry::$name($self, $args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(xl.new_zeros({2}), xh.new_ones({}), xi.new_full({2}, 2.5))
      - xt.new_zeros({3, 4}, at::kByte)
      - |
        std::make_tuple(layout_of(xd.new_empty({2, 3})),
                        layout_of(x.new_empty_strided({2, 3}, {1, 2})))

  - id: factory.eye
    function: at::eye
    overloads: ["int64_t, TensorOptions", "int64_t, int64_t, TensorOptions"]
    to: opferry::eye($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::eye(3), torch::eye(2, 4, at::kLong), at::eye(3, 1), at::eye(0))
      - at::eye(-1)

  - id: factory.arange
    function: at::arange
    overloads:
      - Scalar, TensorOptions
      - Scalar, Scalar, TensorOptions
      - Scalar, Scalar, Scalar, TensorOptions
    to: opferry::arange($args)
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(torch::arange(5), at::arange(2.5), at::arange(0),
                        at::arange(3, x.options()))
      - |
        std::make_tuple(torch::arange(-2, 3, at::kChar), at::arange(5, 0, -2),
                        at::arange(0, 1, 0.3))
      - at::arange(0, 2, 0.25, at::kBFloat16)
      - at::arange(int64_t{1} << 52, (int64_t{1} << 52) + 3)
      - at::arange(int64_t{1} << 60, (int64_t{1} << 60) + 3)
      - at::arange(0, 3, 0)
      - at::arange(3, 0)
      - at::arange(3, at::kBool)
      - gpu: at::arange(5, at::kCUDA).cpu()

  - id: factory.tensor
    function: at::tensor
    overloads: ["TensorDataContainer, TensorOptions"]
    to: opferry::tensor($args)
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(torch::tensor({1, 2, 3}), torch::tensor({0.5, 1.5}),
                        torch::tensor({true, false}))
      - std::make_tuple(torch::tensor(3), torch::tensor({3}), torch::tensor(0.1, torch::kDouble))
      - torch::tensor({{1, 2, 3}, {4, 5, 6}}, torch::kInt16)
      - std::make_tuple(torch::tensor(std::vector<int>{1, 2}), torch::tensor(cube.sizes()))
      - torch::tensor(std::vector<double>{})
      - torch::tensor({{1, 2}, {3}})

  - id: factory.tensor_data
    constructor: torch::detail::TensorDataContainer
    keep: true
    examples:
      - torch::tensor({1.5F, 2.5F})

  # at::tensor, unlike torch::tensor, keeps the values' type and makes one dimension of one value.
  - id: factory.tensor_1d
    function: at::tensor
    to: opferry::tensor_1d($args)
    include: opferry/tensor.h
    examples:
      - std::make_tuple(at::tensor({1, 2}), at::tensor({0.5}), at::tensor(3))
      - at::tensor({1, 2}, x.options())
      - at::tensor(cube.sizes(), at::kInt)

  - id: factory.from_blob
    function: at::from_blob
    overloads:
      - void *, IntArrayRef, TensorOptions
      - void *, IntArrayRef, IntArrayRef, TensorOptions
      - void *, IntArrayRef, function<void (void *)>, TensorOptions
      - void *, IntArrayRef, IntArrayRef, function<void (void *)>, TensorOptions
      - void *, IntArrayRef, Deleter, TensorOptions
      - void *, IntArrayRef, IntArrayRef, Deleter, TensorOptions
    to: opferry::from_blob($args)
    include: opferry/tensor.h
    examples:
      - |
        {
          float data[] = {1, 2, 3, 4};
          torch::from_blob(data, {2, 2})[1].fill_(9);
          return data[2];
        }
      - |
        {
          int data[] = {1, 2, 3, 4, 5, 6};
          return at::from_blob(data, {2, 2}, {1, 3}, at::kInt).clone();
        }
      - |
        {
          int calls = 0;
          double data[2];
          auto row = torch::from_blob(data, {2}, [&](void*) { ++calls; }, at::kDouble)[0];
          const int before = calls;
          row.reset();
          return std::make_tuple(before, calls);
        }
      - torch::from_blob(nullptr, {0, 3})
      - gpu: |
          {
            auto g = x.cuda();
            return torch::from_blob(g.data_ptr(), {4, 3}, g.options()).cpu();
          }

  - id: factory.from_blob_with_deleter
    function: at::from_blob
    overloads: ["void *, IntArrayRef, function<void (void *)>, TensorOptions, optional<Device>"]
    params: [data, sizes, deleter, options, device]
    when: {device: omitted}
    ignore: [device]
    to: opferry::from_blob($data, $sizes, $deleter, $options)
    defaults: {options: "{}"}
    include: opferry/tensor.h
    examples:
      - |
        at::from_blob(new float[2]{1, 2}, {2},
                      [](void* data) { delete[] static_cast<float*>(data); })

  - id: factory.from_strided_blob_with_deleter
    function: at::from_blob
    overloads:
      - void *, IntArrayRef, IntArrayRef, function<void (void *)>, TensorOptions, optional<Device>
    params: [data, sizes, strides, deleter, options, device]
    when: {device: omitted}
    ignore: [device]
    defaults: {options: "{}"}
    to: opferry::from_blob($data, $sizes, $strides, $deleter, $options)
    include: opferry/tensor.h
    examples:
      - |
        at::from_blob(
            new int[3]{1, 2, 3}, {2}, {2}, [](void* data) { delete[] static_cast<int*>(data); },
            at::kInt)

# TensorOptions, and the layouts and memory formats that it holds.
version: 1
rules:
  - id: options.type
    type: [at::TensorOptions, at::MemoryFormat, at::Layout]
    to: opferry::$name
    include: opferry/tensor.h
    examples:
      - "{ const torch::TensorOptions options = xl.options(); return at::ones({1}, options); }"
      - |
        {
          const at::MemoryFormat format = nhwc.suggest_memory_format();
          return image.contiguous(format);
        }
      - "{ const c10::Layout layout = x.layout(); return layout == at::kStrided; }"

  - id: options.construct
    constructor: at::TensorOptions
    keep: true
    examples:
      - |
        std::make_tuple(at::ones({1}, at::TensorOptions()), at::ones({1}, at::kInt),
                        at::ones({1}, xd.dtype()))
      - |
        std::make_tuple(at::TensorOptions(at::kCUDA, 1).device(),
                        at::TensorOptions("cuda").device())
      - at::ones({1}, x.device())

  - id: options.members
    method:
      - at::TensorOptions::dtype
      - at::TensorOptions::device
      - at::TensorOptions::device_index
      - at::TensorOptions::layout
      - at::TensorOptions::pinned_memory
      - at::TensorOptions::memory_format
      - at::TensorOptions::merge_in
      - at::TensorOptions::has_dtype
      - at::TensorOptions::has_device
      - at::TensorOptions::has_pinned_memory
      - at::TensorOptions::has_memory_format
      - at::TensorOptions::dtype_opt
      - at::TensorOptions::device_opt
      - at::TensorOptions::pinned_memory_opt
      - at::TensorOptions::memory_format_opt
    keep: true
    examples:
      - at::ones({1}, at::TensorOptions().dtype(at::kHalf).device(x.device()).layout(at::kStrided))
      - at::ones({1}, x.options().dtype(xl.dtype()).pinned_memory(false))
      - at::ones({1}, at::TensorOptions().dtype<int16_t>())
      - |
        std::make_tuple(x.options().device(at::kCUDA, 2).device(),
                        x.options().device("cuda:1").device_index())
      - std::make_tuple(at::TensorOptions().dtype() == at::kFloat, at::TensorOptions().has_device())
      - xl.options().dtype(std::optional<at::ScalarType>()).has_dtype()
      - |
        {
          const auto options = x.options();
          (void)options.dtype(at::kInt);
          return at::ones({1}, options);
        }
      - at::ones({1}, xd.options().merge_in(at::device(at::kCPU)))

  - id: options.no_gradient
    method: at::TensorOptions::requires_grad
    params: [required]
    when: {required: "= 0"}
    keep: true
    examples:
      - torch::ones({1}, x.options().requires_grad(false))

  - id: options.no_gradient_shorthand
    function: at::requires_grad
    params: [required]
    when: {required: "= 0"}
    ignore: [required]
    to: opferry::TensorOptions()
    include: opferry/tensor.h
    examples:
      - torch::ones({1}, torch::requires_grad(false).dtype(at::kInt))

  - id: options.gradient
    method: at::TensorOptions::requires_grad
    function: at::requires_grad
    unsupported: a tensor made in C++ cannot require a gradient
    hint: Drop the option, and set stop_gradient on the result in Python.
    examples:
      - torch::ones({1}, x.options().requires_grad(true))

  - id: options.shorthand
    function: [at::dtype, at::device, at::device_index, at::layout, at::memory_format]
    to: opferry::$name<$targs>($args)
    include: opferry/tensor.h
    examples:
      - |
        std::make_tuple(at::ones({1}, torch::dtype(torch::kInt8)),
                        at::ones({1}, at::dtype<double>()))
      - |
        std::make_tuple(at::device(at::kCUDA).device(), at::device({at::kCUDA, 1}).device(),
                        at::device_index(2).device())
      - at::ones({1}, at::layout(at::kStrided))
      - at::zeros_like(xt, at::memory_format(at::MemoryFormat::Contiguous))

  - id: options.memory_format
    constant:
      - at::MemoryFormat::Contiguous
      - at::MemoryFormat::Preserve
      - at::MemoryFormat::ChannelsLast
      - at::MemoryFormat::ChannelsLast3d
    to: opferry::MemoryFormat::$name
    include: opferry/tensor.h
    examples:
      - xt.clone(at::MemoryFormat::Preserve)
      - image.unsqueeze(2).contiguous(torch::MemoryFormat::ChannelsLast3d)

  - id: options.legacy_contiguous
    macro: LEGACY_CONTIGUOUS_MEMORY_FORMAT
    to: opferry::MemoryFormat::Contiguous
    include: opferry/tensor.h
    examples:
      - at::zeros_like(xt, LEGACY_CONTIGUOUS_MEMORY_FORMAT)

  - id: options.strided
    constant: [at::kStrided, at::Layout::Strided]
    to: opferry::kStrided
    include: opferry/tensor.h
    examples:
      - x.layout() == c10::Layout::Strided

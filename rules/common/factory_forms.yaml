# Factories in their rarer forms: into a given tensor, and with the options one by one.
version: 1
rules:
  - id: factory.out
    function: [at::zeros_out, at::ones_out, at::full_out, at::eye_out, at::arange_out]
    to: opferry::$name($args)
    caveat: If the tensor outgrows its storage, views that were taken before keep the old memory.
    include: opferry/out_factories.h
    examples:
      - |
        std::make_tuple(at::zeros_out(strided, {3, 4}), at::ones_out(xl, {2}),
                        at::full_out(xh, {2, 2}, 0.1), at::eye_out(xi, 2, 3), at::eye_out(xd, 2))
      - |
        {
          auto grown = at::empty({0}, at::kInt);
          return std::make_tuple(at::arange_out(grown, 50), at::arange_out(x, 0, 6, 0.5));
        }

  - id: factory.empty_unpacked
    function: at::empty
    overloads:
      - >-
        IntArrayRef, optional<ScalarType>, optional<Layout>, optional<Device>, optional<bool>,
        optional<MemoryFormat>
    params: [sizes, dtype, layout, device, pinned, format]
    to: opferry::empty($sizes, opferry::gather_options($dtype, $layout, $device, $pinned), $format)
    include: opferry/tensor.h
    examples:
      - layout_of(at::empty({2, 3}, at::kHalf, {}, x.device(), false, c10::nullopt))

  - id: factory.constant_unpacked
    function: [at::zeros, at::ones]
    overloads:
      - IntArrayRef, optional<ScalarType>, optional<Layout>, optional<Device>, optional<bool>
    params: [sizes, dtype, layout, device, pinned]
    to: opferry::$name($sizes, opferry::gather_options($dtype, $layout, $device, $pinned))
    include: opferry/tensor.h
    examples:
      - at::zeros({2}, at::kInt, at::kStrided, at::kCPU, false)
      - at::ones({2}, c10::nullopt, {}, {}, {})

  - id: factory.full_unpacked
    function: at::full
    overloads:
      - >-
        IntArrayRef, Scalar, optional<ScalarType>, optional<Layout>, optional<Device>,
        optional<bool>
    params: [sizes, value, dtype, layout, device, pinned]
    to: opferry::full($sizes, $value, opferry::gather_options($dtype, $layout, $device, $pinned))
    include: opferry/tensor.h
    examples:
      - at::full({2}, 7, {}, {}, x.device(), {})

# Random tensors.
version: 1
rules:
  - id: factory.random
    function:
      - at::rand
      - at::randn
      - at::randint
      - at::randperm
      - at::rand_like
      - at::randn_like
      - at::randint_like
    overloads:
      - IntArrayRef, TensorOptions
      - int64_t, TensorOptions
      - int64_t, IntArrayRef, TensorOptions
      - int64_t, int64_t, IntArrayRef, TensorOptions
      - Tensor, TensorOptions, optional<MemoryFormat>
      - Tensor, int64_t, TensorOptions, optional<MemoryFormat>
      - Tensor, int64_t, int64_t, TensorOptions, optional<MemoryFormat>
    to: opferry::$name($args)
    caveat: >-
      The numbers come from Paddle's generator, so a seed does not reproduce PyTorch's. Integer
      bounds must fit in 32 bits.
    include: opferry/random.h
    examples:
      - |
        std::make_tuple(layout_of(torch::rand({2, 3})), layout_of(at::randn({}, at::kDouble)),
                        at::rand({0}))
      - std::make_tuple(layout_of(at::rand_like(permuted)), layout_of(at::randn_like(xh)))
      - |
        {
          auto r = at::rand({4096}, at::kBFloat16);
          auto* p = r.data_ptr<at::BFloat16>();
          const auto [low, high] = std::minmax_element(p, p + 4096);
          return std::make_tuple(*low >= 0, *low < 0.1, *high > 0.9, *high < 1);
        }
      - |
        std::make_tuple(at::randint(3, 4, {2}), torch::randint(1, {2}, at::kInt),
                        at::randint_like(xt, 5, 6))
      - layout_of(at::randint(9, {2}, at::device(at::kCPU)))
      - |
        {
          auto r = at::randperm(5);
          auto* p = r.data_ptr<int64_t>();
          std::sort(p, p + 5);
          return r;
        }
      - at::rand({2}, at::kLong)
      - at::randint(3, 3, {2})

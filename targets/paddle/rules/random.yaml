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
    caveat: &numbers >-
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

  - id: random.fill
    method: [at::Tensor::uniform_, at::Tensor::normal_]
    params: [first, second, generator]
    when: {generator: omitted}
    to: opferry::$name($self, $args)
    caveat: *numbers
    include: opferry/random.h
    examples:
      - |
        {
          const auto r = at::empty({4096}, at::kBFloat16).uniform_(-3, 5).to(at::kFloat);
          const auto low = r.min().item<float>(), high = r.max().item<float>();
          return std::make_tuple(low >= -3, low < -2.5, high > 4.5, high <= 5);
        }
      - |
        {
          const auto r = at::empty({4096}, at::kDouble).normal_(10, 2);
          return std::make_tuple(std::round(r.mean().item<double>()),
                                 std::round(r.std().item<double>()));
        }
      - std::make_tuple(strided.uniform_(2, 2), xd.normal_(0.1, 0))
      - x.uniform_(1, 0)
      - x.normal_(0, -1)

  - id: random.integers_between
    method: at::Tensor::random_
    params: [from, to, generator]
    when: {to: integer, generator: omitted}
    to: opferry::random_($self, $args)
    caveat: *numbers
    include: opferry/random.h
    examples:
      - strided.random_(3, 4)
      - xl.random_(3, 3)

  - id: random.fill_by_one
    method: [at::Tensor::random_, at::Tensor::bernoulli_]
    params: [value, generator]
    when: {value: [integer, floating, omitted], generator: omitted}
    to: opferry::$name($self, $args)
    caveat: *numbers
    include: opferry/random.h
    examples:
      - std::make_tuple(xi.random_(1), mask.bernoulli_(1.0), strided.bernoulli_(0.0))
      - std::round(at::empty({8192}).bernoulli_(0.3).mean().item<float>() * 10)
      - x.bernoulli_(1.5)

  - id: random.bernoulli
    function: at::bernoulli
    method: at::Tensor::bernoulli
    params: [generator]
    when: {generator: omitted}
    ignore: [generator]
    to: opferry::bernoulli($self)
    caveat: >-
      The numbers come from Paddle's generator, and a probability outside 0 to 1 is not refused.
    include: opferry/random.h
    examples:
      - std::make_tuple(mask.t().to(at::kHalf).bernoulli(), at::bernoulli(hollow))
      - std::round(at::full({8192}, 0.3).bernoulli().mean().item<float>() * 10)

  - id: random.multinomial
    function: at::multinomial
    method: at::Tensor::multinomial
    params: [count, replacement, generator]
    when: {generator: omitted}
    to: opferry::multinomial($self, $args)
    caveat: >-
      The numbers come from Paddle's generator. Without replacement, a row needs as many weights
      above 0 as there are draws.
    include: opferry/random.h
    examples:
      - at::multinomial(at::eye(3, at::kDouble).flip({0}), 2, true)
      - std::get<0>(pos[0].multinomial(4).sort())
      - pos.multinomial(5)

  - id: random.seed
    function: at::manual_seed
    to: opferry::seed_everything($args)
    caveat: *numbers
    include: opferry/random.h
    examples:
      - |
        {
          const auto draw = [](int seed) { return torch::manual_seed(seed), at::rand({8}); };
          return std::make_tuple(draw(1).equal(draw(1)), draw(1).equal(draw(2)));
        }

# Tensors in Python: their types, making and moving them, and the commonest functions.
# python_functions.yaml has the rest.
version: 1
rules:
  - id: py.types
    python:
      [torch.Tensor, torch.dtype, torch.is_tensor, torch.float8_e4m3fn, torch.float8_e5m2, torch.bool,
       torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64, torch.short, torch.int,
       torch.long, torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.half,
       torch.float, torch.double, torch.complex64, torch.complex128, torch.cfloat, torch.cdouble,
       torch.inf, torch.nan, torch.pi, torch.e]
    to: paddle.$name
    examples:
      - "type(x) is torch.Tensor, torch.is_tensor(1), torch.is_floating_point(xh)"
      - "x.shape == torch.Size([3, 4]), isinstance(x.dtype, torch.dtype)"
      - "torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64"
      - "torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.complex64"
      - "torch.short, torch.int, torch.long, torch.half, torch.float, torch.double"
      - "torch.complex128, torch.cfloat, torch.cdouble, torch.inf, torch.nan, torch.pi, torch.e"
      - "x.to(torch.float8_e4m3fn).float(), y.to(torch.float8_e5m2).float()"

  - id: py.memory_formats
    python:
      [torch.contiguous_format, torch.preserve_format, torch.channels_last, torch.channels_last_3d,
       torch.strided]
    to: opferry_runtime.layouts.$name
    examples:
      - "torch.contiguous_format == torch.preserve_format, torch.zeros(1, layout=torch.strided)"
      - |
        image = a.reshape(1, 3, 2, 2).contiguous(memory_format=torch.channels_last)
        volume = torch.empty(2, 3, 2, 2, 2, memory_format=torch.contiguous_format).to(memory_format=torch.channels_last_3d)
        is_last = image.is_contiguous(memory_format=torch.channels_last)
        image, image.stride(), is_last, image.is_contiguous(), volume.stride(), torch.ones_like(image).stride()

  # Under paddle.jit, a tensor is no paddle.Tensor.
  - id: py.type_test
    python: torch.Tensor.__instancecheck__
    to: opferry_runtime.kinds.AnyTensor
    examples:
      - "isinstance(x, torch.Tensor), isinstance(1, torch.Tensor), isinstance(x, (int, torch.Tensor))"

  - id: py.sizes
    python: torch.Size
    python_method: torch.Tensor.size
    python_attribute: torch.Tensor.shape
    to: opferry_runtime.attributes.$name
    examples:
      - "{x.shape: 1}[(3, 4)], isinstance(x.size(), tuple), isinstance(x.shape, torch.Size), x.shape[1:] + (5,)"
      - "torch.Size([2, 3]).numel(), x[x[:1, :2].shape], (x.shape[:1] * 2, (7,) + x.size()), str(x.shape)"
      - "x.size(0), x.size(-1), x.size(dim=1)"

  - id: py.numbers
    python_method: [torch.Tensor.__float__, torch.Tensor.__int__]
    to: opferry_runtime.attributes.number
    examples:
      - "float(v[:1]), int(idx[:1]), float(xb[:1, :1]), int(x.sum()), [float(each) for each in ('1', 2)]"

  - id: py.constructors
    python_method: torch.Tensor.__new__
    to: opferry_runtime.tensors.construct
    examples:
      - "torch.Tensor(xd.numpy()), torch.Tensor([[1, 2]]), torch.Tensor(2, 3).shape, torch.Tensor()"

  - id: py.tensor_types
    python:
      [torch.BoolTensor, torch.ByteTensor, torch.CharTensor, torch.ShortTensor, torch.IntTensor,
       torch.LongTensor, torch.HalfTensor, torch.BFloat16Tensor, torch.FloatTensor,
       torch.DoubleTensor]
    to: opferry_runtime.tensors.$name
    examples:
      - "torch.FloatTensor([1, 2]), torch.LongTensor(xl.numpy()), torch.IntTensor(2, 3).shape, torch.BoolTensor([1])"
      - "torch.ByteTensor([7]), torch.CharTensor([7]), torch.ShortTensor(x.shape).shape, torch.DoubleTensor([0.1])"
      - "torch.HalfTensor([1]), torch.BFloat16Tensor([1]), x.type(torch.LongTensor), isinstance(x, torch.FloatTensor)"
      - |
        (torch.LongTensor([1, 2], device="cpu"), torch.FloatTensor([1, 2], device="cpu"),
         torch.IntTensor([1, 2], device="cpu"))

  - id: py.tensor_types.cuda
    python:
      [torch.cuda.BoolTensor, torch.cuda.ByteTensor, torch.cuda.IntTensor, torch.cuda.LongTensor,
       torch.cuda.HalfTensor, torch.cuda.BFloat16Tensor, torch.cuda.FloatTensor,
       torch.cuda.DoubleTensor]
    to: opferry_runtime.tensors.cuda_types.$name
    examples:
      - "isinstance(x, torch.cuda.FloatTensor)"
      - compile: torch.cuda.LongTensor([1])

  - id: py.dtypes
    python:
      [torch.is_floating_point, torch.is_complex, torch.result_type, torch.promote_types,
       torch.can_cast, torch.get_default_dtype, torch.set_default_dtype,
       torch.set_default_tensor_type, torch.finfo, torch.iinfo]
    python_method:
      [torch.Tensor.bool, torch.Tensor.byte, torch.Tensor.char, torch.Tensor.short,
       torch.Tensor.int, torch.Tensor.long, torch.Tensor.cfloat, torch.Tensor.cdouble,
       torch.Tensor.is_floating_point, torch.Tensor.is_complex]
    to: opferry_runtime.kinds.$name
    examples:
      - "(a * 9).long().float() + a, a.int(), x.short(), x.char(), x.byte(), x.bool(), x.cfloat(), x.cdouble()"
      - "torch.is_floating_point(xh), xl.is_floating_point(), torch.is_complex(x), x.is_complex()"
      - "torch.result_type(xl, 1.5), torch.promote_types(xu.dtype, xc.dtype), torch.can_cast(x.dtype, xl.dtype)"
      - "[(f.eps, f.max, f.min, f.tiny, f.bits) for f in (torch.finfo(), torch.finfo(xb.dtype), torch.finfo(float))]"
      - "torch.iinfo(xc.dtype).min, torch.iinfo(torch.int64).max"
      - |
        torch.set_default_dtype(torch.float64)
        made = xl / 3, xl * 0.5, torch.tensor(0.1), torch.ones(1), torch.get_default_dtype()
        torch.set_default_tensor_type(torch.FloatTensor)
        made, torch.ones(1)

  - id: py.annotations
    python:
      [torch.SymInt, torch.types.Number, torch.types._Number, torch.types.Device, torch.types._size,
       torch.types._dtype]
    to: opferry_runtime.kinds.$name
    examples:
      - |
        from torch import types
        names = types.Number, types._Number, types.Device, types._size, types._dtype
        len(names), isinstance(1, torch.SymInt)

  - id: py.same_methods
    python_method:
      [torch.Tensor.reshape, torch.Tensor.permute, torch.Tensor.transpose,
       torch.Tensor.t, torch.Tensor.unsqueeze, torch.Tensor.float, torch.Tensor.double,
       torch.Tensor.half, torch.Tensor.bfloat16, torch.Tensor.dim, torch.Tensor.ndimension,
       torch.Tensor.element_size, torch.Tensor.item, torch.Tensor.detach, torch.Tensor.detach_,
       torch.Tensor.data_ptr, torch.Tensor.get_device, torch.Tensor.register_hook]
    keep: true
    examples:
      - "a.reshape(2, 6), a.reshape((-1,)), a.permute(1, 0), a.transpose(0, 1), a.t(), a.unsqueeze(-1)"
      - "a.double(), xl.float(), a.half(), a.bfloat16(), x.dim(), x.ndimension(), x.element_size(), f0.item()"
      - "a.detach(), (a * 1).detach_(), x.data_ptr() == x[0].data_ptr(), x.get_device()"
      - |
        computed = a * 2
        computed.register_hook(lambda gradient: gradient * 3)
        computed

  - id: py.factories.like
    python: [torch.zeros_like, torch.ones_like, torch.empty_like, torch.full_like]
    python_method:
      [torch.Tensor.new_zeros, torch.Tensor.new_ones, torch.Tensor.new_empty, torch.Tensor.new_full,
       torch.Tensor.new_empty_strided]
    to: opferry_runtime.creation.$name
    examples:
      - "torch.zeros_like(a), torch.ones_like(xl, dtype=torch.float32), torch.empty_like(xd).dtype"
      - "torch.empty_like(xt).stride(), torch.zeros_like(xt, memory_format=torch.contiguous_format).stride()"
      - "torch.full_like(xl, 2.5, device='cpu', layout=torch.strided, pin_memory=False, memory_format=torch.preserve_format)"
      - "[make(x, device='cpu', requires_grad=True).shape for make in (torch.ones_like,)]"
      - "torch.zeros_like(x, layout=torch.strided, pin_memory=False, memory_format=torch.preserve_format).shape"
      - "torch.ones_like(x, layout=torch.strided, pin_memory=False, memory_format=torch.preserve_format).shape"
      - "torch.empty_like(x, layout=torch.strided, pin_memory=False, memory_format=torch.preserve_format).shape"
      - "x.new_zeros(size=(2, 1), layout=torch.strided, pin_memory=False).shape, xl.new_zeros(2, 0)"
      - "x.new_ones(size=(2, 1), layout=torch.strided, pin_memory=False).shape, xl.new_ones(2, 0)"
      - "x.new_empty(size=(2, 1), layout=torch.strided, pin_memory=False).shape, xl.new_empty(2, 0)"
      - "x.new_full((2,), 3, layout=torch.strided, pin_memory=False)"
      - |
        made = [torch.zeros_like(x, requires_grad=True), torch.ones_like(x, requires_grad=True),
                torch.full_like(x, 2, requires_grad=True),
                x.new_tensor([1, 2], device="cpu", requires_grad=True)]
        drawn = [torch.empty_like(x, requires_grad=True),
                 torch.rand_like(xt, layout=torch.strided, requires_grad=True, memory_format=torch.contiguous_format),
                 torch.randn_like(xt, layout=torch.strided, requires_grad=True, memory_format=torch.contiguous_format),
                 torch.rand(size=(2, 3), layout=torch.strided),
                 torch.randint(5, (2,), dtype=torch.float32, layout=torch.strided, requires_grad=True),
                 torch.normal(0.0, 1.0, (2,), requires_grad=True),
                 torch.randperm(3, layout=torch.strided, pin_memory=False),
                 torch.empty(2, 3, memory_format=torch.contiguous_format)]
        made, [(each.shape, each.dtype, each.requires_grad, each.is_leaf, each.is_contiguous()) for each in made + drawn]

  - id: py.factories
    python:
      [torch.tensor, torch.as_tensor, torch.zeros, torch.ones, torch.empty, torch.eye, torch.full,
       torch.arange, torch.linspace, torch.logspace, torch.empty_strided, torch.empty_permuted,
       torch.scalar_tensor, torch.frombuffer]
    to: opferry_runtime.creation.$name
    examples:
      - "torch.tensor(1.5), torch.tensor([[1, 2]]), torch.tensor([0.1], dtype=torch.float64)"
      - "torch.tensor([1.0], device='cpu', requires_grad=True), torch.tensor([True])"
      - "torch.arange(3), torch.arange(2, -1, -1, dtype=xd.dtype), torch.arange(0, 1, 0.25)"
      - "torch.arange(5, dtype=torch.int16), torch.arange(1, 2, 0.25, dtype=torch.bfloat16)"
      - "torch.eye(2, dtype=torch.bool), torch.linspace(0, 9, 3, dtype=torch.uint8)"
      - "torch.randperm(1, dtype=torch.int8), torch.linspace(0, 1, 3, dtype=xh.dtype)"
      - "torch.zeros(2, 3), torch.ones([0, 2], dtype=xi.dtype), torch.ones(x.size(), dtype=xh.dtype)"
      - "torch.empty(2, 3).shape, torch.eye(2, 3), torch.linspace(0, 1, 3), torch.randperm(1)"
      - "torch.linspace(1j, 2, 3), torch.linspace(d0 * 1j, d0, steps=4, dtype=torch.complex128)"
      - "torch.as_tensor([1, 2]), torch.as_tensor(a), torch.as_tensor(xl, dtype=x.dtype)"
      - "torch.full([2], 7), torch.full((2,), True), torch.full(x.shape, 0.5), torch.full([], l0)"
      - "torch.full([2], float('-inf'), dtype=xd.dtype, device=x.device, requires_grad=True)"
      - "torch.tensor(range(3)), torch.tensor([xd.numpy()[0], xd.numpy()[1]]), torch.tensor([f0, 2]), torch.tensor([[]])"
      - "torch.tensor([1, 2.5]), torch.tensor(xu.numpy()[0, 0]), torch.tensor(a), torch.tensor([1j]), torch.tensor([2**60 + 1], pin_memory=False)"
      - "torch.as_tensor(x.numpy(), device='cpu').add_(1), torch.as_tensor(a) * a, torch.full((1,), 2**60 + 1)"
      - "torch.frombuffer(bytearray(range(12)), dtype=torch.int16, count=2, offset=4, requires_grad=False)"
      - "torch.tensor([[1], [2, 3]])"
      - "torch.zeros(size=(2, 1), layout=torch.strided, pin_memory=False, device='cpu', requires_grad=True).shape"
      - "torch.ones(size=(2, 1), layout=torch.strided, pin_memory=False, device='cpu', requires_grad=True).shape"
      - "torch.empty(size=(2, 1), layout=torch.strided, pin_memory=False, device='cpu', requires_grad=True).shape"
      - "torch.full((1,), 2, layout=torch.strided, pin_memory=False), torch.arange(end=2, layout=torch.strided, pin_memory=False)"
      - "torch.arange(0.0, 2, requires_grad=True), torch.eye(1, layout=torch.strided), torch.linspace(0, 1, 2, layout=torch.strided, requires_grad=True)"

  - id: py.seed
    python: [torch.manual_seed, torch.random.manual_seed]
    to: opferry_runtime.random_numbers.$name
    caveat: a seed gives other numbers than in PyTorch
    examples:
      - |
        torch.manual_seed(3)
        first = torch.rand(4)
        torch.random.manual_seed(3)
        torch.equal(first, torch.rand(4))

  - id: py.random
    python:
      [torch.rand, torch.randn, torch.randint, torch.randperm, torch.rand_like, torch.randn_like,
       torch.randint_like, torch.normal, torch.bernoulli, torch.multinomial, torch.poisson]
    python_method:
      [torch.Tensor.bernoulli, torch.Tensor.multinomial, torch.Tensor.uniform_,
       torch.Tensor.normal_, torch.Tensor.bernoulli_, torch.Tensor.random_,
       torch.Tensor.exponential_, torch.Tensor.cauchy_, torch.Tensor.log_normal_,
       torch.Tensor.geometric_]
    to: opferry_runtime.random_numbers.$name
    examples:
      - "torch.rand(2, dtype=torch.float64).dtype, torch.randn((2, 3), requires_grad=True).shape"
      - "torch.randint(1, (2,)), torch.randint(3, 4, size=[2], dtype=x.dtype, device='cpu'), torch.randperm(1, dtype=torch.int8)"
      - |
        def drawn(draw):
            torch.manual_seed(1)
            first = draw(torch.Generator().manual_seed(5))
            return torch.equal(first, draw(torch.Generator().manual_seed(5))), torch.equal(first, draw(None))
        wide = torch.full((99,), 0.5)
        draws = [
            lambda g: torch.rand(99, generator=g, device='cpu', requires_grad=True, pin_memory=False),
            lambda g: torch.randn(size=(99,), generator=g, pin_memory=False, layout=torch.strided),
            lambda g: torch.randint(low=0, high=2**40, size=(99,), generator=g, pin_memory=False),
            lambda g: torch.randperm(99, generator=g, device='cpu', requires_grad=False),
            lambda g: torch.normal(mean=wide, std=2.0, generator=g),
            lambda g: torch.bernoulli(wide, generator=g) + wide.bernoulli(generator=g),
            lambda g: torch.multinomial(wide, 9, generator=g) + wide.multinomial(9, True, generator=g),
            lambda g: torch.poisson(wide, g) + torch.rand_like(wide, generator=g) + torch.randn_like(wide, generator=g),
            lambda g: wide.clone().uniform_(2, 3, generator=g).normal_(1, 2, generator=g),
            lambda g: wide.clone().bernoulli_(0.5, generator=g) + wide.clone().random_(3, 9, generator=g),
            lambda g: wide.clone().exponential_(2, generator=g) + wide.clone().geometric_(0.5, generator=g),
            lambda g: wide.clone().cauchy_(0, 1, generator=g) + wide.clone().log_normal_(0, 1, generator=g),
        ]
        list(map(drawn, draws))
      - |
        def moments(t):
            return round(t.double().mean().item() * 2), round(t.double().std().item() * 4)
        big = torch.empty(200_000)
        made = [
            torch.rand_like(big, dtype=torch.bfloat16), torch.randn_like(big), torch.randint_like(big, 3, 6),
            torch.normal(2, 3, big.shape), big.clone().uniform_(-1, 3), big.clone().exponential_(2),
            big.clone().bernoulli_(), big.clone().geometric_(0.5), big.clone().log_normal_(0, 0.5),
            torch.multinomial(torch.tensor([1.0, 0, 1]), 200_000, True), big.clone().random_(4),
        ]
        list(map(moments, made)), sorted(torch.multinomial(torch.tensor([1.0, 0, 2, 0]), 2).tolist())

  - id: py.random.state
    python:
      [torch.Generator, torch.default_generator, torch.seed, torch.initial_seed,
       torch.get_rng_state, torch.set_rng_state, torch.random.initial_seed,
       torch.random.get_rng_state, torch.random.set_rng_state, torch.random.fork_rng]
    to: opferry_runtime.random_numbers.$name
    examples:
      - |
        torch.manual_seed(7)
        own = torch.Generator(device='cpu').manual_seed(8)
        states = torch.get_rng_state(), own.get_state(), torch.random.get_rng_state()
        first = torch.rand(3), torch.rand(3, generator=own)
        torch.set_rng_state(states[0]), own.set_state(states[1]), torch.random.set_rng_state(states[2])
        with torch.random.fork_rng(devices=[], enabled=True, device_type='cuda'):
            torch.rand(5)
        again = torch.rand(3, generator=torch.default_generator), torch.rand(3, generator=own)
        seeds = torch.initial_seed(), torch.random.initial_seed(), own.initial_seed(), torch.seed() >= 0
        list(map(torch.equal, first, again)), seeds, states[0].dtype

  - id: py.new_tensor
    python_method: [torch.Tensor.new_tensor, torch.Tensor.new]
    to: opferry_runtime.tensors.$name
    examples:
      - "xd.new_tensor([0.1]), xl.new_tensor([1.5], dtype=torch.float32), x.new_tensor(a)"
      - "xd.new([1, 2]), xl.new(2, 3).zero_(), x.new(v.shape).shape, x.new()"

  - id: py.pieces
    python:
      [torch.numel, torch.split, torch.chunk, torch.select, torch.split_with_sizes]
    python_method:
      [torch.Tensor.numel, torch.Tensor.split, torch.Tensor.chunk, torch.Tensor.select,
       torch.Tensor.reshape_as, torch.Tensor.nelement, torch.Tensor.split_with_sizes]
    to: opferry_runtime.tensors.$name
    examples:
      - "x.numel(), torch.numel(hollow), f0.numel(), x.nelement(), x.split(split_size=2), x.split_with_sizes([1, 2])"
      - "a.split(3, dim=1), torch.split(a, [1, 2]), x.split([0, 4], -1), hollow.split(2)"
      - "a.chunk(2), torch.chunk(x, 3, 1), hollow.chunk(2)"
      - "x.chunk(2, 1)[1].zero_(), a.select(-1, -2), xt.reshape_as(x.view(4, 3))"
      - "x.split([1, 1])"
      - |
        torch.split(a, 3, dim=1), b.split(split_size=2)

  - id: py.layout
    python: torch.clone
    python_method:
      [torch.Tensor.contiguous, torch.Tensor.stride, torch.Tensor.clone, torch.Tensor.is_contiguous,
       torch.Tensor.storage_offset]
    to: opferry_runtime.layouts.$name
    examples:
      - "xt.contiguous().stride(), xt.stride(), x.contiguous() is x, a.T.contiguous()"
      - |
        column = x[:, 1]
        column.contiguous().zero_()
        column.add_(1)
      - |
        swapped = x.view(3, 1, 4).transpose(0, 1)
        swapped.contiguous().add_(1)
        swapped.ravel().mul_(2)
        swapped.view(torch.int32)[0, 0].zero_()
      - "xt.clone().stride(), torch.clone(xt, memory_format=torch.contiguous_format).stride(), x[1].storage_offset()"
      - "xt.clone(memory_format=torch.contiguous_format).stride(), xt.long().stride(), x[:, :1].is_contiguous()"
      - |
        dense = xt.contiguous(memory_format=torch.contiguous_format)
        dense, dense.stride(dim=0), dense.stride(-1), xt.cpu(memory_format=torch.preserve_format)

  - id: py.tensor.state
    python_method: [torch.Tensor.requires_grad_, torch.Tensor.pin_memory, torch.Tensor.is_pinned]
    to: opferry_runtime.tensors.$name
    examples:
      - "x.requires_grad_() * 2, y.requires_grad_(requires_grad=False), x.is_pinned()"
      - "xl.requires_grad_()"
      - compile: x.pin_memory()

  - id: py.attributes
    python: [torch.real, torch.imag]
    python_attribute:
      [torch.Tensor.real, torch.Tensor.imag, torch.Tensor.H, torch.Tensor.mH, torch.Tensor.is_cpu,
       torch.Tensor.is_sparse, torch.Tensor.is_meta, torch.Tensor.is_mps, torch.Tensor.is_xpu,
       torch.Tensor.is_nested, torch.Tensor.is_quantized, torch.Tensor.nbytes, torch.Tensor.grad_fn,
       torch.Tensor.requires_grad, torch.dtype.is_floating_point, torch.dtype.is_complex,
       torch.dtype.is_signed, torch.dtype.itemsize]
    to: opferry_runtime.attributes.$name
    examples:
      - "a.real, torch.tensor([1 + 2j]).real, torch.tensor([1 + 2j]).imag, x.numpy().sum().imag"
      - "x.is_cpu, x.is_sparse, xd.nbytes, xh.dtype.is_floating_point, x.dtype.is_complex"
      - "[kind.is_floating_point for kind in (torch.int32, torch.float64)]"
      - "a.grad_fn is None, (a * 1).grad_fn is None, a.requires_grad, a.argmax().requires_grad, (a > 0).requires_grad"
      - "x.is_meta, x.is_mps, x.is_xpu, x.is_nested, x.is_quantized, torch.bfloat16.itemsize, xu.dtype.is_signed"
      - "torch.real(a), torch.imag(x.cfloat()), a.H, a.mH"

  - id: py.arithmetic
    python:
      [torch.add, torch.sub, torch.subtract, torch.mul, torch.multiply, torch.div, torch.divide,
       torch.true_divide, torch.floor_divide, torch.remainder, torch.pow, torch.addcmul,
       torch.addcdiv]
    python_method:
      [torch.Tensor.add, torch.Tensor.sub, torch.Tensor.subtract, torch.Tensor.mul,
       torch.Tensor.multiply, torch.Tensor.div, torch.Tensor.divide, torch.Tensor.true_divide,
       torch.Tensor.floor_divide, torch.Tensor.remainder, torch.Tensor.pow, torch.Tensor.addcmul,
       torch.Tensor.addcdiv]
    to: opferry_runtime.maths.$name
    examples:
      - "a.add(1), a.add(xl, alpha=2), torch.add(xi, xl), xh.add(xh), torch.add(x, d0), mask.add(1)"
      - "a.sub(0.1), xd.subtract(0.1), torch.sub(1, a), xu.sub(xc)"
      - "a.mul(mask), torch.multiply(xl, 2.5), xi.mul(l0), a.mul(b), xb.mul(2)"
      - "xl.div(2), a.divide(b), torch.true_divide(xl, xi), a.div(xl, rounding_mode='floor')"
      - "xl.div(4, rounding_mode='floor'), xl.div(-4, rounding_mode='trunc'), xl.floor_divide(2)"
      - "x.div(0.3, rounding_mode='trunc'), xl.remainder(4), x.remainder(-0.5)"
      - "a.pow(2), torch.pow(2, a), xl.pow(2), pos.pow(x), xu.pow(0.5)"
      - "a.addcmul(b, x, value=2), torch.addcdiv(a, b, pos), torch.add(x, 1, out=y)"

  - id: py.comparisons
    python:
      [torch.eq, torch.ne, torch.lt, torch.le, torch.gt, torch.ge, torch.equal, torch.isclose,
       torch.allclose]
    python_method:
      [torch.Tensor.eq, torch.Tensor.ne, torch.Tensor.lt, torch.Tensor.le, torch.Tensor.gt,
       torch.Tensor.ge, torch.Tensor.equal, torch.Tensor.isclose, torch.Tensor.allclose]
    to: opferry_runtime.maths.$name
    examples:
      - "xl.eq(xi), x.ne(xl), xl.lt(2.5), torch.le(xh, 0), x.gt(v), torch.ge(a, 0.0), mask.eq(1)"
      - "torch.equal(x, x), x.equal(y), x.equal(v), torch.equal(nans, nans), hollow.equal(hollow)"
      - "torch.allclose(a, a + 1e-9), x.allclose(y), torch.allclose(xh, xh), x.allclose(v, atol=9)"
      - "nans.isclose(nans), torch.isclose(nans, nans, equal_nan=True), xl.isclose(xl)"
      - |
        (torch.allclose(nans, nans, equal_nan=True), torch.allclose(nans, nans, equal_nan=False),
         nans.allclose(nans, equal_nan=True))

  - id: py.selection
    python:
      [torch.clamp, torch.clip, torch.clamp_min, torch.clamp_max, torch.maximum, torch.minimum,
       torch.masked_fill, torch.nan_to_num]
    python_method:
      [torch.Tensor.clamp, torch.Tensor.clip, torch.Tensor.clamp_min, torch.Tensor.clamp_max,
       torch.Tensor.maximum, torch.Tensor.minimum, torch.Tensor.masked_fill,
       torch.Tensor.nan_to_num]
    to: opferry_runtime.maths.$name
    examples:
      - "a.clamp(-0.5, 0.5), xl.clamp(1), xl.clamp(max=2.5), torch.clip(a, b), nans.clamp(0)"
      - "xh.clamp_min(0), a.clamp_max(v), (a * 0).clamp(0, 1)"
      - "a.maximum(b), torch.minimum(a, a.detach()), nans.maximum(x), xl.minimum(x)"
      - "a.masked_fill(mask, float('-inf')), xh.masked_fill(mask[0], 1), mask.masked_fill(mask, 0)"
      - "nans.nan_to_num(), torch.nan_to_num(nans * a, 1.0, neginf=0.0).detach(), xl.nan_to_num()"

  - id: py.where
    python: torch.where
    to: opferry_runtime.maths.$name
    examples:
      - "torch.where(mask, a, 0.1), torch.where(mask, xd, 0.1), torch.where(mask, 1, 0)"
      - "torch.where(mask[0], xl, nans), torch.where(mask)"

  - id: py.where.method
    python_method: torch.Tensor.where
    to: opferry_runtime.maths.where_method
    examples: ["a.where(mask, b), xl.where(mask, 0.5)"]

  - id: py.order
    python:
      [torch.max, torch.min, torch.sort, torch.argsort, torch.cumsum, torch.cumprod]
    python_method:
      [torch.Tensor.max, torch.Tensor.min, torch.Tensor.sort, torch.Tensor.argsort,
       torch.Tensor.cumsum, torch.Tensor.cumprod]
    to: opferry_runtime.reductions.$name
    examples:
      - "a.max(), torch.min(xl), nans.max(), (a * 0).max(), xh.max(), mask.max(), f0.max()"
      - "a.max(1), torch.min(a, dim=0, keepdim=True), ties.max(-1).indices, nans.min(1), f0.max(0)"
      - "torch.max(a, b), a.min(other=b), x.max(axis=0), x.numpy().max(axis=0).tolist()"
      - "a.sort(), torch.sort(ties, 0, True), nans.sort(descending=True), nans.sort(), xh.sort()"
      - "ties.argsort(), torch.argsort(ties, dim=0, descending=True), hollow.sort()"
      - "a.cumsum(1), mask.cumsum(0), xi.cumsum(-1), torch.cumprod(a, 0), xh.cumsum(0, dtype=x.dtype)"
      - "hollow.max()"

  - id: py.indexing
    python:
      [torch.gather, torch.scatter, torch.scatter_add, torch.index_add, torch.index_copy]
    python_method:
      [torch.Tensor.gather, torch.Tensor.scatter, torch.Tensor.scatter_add, torch.Tensor.index_add,
       torch.Tensor.index_copy]
    to: opferry_runtime.indexing.$name
    examples:
      - "a.gather(1, picks), torch.gather(a, 0, picks[:2, :3]), xh.gather(-1, picks), v.gather(0, l0)"
      - "a.scatter_add(0, picks, b), torch.scatter_add(a, 1, picks[:2, :2], y)"
      - "xb.scatter_add(1, picks[:, :1], xb), xc.scatter_add(0, picks, xc), a.gather(0, picks[:0])"
      - "a.scatter(1, picks[:, :1], b[:, :1]), a.scatter(0, picks, 0.5), mask.scatter(1, picks, value=True)"
      - "a.index_add(0, idx, b, alpha=2), torch.index_copy(a, 1, idx[:2], b[:, :2])"
      - "x.gather(0, picks - 1)"
      - "x.scatter_add(0, picks + 1, y)"
      - |
        torch.gather(a, 1, picks, sparse_grad=False), b.gather(0, picks, sparse_grad=False)

  - id: py.binary
    python:
      [torch.fmod, torch.lerp, torch.atan2, torch.copysign]
    python_method:
      [torch.Tensor.fmod, torch.Tensor.lerp, torch.Tensor.atan2, torch.Tensor.copysign]
    to: opferry_runtime.maths.$name
    examples:
      - "a.fmod(b), torch.fmod(xl, -4), a.lerp(b, 0.25), torch.lerp(a, x, b)"
      - "xl.atan2(xi), torch.atan2(a, b), xl.copysign(xi), torch.copysign(a, -1.0)"

  - id: py.statistics
    python:
      [torch.prod, torch.var, torch.std, torch.count_nonzero, torch.median, torch.nanmedian]
    python_method:
      [torch.Tensor.prod, torch.Tensor.var, torch.Tensor.std, torch.Tensor.count_nonzero,
       torch.Tensor.median, torch.Tensor.nanmedian]
    to: opferry_runtime.reductions.$name
    examples:
      - "(a * ties).prod(1), torch.prod(a), xi.prod(0, keepdim=True), (a * mask.float()).prod(0)"
      - "a.var(dim=1), torch.var(a, False), a.std((0, 1), keepdim=True), a.std(0, correction=0)"
      - "(a * 0).std(1), xh.std(), f0.var(), ties.count_nonzero(dim=0), torch.count_nonzero(mask)"
      - "a.median(), a.median(1), torch.median(x, dim=0, keepdim=True), nans.nanmedian(1).values"

  - id: py.rearranging
    python:
      [torch.flip, torch.diag_embed, torch.index_fill, torch.meshgrid, torch.broadcast_tensors]
    python_method:
      [torch.Tensor.flip, torch.Tensor.diag_embed, torch.Tensor.index_fill, torch.Tensor.unfold]
    to: opferry_runtime.indexing.$name
    examples:
      - "a.flip(0, 1), torch.flip(a, dims=[1]), mask.flip([0]), a.index_fill(1, idx - 3, 0.5)"
      - "a.unfold(1, 3, 1), a.unfold(0, 2, 1), x.unfold(1, 2, 2), a.diag_embed(1, 0, 2)"
      - "torch.meshgrid(a[0], b[:, 0], indexing='xy')[0], torch.meshgrid([idx, idx], indexing='ij')"
      - "torch.broadcast_tensors(a[0], picks[:, :1], f0)"

  - id: py.numpy
    python: torch.from_numpy
    python_method: [torch.Tensor.numpy, torch.Tensor.tolist, torch.Tensor.retain_grad]
    to: opferry_runtime.tensors.$name
    examples:
      - "xb.tolist(), xb[0, 0].item(), float(xb[0, 0]), xt.tolist(), l0.tolist()"
      - |
        x[:, 1:].numpy()[0] = 7
        shared = torch.from_numpy(y.numpy().T)
        shared.add_(1)
        shared, torch.from_numpy(mask.numpy()), torch.from_numpy(f0.numpy()), torch.from_numpy(xh.numpy())
      - |
        computed = a * 2
        computed.retain_grad()
        (computed * y).sum().backward()
        computed.grad.detach()
      - |
        a.numpy(force=True).tolist()

  - id: py.mixed_operators
    python_method:
      [torch.Tensor.__add__, torch.Tensor.__sub__, torch.Tensor.__mul__, torch.Tensor.__truediv__,
       torch.Tensor.__floordiv__, torch.Tensor.__mod__, torch.Tensor.__pow__, torch.Tensor.__eq__,
       torch.Tensor.__ne__, torch.Tensor.__lt__, torch.Tensor.__le__, torch.Tensor.__gt__,
       torch.Tensor.__ge__, torch.Tensor.__and__, torch.Tensor.__or__, torch.Tensor.__xor__,
       torch.Tensor.__lshift__, torch.Tensor.__rshift__,
       torch.Tensor.__matmul__]
    to: opferry_runtime.promoting.$name
    examples:
      - "a * mask, (x > 0) * a, ~mask[0] + a, a - xi.long(), a / (torch.arange(4) + 1)"
      - "a * xl, xl - a, xi + xl, xu * xc, xh + xh, xl / xi, xi * l0, xh * f0, mask + mask, xl * d0, xh @ xh.T"
      - "x // xl, xl % pos, pos**xl, xi ** xu, xi // l0, l0 // 2, xi & 3, mask | xl, mask ^ mask, xu << xu % 3, xl >> l0"
      - "x == xl, x != xi, xl < x, xh <= xl, mask > x, x >= l0, x + x.numpy(), x == None"
      - |
        class Wrapped:
            __rmul__ = lambda self, other: 'reflected'
            __gt__ = lambda self, other: 'mirrored'
        [(p * q, p < q) for p, q in [(x, Wrapped()), (2, 3), (2, v)]]

  - id: py.subscripts
    python_attribute: torch.Tensor.__getitem__
    to: opferry_runtime.subscripts.items
    examples:
      - "xt[:, idx], a.t()[idx, 1:], a[None, idx], a[None, :, [1, 0]], a[..., None, idx], a[:, 1:][:, [2, 0]]"
      - "a[mask], a[mask[:, 0]], a[:, mask[0]], x[mask.byte()], a[idx, idx], a[picks, -idx[:1]], a[l0], a[l0, idx]"
      - "a.view(3, 2, 2)[idx, :, idx % 2], a.view(3, 2, 2)[0, :, idx % 2], x[idx.numpy()], x[range(2)], x[idx[:0]], x[True]"
      - "[table[key] for table, key in [({'k': 1}, 'k'), ([1, 2], l0 - 1), (x, slice(1)), (xh, [[0], [1]])]]"
      - "x[idx + 1]"
      - "x[idx, idx + 2]"
      - "x[idx - 4, idx]"
      - "x[v]"

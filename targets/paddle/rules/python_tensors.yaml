# Tensors in Python. A row is here if extensions can hardly do without it, or if PaConvert's output
# fails on Paddle or gives another result.
version: 1
rules:
  - id: py.types
    python:
      [torch.Tensor, torch.Size, torch.dtype, torch.is_tensor, torch.is_floating_point, torch.bool,
       torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64, torch.short, torch.int,
       torch.long, torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.half,
       torch.float, torch.double, torch.complex64, torch.complex128, torch.cfloat, torch.cdouble,
       torch.inf, torch.nan, torch.pi]
    to: paddle.$name
    examples:
      - "isinstance(x, torch.Tensor), torch.is_tensor(1), torch.is_floating_point(xh)"
      - "x.shape == torch.Size([3, 4]), isinstance(x.dtype, torch.dtype)"
      - "torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64"
      - "torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.complex64"
      - "torch.short, torch.int, torch.long, torch.half, torch.float, torch.double"
      - "torch.complex128, torch.cfloat, torch.cdouble, torch.inf, torch.nan, torch.pi"

  - id: py.memory_formats
    python: [torch.contiguous_format, torch.preserve_format]
    to: opferry_runtime.tensors.$name
    examples: ["torch.contiguous_format == torch.preserve_format"]

  - id: py.factories.like
    python: [torch.zeros_like, torch.ones_like, torch.empty_like]
    to: paddle.$name
    examples:
      - "torch.zeros_like(a), torch.ones_like(xl, dtype=torch.float32), torch.empty_like(xd).dtype"

  - id: py.factories
    python:
      [torch.tensor, torch.as_tensor, torch.zeros, torch.ones, torch.empty, torch.eye, torch.full,
       torch.arange, torch.linspace, torch.rand, torch.randn, torch.randint, torch.randperm]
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
      - "torch.rand(2, dtype=torch.float64).dtype, torch.randn((2, 3), requires_grad=True).shape"
      - "torch.full([2], 7), torch.full((2,), True), torch.full(x.shape, 0.5), torch.full([], l0)"
      - "torch.full([2], float('-inf'), dtype=xd.dtype, device=x.device, requires_grad=True)"
      - "torch.randint(1, (2,)), torch.randint(3, 4, size=[2], dtype=x.dtype, device='cpu')"

  - id: py.seed
    python: [torch.manual_seed, torch.random.manual_seed]
    to: paddle.seed
    caveat: a seed gives other numbers than in PyTorch
    examples:
      - |
        torch.manual_seed(3)
        first = torch.rand(4)
        torch.random.manual_seed(3)
        torch.equal(first, torch.rand(4))

  - id: py.new_tensor
    python_method: [torch.Tensor.new_tensor, torch.Tensor.new]
    to: opferry_runtime.tensors.$name
    examples:
      - "xd.new_tensor([0.1]), xl.new_tensor([1.5], dtype=torch.float32), x.new_tensor(a)"
      - "xd.new([1, 2]), xl.new(2, 3).zero_(), x.new(v.shape).shape, x.new()"

  - id: py.pieces
    python:
      [torch.numel, torch.split, torch.chunk, torch.select]
    python_method:
      [torch.Tensor.numel, torch.Tensor.split, torch.Tensor.chunk, torch.Tensor.select,
       torch.Tensor.reshape_as]
    to: opferry_runtime.tensors.$name
    examples:
      - "x.numel(), torch.numel(hollow), f0.numel()"
      - "a.split(3, dim=1), torch.split(a, [1, 2]), x.split([0, 4], -1), hollow.split(2)"
      - "a.chunk(2), torch.chunk(x, 3, 1), hollow.chunk(2)"
      - "x.chunk(2, 1)[1].zero_(), a.select(-1, -2), xt.reshape_as(x.view(4, 3))"
      - "x.split([1, 1])"

  - id: py.layout
    python_method: [torch.Tensor.contiguous, torch.Tensor.stride]
    to: opferry_runtime.tensors.$name
    examples:
      - "xt.contiguous().stride(), xt.stride(), x.contiguous() is x, a.T.contiguous()"
      - |
        column = x[:, 1]
        column.contiguous().zero_()
        column.add_(1)

  - id: py.attributes
    python_attribute:
      [torch.Tensor.real, torch.Tensor.imag, torch.Tensor.is_cpu, torch.Tensor.is_sparse,
       torch.Tensor.nbytes, torch.dtype.is_floating_point, torch.dtype.is_complex]
    to: opferry_runtime.tensors.$name
    examples:
      - "a.real, torch.tensor([1 + 2j]).real, torch.tensor([1 + 2j]).imag, x.numpy().sum().imag"
      - "x.is_cpu, x.is_sparse, xd.nbytes, xh.dtype.is_floating_point, x.dtype.is_complex"
      - "[kind.is_floating_point for kind in (torch.int32, torch.float64)]"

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

  - id: py.mixed_operators
    python_method:
      [torch.Tensor.__add__, torch.Tensor.__sub__, torch.Tensor.__mul__, torch.Tensor.__truediv__]
    to: opferry_runtime.promoting.$name
    examples:
      - "a * mask, (x > 0) * a, ~mask[0] + a, a - xi.long(), a / (torch.arange(4) + 1)"

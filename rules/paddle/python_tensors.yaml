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

  - id: py.factories
    python:
      [torch.tensor, torch.arange, torch.zeros, torch.ones, torch.empty, torch.zeros_like,
       torch.ones_like, torch.empty_like, torch.rand, torch.randn]
    to: paddle.$name
    examples:
      - "torch.tensor(1.5), torch.tensor([[1, 2]]), torch.tensor([0.1], dtype=torch.float64)"
      - "torch.tensor([1.0], device='cpu', requires_grad=True), torch.tensor([True])"
      - "torch.arange(3), torch.arange(2, -1, -1, dtype=xd.dtype), torch.arange(0, 1, 0.25)"
      - "torch.zeros(2, 3), torch.ones([0, 2], dtype=xi.dtype), torch.ones(x.size(), dtype=xh.dtype)"
      - "torch.zeros_like(a), torch.ones_like(xl, dtype=torch.float32)"
      - "torch.empty(2, 3).shape, torch.empty_like(xd).dtype"
      - "torch.rand(2, dtype=torch.float64).dtype, torch.randn((2, 3), requires_grad=True).shape"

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

  - id: py.full
    python: [torch.full, torch.randint]
    python_method: torch.Tensor.new_tensor
    to: opferry_runtime.tensors.$name
    examples:
      - "torch.full([2], 7), torch.full((2,), True), torch.full(x.shape, 0.5), torch.full([], l0)"
      - "torch.full([2], float('-inf'), dtype=xd.dtype, device=x.device, requires_grad=True)"
      - "torch.randint(1, (2,)), torch.randint(3, 4, size=[2], dtype=x.dtype, device='cpu')"
      - "xd.new_tensor([0.1]), xl.new_tensor([1.5], dtype=torch.float32), x.new_tensor(a)"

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

  - id: py.remainders
    python:
      [torch.fmod, torch.lerp]
    python_method:
      [torch.Tensor.fmod, torch.Tensor.lerp]
    to: opferry_runtime.maths.$name
    examples: ["a.fmod(b), torch.fmod(xl, -4), a.lerp(b, 0.25), torch.lerp(a, x, b)"]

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
      [torch.flip, torch.diag_embed, torch.index_fill, torch.meshgrid, torch.broadcast_tensors,
       torch.nn.functional.one_hot]
    python_method:
      [torch.Tensor.flip, torch.Tensor.diag_embed, torch.Tensor.index_fill, torch.Tensor.unfold]
    to: opferry_runtime.indexing.$name
    examples:
      - "a.flip(0, 1), torch.flip(a, dims=[1]), mask.flip([0]), a.index_fill(1, idx - 3, 0.5)"
      - "a.unfold(1, 3, 1), a.unfold(0, 2, 1), x.unfold(1, 2, 2), a.diag_embed(1, 0, 2)"
      - "torch.meshgrid(a[0], b[:, 0], indexing='xy')[0], torch.meshgrid([idx, idx], indexing='ij')"
      - "torch.broadcast_tensors(a[0], picks[:, :1], f0), torch.nn.functional.one_hot(idx)"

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

  - id: py.lost_gradients
    python:
      [torch.nn.functional.binary_cross_entropy, torch.nn.functional.kl_div,
       torch.nn.functional.binary_cross_entropy_with_logits, torch.nn.BCELoss,
       torch.nn.BCEWithLogitsLoss, torch.nn.KLDivLoss]
    keep: true
    caveat: the target's gradient is not PyTorch's
    examples:
      - "torch.nn.functional.binary_cross_entropy(a.sigmoid(), mask.float())"
      - "torch.nn.functional.binary_cross_entropy_with_logits(a, pos / 2)"
      - "torch.nn.functional.kl_div(a, pos, reduction='sum'), torch.nn.KLDivLoss(reduction='sum')(a, pos)"
      - "torch.nn.BCELoss()(a.sigmoid(), pos / 2), torch.nn.BCEWithLogitsLoss()(a, pos / 2)"

  - id: py.other_gradients
    python:
      [torch.diagonal_scatter, torch.cholesky_solve, torch.quantile, torch.xlogy,
       torch.nn.functional.gaussian_nll_loss]
    python_method:
      [torch.Tensor.diagonal_scatter, torch.Tensor.cholesky_solve, torch.Tensor.quantile,
       torch.Tensor.xlogy]
    keep: true
    caveat: for some inputs, Paddle's gradient is absent or is not PyTorch's
    examples:
      - "x.diagonal_scatter(y[0, :3]), torch.cholesky_solve(x, pos[:, :3].tril()), x.quantile(0.5)"
      - "x.xlogy(pos), torch.nn.functional.gaussian_nll_loss(x, y, pos)"

  - id: py.mixed_operators
    python_method:
      [torch.Tensor.__add__, torch.Tensor.__sub__, torch.Tensor.__mul__, torch.Tensor.__truediv__]
    to: opferry_runtime.promoting.$name
    examples:
      - "a * mask, (x > 0) * a, ~mask[0] + a, a - xi.long(), a / (torch.arange(4) + 1)"

  - id: py.in_place
    python_method:
      [torch.Tensor.add_, torch.Tensor.sub_, torch.Tensor.subtract_, torch.Tensor.mul_,
       torch.Tensor.multiply_, torch.Tensor.div_, torch.Tensor.divide_, torch.Tensor.true_divide_,
       torch.Tensor.floor_divide_, torch.Tensor.remainder_, torch.Tensor.pow_,
       torch.Tensor.addcmul_, torch.Tensor.addcdiv_, torch.Tensor.clamp_, torch.Tensor.clip_,
       torch.Tensor.clamp_min_, torch.Tensor.clamp_max_, torch.Tensor.masked_fill_,
       torch.Tensor.nan_to_num_, torch.Tensor.scatter_, torch.Tensor.scatter_add_,
       torch.Tensor.index_add_, torch.Tensor.index_copy_, torch.Tensor.cumsum_, torch.Tensor.abs_,
       torch.Tensor.ceil_, torch.Tensor.exp_, torch.Tensor.floor_, torch.Tensor.log_,
       torch.Tensor.neg_, torch.Tensor.reciprocal_, torch.Tensor.relu_, torch.Tensor.rsqrt_,
       torch.Tensor.sigmoid_, torch.Tensor.sign_, torch.Tensor.sqrt_, torch.Tensor.square_,
       torch.Tensor.tanh_, torch.Tensor.copy_, torch.Tensor.fill_, torch.Tensor.zero_,
       torch.Tensor.fmod_, torch.Tensor.lerp_, torch.Tensor.index_fill_, torch.Tensor.erf_]
    to: opferry_runtime.inplace.$name
    examples:
      - "x.add_(1e-3).sub_(xl).subtract_(b, alpha=2).mul_(a).multiply_(2).div_(pos).divide_(2) is x"
      - "(a * 1).true_divide_(b), xl.div_(xi, rounding_mode='floor'), xi.floor_divide_(2)"
      - "xl.remainder_(3), (a * 1).pow_(2), x.addcmul_(a, b), y.addcdiv_(a, pos, value=2)"
      - "(a * 1).clamp_(min=0), xl.clip_(-1, 1), xh.clamp_min_(0), y.clamp_max_(b)"
      - "(a * 1).masked_fill_(mask, 0.0), nans.nan_to_num_(neginf=0.0), (a * 1).cumsum_(1)"
      - "x.scatter_add_(1, picks, a), y.scatter_(0, picks[:1], b[:1]), xl.scatter_(1, picks, 7)"
      - "x.index_add_(0, idx, a), y.index_copy_(0, idx[:2], b[:2])"
      - "(a * 1).abs_().add_(1).log_(), (a * 1).exp_(), (a * 1).square_().sqrt_(), pos.rsqrt_()"
      - "x.ceil_(), y.floor_(), xl.neg_(), xd.reciprocal_(), (a * 1).relu_(), xi.sign_()"
      - "(a * 1).sigmoid_(), (b * 1).tanh_(), (a * 1).erf_(), x.fmod_(0.3), y.lerp_(a, 0.5)"
      - "x.scatter_add_(0, picks[:0], a[:0]), hollow.scatter_add_(0, picks[:0], b[:0])"
      - "x.index_fill_(0, idx, 2)"
      - "x.copy_(a[0]), xl.copy_(y * 3), xt.copy_(y), xd.fill_(0.1), y.fill_(f0), (a * 1).zero_()"
      - "x[:, 1].add_(1), y[1, 2].mul_(3), xt[0].zero_(), f0.add_(a.sum()), hollow.add_(1)"
      - "a.sum().zero_(), x.copy_(x.flip(0)), y[1:].copy_(y[:2].clone())"
      - |
        (a * b).sum().backward()
        a.grad.zero_(), b.grad.mul_(2), a.data.add_(1)
        with torch.no_grad():
            b.sub_(b.grad)
      - "xl.add_(0.5)"
      - "v.add_(x)"

  - id: py.in_place.operators
    python_method:
      [torch.Tensor.__iadd__, torch.Tensor.__isub__, torch.Tensor.__imul__,
       torch.Tensor.__itruediv__, torch.Tensor.__ifloordiv__, torch.Tensor.__imod__,
       torch.Tensor.__ipow__, torch.Tensor.__iand__, torch.Tensor.__ior__, torch.Tensor.__ixor__]
    to: opferry_runtime.inplace.$name
    examples:
      - |
        x += a; x -= xd; x *= b; x /= 2; pos **= 2
        xl //= 2; xi %= 3; mask &= y > 0; mask |= y > 1; mask ^= y < -1
        x
      - |
        (a * b).sum().backward()
        with torch.no_grad():
            for parameter in (a, b):
                parameter -= 0.1 * parameter.grad
      - |
        quotient, factor = a / b, a * 2  # Paddle saves both of these, and PyTorch neither.
        product, row = factor * y, factor[0]
        quotient += x
        quotient += b
        factor -= b
        quotient, product, row.detach()
      - |
        def grow(value, by):
            value += by
            return value
        items = [1]
        grow(items, (2,)) is items, grow(1, 2), grow("a", "b"), grow(0, a)

  # The tensor of which a view is taken and then written to.
  - id: py.in_place.base
    python_method: torch.Tensor.__getitem__
    to: opferry_runtime.inplace.base
    examples:
      - |
        computed = a * 1
        computed[:, 1].mul_(b[:, 0])
        computed[0].zero_()
        quotient = a / b
        quotient.view(-1).add_(1)
        computed, quotient
      - |
        x.view(-1).scatter_add_(0, picks.flatten(), a.flatten())
        row = y[1]
        row += b[0]
        x, y, row

  - id: py.in_place.items
    python_method: torch.Tensor.__setitem__
    to: opferry_runtime.inplace.items
    examples:
      - |
        x[1][2] = a[0, 0]
        y.T[0] += b[:, 1]
        xl[0][1:] = 5
        ratio = a / b
        ratio[mask] = 0
        table = [[0]]
        table[0][0] = 1
        x, y, ratio, table

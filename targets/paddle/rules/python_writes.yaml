# In-place methods and operators in Python, and writes through views.
version: 1
rules:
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
      - |
        try:
            outcome = x.add_(v[:3])
        except RuntimeError:
            outcome = "refused"
        outcome
      - |
        x.copy_(xl, non_blocking=True), y.type(torch.float64, non_blocking=True)
      - |
        x.scatter_(1, picks[:, :1], value=3.0), y.scatter_(1, picks, 2.0, reduce="add")

  - id: py.in_place.functions
    python:
      [torch.abs_, torch.ceil_, torch.clamp_, torch.clamp_max_, torch.clamp_min_, torch.clip_,
       torch.erf_, torch.exp_, torch.fill, torch.fill_, torch.floor_, torch.log_, torch.nan_to_num_, torch.neg_,
       torch.reciprocal_, torch.relu_, torch.rsqrt_, torch.sigmoid_, torch.sqrt_, torch.square_,
       torch.tanh_, torch.zero_]
    to: opferry_runtime.inplace.$name
    examples:
      - "torch.log_(torch.exp_(x)) is x, torch.sqrt_(torch.square_(a * 1)), torch.rsqrt_(pos)"
      - "torch.abs_(xl), torch.ceil_(x), torch.floor_(y), torch.neg_(xi), torch.reciprocal_(xd)"
      - "torch.clamp_(a * 1, min=0), torch.clip_(xl, -1, 1), torch.clamp_min_(x, 0)"
      - "torch.clamp_max_(y, 0.5), torch.nan_to_num_(nans), torch.fill_(x[0], 2), torch.zero_(xl)"
      - "torch.erf_(a * 1), torch.relu_(b * 1), torch.sigmoid_(x), torch.tanh_(input=y)"

  - id: py.in_place.operators
    python_method:
      [torch.Tensor.__iadd__, torch.Tensor.__isub__, torch.Tensor.__imul__,
       torch.Tensor.__itruediv__, torch.Tensor.__ifloordiv__, torch.Tensor.__imod__,
       torch.Tensor.__ipow__, torch.Tensor.__iand__, torch.Tensor.__ior__, torch.Tensor.__ixor__,
       torch.Tensor.__ilshift__, torch.Tensor.__irshift__]
    to: opferry_runtime.inplace.$name
    examples:
      - |
        x += a; x -= xd; x *= b; x /= 2; pos **= 2
        xl //= 2; xi %= 3; mask &= y > 0; mask |= y > 1; mask ^= y < -1
        xu <<= 1; xc >>= 1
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
      - |
        x.t()[:, idx[:2]] = 7
        y[..., None, idx[:2]] = a[:, None, :2]
        xl[1:, :2][idx[:2] // 2] = l0
        xh[mask], xd[idx[:2]], xi[mask[:, 0], 1], pos[0] = 2, v.double(), 3, v
        computed = a * 1
        computed[mask] = b[mask]
        computed[idx[:2], idx[1:]] = b[0, :2]
        computed[:, None, 0] = b[:, 1:2]
        computed, y
      - "x[:2][idx] = 1"

  - id: py.in_place.updates
    python_set: torch.Tensor.__setitem__
    to: opferry_runtime.inplace.updating
    examples:
      - |
        calls = []
        def row():
            calls.append(1)
            return 1
        x[row()] += xl[0]
        y[mask] *= 2
        xi[idx[:2], 1:] -= 1
        computed, held = a * 1, {'sum': pos, 'count': 0}
        computed[:, idx[:2]] /= b[:, :2]
        held['sum'] += xl
        held['count'] += 1
        calls, computed, held['count']
      - |
        (a * b).sum().backward()
        a.grad *= 2
        a.data -= a.grad
        a.grad.detach()
      - "xl[0] += 0.5"

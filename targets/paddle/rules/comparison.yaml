# Comparisons, logic, limits and choices, element by element.
version: 1
rules:
  - id: maths.compare
    function: [at::eq, at::ne, at::lt, at::le, at::gt, at::ge]
    method:
      [at::Tensor::eq, at::Tensor::ne, at::Tensor::lt, at::Tensor::le, at::Tensor::gt,
       at::Tensor::ge]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - ties.eq(1)
      - at::eq(xi, xl)
      - nans.ne(nans)
      - x.lt(v)
      - ties.le(l0)
      - at::gt(xh, 0.5)
      - xt.ge(0)

  - id: maths.classify
    function: [at::isnan, at::isinf, at::isfinite]
    method: [at::Tensor::isnan, at::Tensor::isinf, at::Tensor::isfinite]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - nans.isnan()
      - at::isinf(nans)
      - nans.t().isfinite()
      - xi.isnan()
      - mask.isfinite()

  - id: maths.logic
    function: [at::logical_and, at::logical_or, at::logical_xor, at::logical_not]
    method:
      [at::Tensor::logical_and, at::Tensor::logical_or, at::Tensor::logical_xor,
       at::Tensor::logical_not]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - mask.logical_and(ties)
      - at::logical_or(mask, x > 0)
      - xu.logical_xor(ties)
      - nans.logical_not()

  - id: maths.bits
    function: [at::bitwise_and, at::bitwise_or, at::bitwise_xor, at::bitwise_not]
    method:
      [at::Tensor::bitwise_and, at::Tensor::bitwise_or, at::Tensor::bitwise_xor,
       at::Tensor::bitwise_not, at::Tensor::bitwise_and_, at::Tensor::bitwise_or_,
       at::Tensor::bitwise_xor_, at::Tensor::bitwise_not_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - xi.bitwise_and(6)
      - at::bitwise_or(xu, xc)
      - at::bitwise_xor(5, xl)
      - xs.bitwise_not()
      - xi.bitwise_and_(xl)
      - xu.bitwise_or_(1)
      - mask.bitwise_xor_(true)
      - mask.bitwise_not_()

  - id: maths.maximum
    function: [at::maximum, at::minimum]
    method: [at::Tensor::maximum, at::Tensor::minimum]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - nans.maximum(x)
      - at::minimum(x, nans)
      - at::maximum(xu, xc)
      - mask.minimum(x > 0)

  - id: maths.clamp
    function: [at::clamp, at::clamp_min, at::clamp_max, at::clamp_, at::clamp_min_, at::clamp_max_]
    method:
      [at::Tensor::clamp, at::Tensor::clamp_min, at::Tensor::clamp_max, at::Tensor::clamp_,
       at::Tensor::clamp_min_, at::Tensor::clamp_max_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.clamp(-1, 1)
      - nans.clamp(0)
      - at::clamp(xt, std::nullopt, 0.5)
      - x.clamp(1, -1)
      - xi.clamp(-2.5, 2.5)
      - xh.clamp(0.1, 0.7)
      - x.clamp(v, pos)
      - x.clamp(std::nullopt, pos)
      - xc.clamp(0, 300)
      - xh.clamp(0, 1e9)
      - xh.clamp_max(1e9)
      - x.clamp(NAN, 1)
      - "{ std::optional<double> low = 0, high; return x.clamp(low, high); }"
      - "{ std::optional<at::Scalar> none; return x.clamp(none, none); }"
      - x.clamp_min(0)
      - at::clamp_max(xl, 3)
      - x.clamp_min(col)
      - strided.clamp_(0, 1)
      - xi.clamp_(0.5, 2)
      - x.clamp_min_(0)
      - x.clamp_max_(y)

  - id: maths.where
    function: at::where
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::where(mask, x, y)
      - at::where(col > 0, v, xi)
      - torch::where(mask, xh, 0)
      - at::where(mask, 1.5, xi)
      - at::where(mask, 1, 0)
      - at::where(mask, xh, -1e9)
      - at::where(mask, xu, -1)
      - at::where(x, x, y)
      - at::where(mask)
      - at::where(f0)

  - id: maths.where_method
    method: at::Tensor::where
    params: [condition, other]
    to: opferry::where($condition, $self, $other)
    include: opferry/ops.h
    examples:
      - x.where(mask, y)
      - xi.where(mask, 0)

  - id: maths.masked_fill
    function: at::masked_fill
    method: [at::Tensor::masked_fill, at::Tensor::masked_fill_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.masked_fill(mask, 0)
      - at::masked_fill(xt, v > 0, f0)
      - v.masked_fill(mask, 1)
      - strided.masked_fill_(mask, -INFINITY)
      - xh.masked_fill_(col > 0, 0.1)
      - xi.masked_fill_(mask, 2.7)
      - mask.masked_fill_(x > 0, true)
      - xc.masked_fill_(mask, 300)
      - xh.masked_fill_(mask, -1e9)
      - expanded.masked_fill_(mask, 0)
      - x.masked_fill_(xu, 0)
      - v.masked_fill_(mask, 0)
      - x.masked_fill_(mask, v)

  - id: maths.equal
    function: at::equal
    method: at::Tensor::equal
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.equal(x.clone())
      - at::equal(x, y)
      - nans.equal(nans.clone())
      - x.equal(v)
      - xi.equal(xi * 1.0)
      - hollow.equal(hollow)

  - id: maths.allclose
    function: [at::allclose, at::isclose]
    method: [at::Tensor::allclose, at::Tensor::isclose]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.allclose(x + 1e-7)
      - at::allclose(x, y)
      - at::allclose(x, y, 0, 10)
      - nans.allclose(nans)
      - nans.allclose(nans, 1e-5, 1e-8, true)
      - x.allclose(xd)
      - x.isclose(y, 0.5)
      - at::isclose(xi, xi + 1, 0.2)

  - id: maths.compare_
    method:
      [at::Tensor::eq_, at::Tensor::ne_, at::Tensor::lt_, at::Tensor::le_, at::Tensor::gt_,
       at::Tensor::ge_, at::Tensor::logical_and_, at::Tensor::logical_or_, at::Tensor::logical_xor_,
       at::Tensor::logical_not_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - ties.eq_(1)
      - xi.ne_(xl)
      - strided.lt_(v)
      - ties.le_(1)
      - xh.gt_(0)
      - v.ge_(x)
      - mask.logical_and_(ties)
      - ties.logical_or_(mask)
      - xu.logical_xor_(mask)
      - nans.logical_not_()

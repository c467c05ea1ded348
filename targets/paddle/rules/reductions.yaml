# Reductions, scans and sorting.
version: 1
rules:
  - id: maths.mean
    function: at::mean
    method: at::Tensor::mean
    overloads: ["optional<ScalarType>", "OptionalIntArrayRef, bool, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.mean()
      - at::mean(cube, {2, 0}, true)
      - xh.mean(1)
      - xi.mean(at::kDouble)
      - xi.mean()
      - hollow.mean(0)

  - id: maths.prod
    function: at::prod
    method: at::Tensor::prod
    overloads: ["optional<ScalarType>", "int64_t, bool, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.prod()
      - at::prod(xc, 1, true)
      - xi.prod(at::kDouble)
      - hollow.prod(0)
      - mask.prod()

  - id: maths.max
    function: [at::max, at::min]
    method: [at::Tensor::max, at::Tensor::min]
    overloads: ["", "Tensor", "int64_t, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.max()
      - at::min(xc)
      - nans.max()
      - mask.max()
      - hollow.max()
      - ties.max(1)
      - at::min(ties, 0, true)
      - nans.max(1)
      - nans.min(-2)
      - std::get<1>(xh.max(0))
      - f0.max(0)
      - hollow.max(1)
      - hollow.min(0)
      - at::max(x, y)
      - nans.min(v)
      - xl.max().item<int64_t>()

  - id: maths.amax
    function: [at::amax, at::amin]
    method: [at::Tensor::amax, at::Tensor::amin]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - cube.amax({0, 2})
      - at::amin(nans, 1, true)
      - xu.amax()
      - hollow.amax(0)

  - id: maths.argmax
    function: [at::argmax, at::argmin]
    method: [at::Tensor::argmax, at::Tensor::argmin]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - ties.argmax()
      - at::argmin(ties, 1)
      - nans.argmax(1, true)
      - nans.argmin()
      - xt.argmax()
      - (x * 1e-20).argmax(1)
      - x.argmax(std::nullopt, true)
      - mask.argmax()
      - hollow.argmax()

  - id: maths.all
    function: [at::all, at::any]
    method: [at::Tensor::all, at::Tensor::any]
    overloads: ["", "int64_t, bool", "OptionalIntArrayRef, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - mask.all()
      - (cube > 0).any({0, 2}, true)
      - ties.all(at::IntArrayRef())
      - at::any(mask, 0)
      - ties.all(1, true)
      - xu.any()
      - hollow.all()
      - hollow.any(0)
      - (pos > 0).all().item<bool>()

  - id: maths.count_nonzero
    function: at::count_nonzero
    method: at::Tensor::count_nonzero
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - ties.count_nonzero()
      - at::count_nonzero(nans, std::optional<int64_t>(1))
      - mask.count_nonzero({0, 1})

  - id: maths.cumsum
    function: [at::cumsum, at::cumprod]
    method: [at::Tensor::cumsum, at::Tensor::cumprod]
    overloads: ["int64_t, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.cumsum(1)
      - at::cumsum(xi, 0)
      - mask.cumsum(-1)
      - xt.cumsum(0, at::kDouble)
      - xu.cumsum(1, at::kByte)
      - xh.cumsum(1)
      - image.view({2, 1, 3, 1, 2, 2, 1, 5}).cumsum(2)
      - (xl + (1L << 60)).cumsum(0)
      - f0.cumsum(0)
      - hollow.cumsum(0)
      - x.cumsum(2)
      - x.cumprod(1)
      - at::cumprod(xc, 0)

  - id: maths.cumsum_
    method: [at::Tensor::cumsum_, at::Tensor::cumprod_]
    overloads: ["int64_t, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - strided.cumsum_(1)
      - xi.cumsum_(0)
      - xi.cumsum_(0, at::kLong)
      - xt.cumprod_(1, at::kFloat)

  - id: maths.var
    function: at::var
    method: at::Tensor::var
    overloads:
      ["bool", "int", "OptionalIntArrayRef, bool, bool", "OptionalIntArrayRef, optional<Scalar>, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.var()
      - x.var(1)
      - x.var({0})
      - cube.var({2, 1})
      - at::var(xd, 1, at::Scalar(2), true)
      - x.var(false)
      - at::var(cube, {2, 0}, true, true)
      - xh.var(1, false)
      - xi.var(true)

  - id: maths.std
    function: at::std
    method: at::Tensor::std
    overloads:
      ["bool", "int", "OptionalIntArrayRef, bool, bool", "OptionalIntArrayRef, optional<Scalar>, bool"]
    to: opferry::stddev($self, $args)
    include: opferry/ops.h
    examples:
      - x.std()
      - at::std(x, 0)
      - x.std(true)
      - at::std(xd, 0, false)

  - id: maths.norm
    function: at::norm
    method: at::Tensor::norm
    overloads:
      - "Scalar"
      - "optional<Scalar>, ScalarType"
      - "optional<Scalar>, IntArrayRef, bool"
      - "optional<Scalar>, IntArrayRef, bool, ScalarType"
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.norm()
      - at::norm(x, 1)
      - x.norm(2, 1)
      - cube.norm(3, {1, 0}, true)
      - x.norm(INFINITY)
      - x.norm(-INFINITY, 0)
      - ties.norm(0)
      - xh.norm()
      - xh.norm(2, at::kFloat)
      - x.norm(1, {0}, true, at::kDouble)
      - xd.norm(2, at::kFloat)
      - xi.norm()

  - id: maths.logsumexp
    function: at::logsumexp
    method: at::Tensor::logsumexp
    overloads: ["IntArrayRef, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.logsumexp(1)
      - at::logsumexp(cube * 100, {2, 0}, true)
      - nans.logsumexp(0)
      - xi.logsumexp(0)
      - hollow.logsumexp(0)

  - id: maths.softmax
    function: [at::softmax, at::log_softmax]
    method: [at::Tensor::softmax, at::Tensor::log_softmax]
    overloads: ["int64_t, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.softmax(1)
      - at::softmax(xt, 0)
      - xh.softmax(-1, at::kFloat)
      - x.masked_fill(mask, -INFINITY).softmax(1) == 0
      - at::log_softmax(x * 100, 1)
      - xb.log_softmax(0)
      - xi.softmax(0)
      - hollow.softmax(1)

  - id: maths.sort
    function: [at::sort, at::argsort]
    method: [at::Tensor::sort, at::Tensor::argsort]
    overloads: ["int64_t, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.sort()
      - at::sort(ties, 0, true)
      - nans.sort(1)
      - nans.sort(1, true)
      - xt.sort(1)
      - xc.sort()
      - image.view({2, 1, 3, 1, 2, 2, 1, 5}).sort(2)
      - mask.sort()
      - f0.sort()
      - hollow.sort()
      - x.sort(2)
      - ties.argsort()
      - at::argsort(xh, 0, true)

  # The sort is always stable.
  - id: maths.stable_sort
    function: [at::sort, at::argsort]
    method: [at::Tensor::sort, at::Tensor::argsort]
    overloads: ["optional<bool>, int64_t, bool", "bool, int64_t, bool"]
    params: [stable, dim, descending]
    defaults: {dim: "-1"}
    ignore: [stable]
    to: opferry::$name($self, $dim, $descending)
    include: opferry/ops.h
    examples:
      - ties.sort(std::optional<bool>(true), 1, true)
      - at::argsort(ties, true, 0, false)

  - id: maths.topk
    function: at::topk
    method: at::Tensor::topk
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.topk(2)
      - at::topk(xt, 2, 0, false)
      - std::get<0>(nans.topk(3))
      - xb.topk(1)
      - std::get<0>(xc.topk(4))
      - x.topk(0)
      - x.topk(5)

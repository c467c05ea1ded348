# Scattering with a reduction or a mask, and looking up values and positions.
version: 1
rules:
  - id: index.scatter_reduce
    function: [at::scatter_reduce, at::index_reduce]
    method:
      [at::Tensor::scatter_reduce, at::Tensor::index_reduce, at::Tensor::scatter_reduce_,
       at::Tensor::index_reduce_]
    to: opferry::$name($self, $args)
    include: opferry/ops/scatter.h
    examples:
      - x.scatter_reduce(1, picks, y, "sum")
      - at::scatter_reduce(xt, 0, picks, y, "prod", false)
      - xi.scatter_reduce(1, picks, xi, "mean")
      - x.scatter_reduce(0, picks, nans, "amax", false)
      - nans.scatter_reduce(1, picks, x, "min")
      - strided.scatter_reduce_(1, picks, y, "mean", false)
      - xu.scatter_reduce_(0, picks, xu.flip(0), "amin", false)
      - x.scatter_reduce(1, picks, y, "add")
      - x.scatter_reduce(1, picks, xd, "sum")
      - x.index_reduce(0, idx, y, "amax")
      - xt.index_reduce_(0, idx, y, "mean", false)
      - x.index_reduce(0, idx, y, "sum")

  - id: index.scatter_reduce_out
    function: at::scatter_reduce_out
    to: opferry::$name($args)
    include: opferry/ops/scatter.h
    examples:
      - at::scatter_reduce_out(xt, x, 1, picks, y, "amax")

  - id: index.scatter_with_reduce
    function: at::scatter
    method: [at::Tensor::scatter, at::Tensor::scatter_]
    overloads: ["int64_t, Tensor, Tensor, string_view", "int64_t, Tensor, Scalar, string_view"]
    to: opferry::$name($self, $args)
    include: opferry/ops/scatter.h
    examples:
      - x.scatter(1, picks, y, "add")
      - xl.scatter_(0, picks, 2, "multiply")
      - x.scatter_(0, picks, 1, "sum")

  - id: index.masked_scatter
    function: at::masked_scatter
    method: [at::Tensor::masked_scatter, at::Tensor::masked_scatter_]
    to: opferry::$name($self, $args)
    include: opferry/ops/scatter.h
    examples:
      - x.masked_scatter(mask, cube)
      - at::masked_scatter(v, mask, xt)
      - strided.masked_scatter_(v > 0, y)
      - f0.masked_scatter_(f0 > 0, v)
      - x.masked_scatter(pos > 0, v)
      - v.masked_scatter_(mask, x)
      - x.masked_scatter_(mask, xd)

  - id: index.take
    function: [at::take, at::take_along_dim]
    method: [at::Tensor::take, at::Tensor::take_along_dim]
    to: opferry::$name($self, $args)
    include: opferry/ops/lookup.h
    examples:
      - xt.take(picks - 1)
      - at::take(x, l0)
      - x.take(idx + 10)
      - x.take_along_dim(picks, 1)
      - at::take_along_dim(x, idx.unsqueeze(0), -1)
      - col.take_along_dim(picks, 0)
      - x.take_along_dim(-picks, 0)
      - x.take_along_dim(picks + 9, 0)
      - x.take_along_dim(picks)
      - x.take_along_dim(idx, 0)

  - id: index.embedding
    function: [at::embedding, at::one_hot, torch::nn::functional::one_hot]
    to: opferry::$name($args)
    include: opferry/ops/lookup.h
    examples:
      - at::embedding(xh, picks)
      - at::embedding(x, l0, 2)
      - at::embedding(x, idx + 1)
      - at::one_hot(picks)
      - torch::nn::functional::one_hot(idx, 5)
      - at::one_hot(l0)
      - at::one_hot(idx, 2)
      - at::one_hot(-idx)
      - at::one_hot(xi)

  - id: index.bincount
    function: at::bincount
    method: at::Tensor::bincount
    to: opferry::$name($self, $args)
    include: opferry/ops/lookup.h
    examples:
      - idx.bincount()
      - at::bincount(xu.flatten(), {}, 300)
      - picks.flatten().bincount(x.flatten())
      - idx.bincount(idx, 5)
      - idx.narrow(0, 0, 0).bincount({}, 2)
      - (-idx).bincount()
      - picks.bincount()
      - idx.bincount(v)
      - v.bincount()

  - id: index.searchsorted
    function:
      [at::searchsorted, at::bucketize, at::searchsorted_out, at::bucketize_out, at::take_out]
    to: opferry::$name($args)
    include: opferry/ops/lookup.h
    examples:
      - at::searchsorted(at::arange(3), ties)
      - at::searchsorted(std::get<0>(nans.sort()), nans, true, true)
      - at::searchsorted(v, xt, false, false, "right", v.argsort())
      - at::searchsorted(at::arange(9), 2.5)
      - at::searchsorted(v.narrow(0, 0, 0), x)
      - at::searchsorted(x, v)
      - at::searchsorted(v, x, false, true, "left")
      - at::bucketize(nans, at::arange(-1, 2))
      - at::bucketize(1, at::arange(3), true, true)
      - at::bucketize(x, x)
      - at::searchsorted_out(xl, at::arange(3), ties)
      - at::bucketize_out(xi, ties, at::arange(3), true)
      - at::take_out(y, x, picks)

  - id: index.repeat_interleave
    function: at::repeat_interleave
    method: at::Tensor::repeat_interleave
    to: opferry::$name($self, $args)
    include: opferry/ops/lookup.h
    examples:
      - x.repeat_interleave(2)
      - xt.repeat_interleave(3, -1)
      - at::repeat_interleave(x, 1, 0)
      - x.repeat_interleave(0, 1)
      - x.repeat_interleave(idx, 0)
      - at::repeat_interleave(xh, picks.flatten().to(at::kInt))
      - x.repeat_interleave(l0, 1, 8)
      - at::repeat_interleave(idx)
      - x.repeat_interleave(idx, 1)
      - x.repeat_interleave(-idx, 0)
      - x.repeat_interleave(idx, 0, 5)

  - id: index.isin
    function: at::isin
    overloads: ["Tensor, Tensor, bool, bool", "Tensor, Scalar, bool, bool"]
    to: opferry::$name($args)
    include: opferry/ops/lookup.h
    examples:
      - at::isin(xi, idx)
      - at::isin(nans.t(), nans[0], false, true)
      - at::isin(ties, 1)
      - at::isin(x, hollow)
      - at::isin(mask, idx)

  - id: index.histc
    function: at::histc
    method: at::Tensor::histc
    to: opferry::$name($self, $args)
    include: opferry/ops/lookup.h
    examples:
      - x.histc(5)
      - at::histc(ties, 4, 0, 2)
      - nans.histc(3, -1, 2)
      - f0.histc(3)
      - hollow.histc(2)
      - nans.histc()
      - x.histc(3, 2, 1)
      - xi.histc()

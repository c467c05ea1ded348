# Ranks, running extremes and distinct values.
version: 1
rules:
  - id: maths.aminmax
    function: at::aminmax
    method: at::Tensor::aminmax
    to: opferry::$name($self, $args)
    include: opferry/ops/ranks.h
    examples:
      - x.aminmax()
      - at::aminmax(nans, 1, true)
      - hollow.aminmax()
      - hollow.aminmax(0)

  - id: maths.median
    function: [at::median, at::kthvalue]
    method: [at::Tensor::median, at::Tensor::kthvalue]
    overloads: ["", "int64_t, bool", "int64_t, int64_t, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops/ranks.h
    examples:
      - x.median()
      - at::median(ties, 1)
      - nans.median(1, true)
      - f0.median(0)
      - hollow.median()
      - hollow.median(0)
      - mask.median()
      - x.kthvalue(2)
      - at::kthvalue(xt, 3, 0, true)
      - f0.kthvalue(1)
      - x.kthvalue(5)

  - id: maths.cummax
    function: [at::cummax, at::cummin]
    method: [at::Tensor::cummax, at::Tensor::cummin]
    overloads: ["int64_t"]
    to: opferry::$name($self, $args)
    include: opferry/ops/ranks.h
    examples:
      - ties.cummax(1)
      - at::cummin(nans, 0)
      - mask.cummax(-1)
      - hollow.cummin(0)

  - id: maths.ranks_out
    function: [at::aminmax_out, at::kthvalue_out, at::cummax_out, at::cummin_out]
    to: opferry::$name($args)
    include: opferry/ops/ranks.h
    examples:
      - at::aminmax_out(v, one, x, 0)
      - at::kthvalue_out(v, idx, x, 1, 0)
      - at::cummax_out(y, picks, x, 1)
      - at::cummin_out(xt, picks, x, 0)

  - id: maths.unique
    function: at::_unique
    to: opferry::unique($args)
    include: opferry/deterministic/unique.h
    examples:
      - at::_unique(ties)
      - torch::_unique(xl.t(), true, true)
      - at::_unique(l0, true, true)
      - at::_unique(hollow, true, true)
      - at::_unique(nans)

  - id: maths.unique2
    function: at::_unique2
    to: opferry::unique2($args)
    include: opferry/deterministic/unique.h
    examples:
      - at::_unique2(ties, true, true, true)
      - at::_unique2(xc, true, false, true)
      - at::_unique2(mask)
      - at::_unique2(hollow, true, true, true)

  - id: maths.unique_dim
    function: at::unique_dim
    to: opferry::unique_dim($args)
    include: opferry/deterministic/unique.h
    examples:
      - at::unique_dim(picks.view({6, 2}), 0, true, true, true)
      - at::unique_dim(picks.view({2, 6}), -1)
      - at::unique_dim(cube > 0, 2, true, true, true)
      - at::unique_dim(hollow, 0, true, true, true)
      - at::unique_dim(hollow, 1)

  - id: maths.unique_consecutive
    function: at::unique_consecutive
    to: opferry::unique_consecutive($args)
    include: opferry/ops/unique.h
    examples:
      - at::unique_consecutive(ties)
      - at::unique_consecutive(picks, true, true)
      - at::unique_consecutive(picks, false, true)
      - at::unique_consecutive(idx, false, false, 0)
      - at::unique_consecutive(expanded, true, true, 0)
      - at::unique_consecutive(hollow, true, true)
      - at::unique_consecutive(f0, true, true)

# The operators that the kernel library serves. A few loops of the runtime do on the CPU.
version: 1
rules:
  - id: ffi.index_add
    function: at::index_add
    method: [at::Tensor::index_add, at::Tensor::index_add_]
    overloads: ["int64_t, Tensor, Tensor, Scalar"]
    to: opferry::$name($self, $args)
    include: opferry/ops/index_add.h
    examples:
      - x.index_add(0, idx, y)
      - strided.index_add_(-1, idx, y.narrow(1, 0, 3), 0.5)
      - at::index_add(permuted, 1, idx.to(at::kInt), cube)
      - xs.index_add_(0, idx, xs.clone(), -2)
      - mask.index_add_(0, idx, mask.clone())
      - f0.index_add_(0, at::zeros({}, at::kLong), f0.clone())
      - x.index_add_(0, idx.narrow(0, 0, 0), hollow)
      - x.index_add_(0, idx, xd)
      - x.index_add_(1, idx, y)
      - x.index_add_(0, idx, x)
      - expanded.index_add_(0, idx, y)
      - x.narrow(0, 0, 2).index_add_(0, idx, y)
      - one.index_add_(0, idx, v.narrow(0, 0, 3))

  - id: ffi.scatter_add
    function: at::scatter_add
    method: [at::Tensor::scatter_add, at::Tensor::scatter_add_]
    overloads: ["int64_t, Tensor, Tensor"]
    to: opferry::$name($self, $args)
    include: opferry/ops/scatter_add.h
    examples:
      - x.scatter_add(1, picks, y)
      - xt.scatter_add_(0, picks.narrow(1, 0, 2), y)
      - at::scatter_add(permuted, -2, idx.view({1, 3, 1}).expand({2, 3, 4}), cube)
      - x.select(0, 1).scatter_add_(0, idx, v)
      - xu.scatter_add_(0, picks, xu.clone())
      - x.scatter_add_(0, picks.narrow(0, 0, 0), y)
      - x.scatter_add_(1, picks, col)
      - x.scatter_add_(0, xl, y)

  - id: ffi.index_put_.accumulate
    function: at::index_put_
    method: at::Tensor::index_put_
    params: [indices, values, accumulate]
    overloads: ["List<optional<Tensor>>, Tensor, bool"]
    when: {accumulate: "= 1"}
    ignore: [accumulate]
    to: opferry::index_put_accumulate_($self, $indices, $values)
    include: opferry/ops/index_put.h
    examples:
      - x.index_put_({idx}, y, true)
      - xc.index_put_({idx, idx}, xc.select(1, 0), true)
      - at::index_put_(strided, {mask}, f0, true)
      - x.index_put_({std::nullopt, at::full({2, 2}, -1, at::kLong)}, f0, true)
      - image.index_put_({std::nullopt, idx, std::nullopt, idx}, v, true)
      - permuted.index_put_({std::nullopt, mask}, one, true)
      - x.index_put_({l0}, v, true)
      - x.index_put_({xl}, f0, true)
      - x.index_put_({idx, idx, idx}, f0, true)
      - x.index_put_({idx}, w, true)
      - x.index_put_({y}, f0, true)

  - id: ffi.index_put.accumulate
    function: at::index_put
    method: at::Tensor::index_put
    params: [indices, values, accumulate]
    when: {accumulate: "= 1"}
    ignore: [accumulate]
    to: opferry::index_put_accumulate($self, $indices, $values)
    include: opferry/ops/index_put.h
    examples:
      - at::index_put(xt, {idx}, v, true)
      - x.index_put({idx}, xd, true)

  - id: ffi.layer_norm
    function: at::layer_norm
    to: opferry::layer_norm($args)
    include: opferry/ops/layer_norm.h
    examples:
      - at::layer_norm(xt, {4})
      - torch::layer_norm(cube, {3, 4}, pos, y, 0.1)
      - at::layer_norm(xh, {4}, {}, xh[0])
      - at::layer_norm(x, {4}, one)
      - at::layer_norm(xi, {4})

  - id: ffi.unique
    function: at::_unique
    to: opferry::unique($args)
    include: opferry/ops/unique.h
    examples:
      - torch::_unique(xl.t(), true, true)
      - at::_unique(l0, true, true)
      - at::_unique(nans)

  - id: ffi.unique2
    function: at::_unique2
    to: opferry::unique2($args)
    include: opferry/ops/unique.h
    examples:
      - at::_unique2(ties, true, true, true)
      - at::_unique2(xc, true, false, true)
      - at::_unique2(mask)
      - at::_unique2(hollow, true, true, true)

  - id: ffi.unique_dim
    function: at::unique_dim
    to: opferry::unique_dim($args)
    include: opferry/ops/unique.h
    examples:
      - at::unique_dim(picks.view({6, 2}), 0, true, true, true)
      - at::unique_dim(ties.view({2, 6}), -1)
      - at::unique_dim(hollow, 0, true, true, true)
      - at::unique_dim(hollow, 1)

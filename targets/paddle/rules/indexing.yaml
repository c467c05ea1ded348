# Indexing with tensors, slices and masks.
version: 1
rules:
  - id: index.read
    method: at::Tensor::index
    overloads: ["initializer_list<TensorIndex>", "ArrayRef<TensorIndex>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.index({1})
      - x.index({1, -1})
      - "{ using namespace torch::indexing; return x.index({Slice(), 2}); }"
      - "{ using namespace torch::indexing; return cube.index({Slice(1, None), Ellipsis, Slice(None, -1, 2)}); }"
      - '{ using namespace torch::indexing; return x.index({None, "...", None}); }'
      - x.index({l0})
      - x.index({idx})
      - xh.index({idx - 3, idx})
      - "{ using namespace torch::indexing; return strided.index({Slice(), idx}); }"
      - x.index({picks.to(at::kInt), idx.unsqueeze(1)})
      - "{ using namespace torch::indexing; return image.index({Slice(), idx, idx}); }"
      - "{ using namespace torch::indexing; return values_of(image.index({Slice(), idx, Slice(), idx})); }"
      - "{ using namespace torch::indexing; return image.index({0, Slice(), idx}); }"
      - x.index({mask})
      - "{ using namespace torch::indexing; return cube.index({Slice(), mask}); }"
      - "{ using namespace torch::indexing; return image.index({1, mask, Slice(1, 3)}); }"
      - x.index({x > 9})
      - x.index({true})
      - x.index({false})
      - "{ using namespace torch::indexing; return hollow.index({Slice(), idx}); }"
      - x.index({3})
      - x.index({idx + 1})
      - x.index({0, 0, 0})
      - x.index({v})
      - x.index({v > 0})
      - x.index({idx, picks})
      - "{ using namespace torch::indexing; return x.index({Slice(None, None, -1)}); }"
      - "{ using namespace torch::indexing; return x.index(std::vector<TensorIndex>{Slice(1), 0}); }"

  - id: index.write
    method: at::Tensor::index_put_
    overloads:
      - "initializer_list<TensorIndex>, Tensor"
      - "initializer_list<TensorIndex>, Scalar"
      - "ArrayRef<TensorIndex>, Tensor"
      - "ArrayRef<TensorIndex>, Scalar"
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.index_put_({1}, 0)
      - "{ using namespace torch::indexing; return x.index_put_({Slice(), 1}, idx); }"
      - "{ using namespace torch::indexing; return xt.index_put_({Slice(1), Slice()}, v); }"
      - x.index_put_({0}, v.view({1, 1, 4}))
      - x.index_put_({mask}, -1)
      - strided.index_put_({idx.narrow(0, 0, 2)}, v)
      - "{ using namespace torch::indexing; return xb.index_put_({Slice(), idx}, 0.1); }"
      - x.index_put_({mask}, y.index({mask}))
      - mask.index_put_({idx, idx}, true)
      - permuted.index_put_({1, mask}, f0)
      - x.index_put_({x > 9}, 1)
      - x.index_put_({idx}, xd)
      - x.index_put_({idx}, w)
      - x.index_put_({idx + 1}, 0)
      - x.index_put_({idx}, x)
      - xc.index_put_({0}, 300)
      - xh.index_put_({mask}, -1e9)
      - xh.index_put_({0}, -1e9)

  - id: index.accumulate.off
    function: [at::index_put_, at::index_put]
    method: [at::Tensor::index_put_, at::Tensor::index_put]
    params: [indices, values, accumulate]
    overloads: ["List<optional<Tensor>>, Tensor, bool"]
    when: {accumulate: [omitted, "= 0"]}
    defaults: {accumulate: "false"}
    to: opferry::$name($self, $indices, $values, $accumulate)
    include: opferry/ops.h
    examples:
      - xt.index_put({mask}, f0)
      - at::index_put_(strided, {mask}, f0)
      - x.index_put({idx}, xd, false)
      - "{ c10::List<std::optional<at::Tensor>> rows; rows.push_back(idx.slice(0, 1)); return x.index_put_(rows, f0); }"

  - id: index.accumulate
    function: at::index_put_
    method: at::Tensor::index_put_
    params: [indices, values, accumulate]
    overloads: ["List<optional<Tensor>>, Tensor, bool"]
    defaults: {accumulate: "false"}
    to: opferry::$name($self, $indices, $values, $accumulate)
    include: opferry/deterministic/index_put.h
    examples:
      - x.index_put_({idx}, y, true)
      - xc.index_put_({idx, idx}, xc.select(1, 0), true)
      - at::index_put_(strided, {mask}, f0, true)
      - x.index_put_({std::nullopt, idx}, col, true)

  - id: index.put
    function: at::index_put
    method: at::Tensor::index_put
    to: opferry::$name($self, $args)
    include: opferry/deterministic/index_put.h
    examples:
      - xt.index_put({mask}, f0, true)
      - at::index_put(x, {idx}, v, true)
      - x.index_put({idx}, xd, true)

  - id: index.by_tensors
    function: at::index
    method: at::Tensor::index
    overloads: ["List<optional<Tensor>>"]
    to: opferry::index_by_tensors($self, $args)
    include: opferry/ops.h
    examples:
      - at::index(x, {idx})
      - values_of(at::index(cube, {std::nullopt, idx, idx}))
      - at::index(x, {l0})
      - x.index(c10::List<std::optional<at::Tensor>>{idx, idx})

  - id: index.index_select
    function: at::index_select
    method: at::Tensor::index_select
    overloads: ["int64_t, Tensor"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.index_select(0, idx)
      - at::index_select(xh, -1, idx.to(at::kInt))
      - permuted.index_select(1, idx)
      - mask.index_select(0, l0)
      - x.index_select(1, idx.narrow(0, 0, 0))
      - x.index_select(0, idx + 1)
      - x.index_select(1, -idx)
      - x.index_select(0, picks)
      - x.index_select(0, v)

  - id: index.gather
    function: at::gather
    method: at::Tensor::gather
    overloads: ["int64_t, Tensor, bool"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.gather(1, picks)
      - at::gather(strided, 0, picks)
      - xb.gather(0, picks.narrow(1, 0, 2))
      - xc.gather(1, picks.narrow(0, 0, 2))
      - v.gather(0, l0)
      - x.gather(0, picks + 1)
      - x.gather(0, -picks)
      - x.gather(0, idx)
      - x.gather(0, y)

  - id: index.scatter
    function: at::scatter
    method: [at::Tensor::scatter, at::Tensor::scatter_]
    overloads: ["int64_t, Tensor, Tensor", "int64_t, Tensor, Scalar"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.scatter(1, x.argsort(), y)
      - at::scatter(xh, 0, picks, 0.1)
      - strided.scatter_(0, picks.narrow(0, 0, 1), y)
      - mask.scatter_(1, picks, true)
      - xh.scatter_(1, picks, -1e9)
      - x.scatter_(1, picks, xd)
      - x.scatter_(1, picks, col)
      - x.scatter_(0, picks + 3, 0)

  - id: index.scatter_add
    function: at::scatter_add
    method: [at::Tensor::scatter_add, at::Tensor::scatter_add_]
    overloads: ["int64_t, Tensor, Tensor"]
    to: opferry::$name($self, $args)
    include: opferry/deterministic/scatter_add.h
    examples:
      - x.scatter_add(1, picks, y)
      - xt.scatter_add_(0, picks, y)
      - x.select(0, 1).scatter_add_(0, idx, v)
      - xu.scatter_add_(0, picks, xu.clone())

  - id: index.index_add
    function: at::index_add
    method: [at::Tensor::index_add, at::Tensor::index_add_]
    overloads: ["int64_t, Tensor, Tensor, Scalar"]
    to: opferry::$name($self, $args)
    include: opferry/deterministic/index_add.h
    examples:
      - x.index_add(0, idx, y)
      - strided.index_add_(1, idx, y.narrow(1, 0, 3), 0.5)
      - xs.index_add_(0, idx, xs.clone())
      - x.index_add_(0, idx, xd)
      - x.index_add_(1, idx, y)

  - id: index.slices
    function: [at::index_copy, at::index_fill]
    method:
      [at::Tensor::index_copy, at::Tensor::index_fill, at::Tensor::index_copy_,
       at::Tensor::index_fill_]
    overloads: ["int64_t, Tensor, Tensor", "int64_t, Tensor, Scalar"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - xt.index_copy_(0, idx.narrow(0, 0, 2), y.narrow(0, 0, 2))
      - x.index_copy_(0, idx + 1, y)
      - xh.index_fill_(1, -idx, 0.1)
      - x.index_fill_(0, l0, d0)
      - xt.index_fill(1, idx, 0)
      - at::index_copy(xt, 1, l0, col)
      - xh.index_fill_(0, idx, -1e9)

  - id: index.masked_select
    function: at::masked_select
    method: at::Tensor::masked_select
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.masked_select(mask)
      - at::masked_select(xt, v > 0)
      - v.masked_select(mask)
      - xh.masked_select(x > 9)
      - f0.masked_select(f0 > 0)
      - x.masked_select(xu)

  - id: index.nonzero
    function: at::nonzero
    method: at::Tensor::nonzero
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - mask.nonzero()
      - at::nonzero(nans)
      - ties.t().nonzero()
      - idx.nonzero()
      - (x > 9).nonzero()
      - f0.nonzero()
      - hollow.nonzero()

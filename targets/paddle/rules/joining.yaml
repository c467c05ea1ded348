# Joining, repeating and reordering.
version: 1
rules:
  - id: maths.cat
    function: at::cat
    overloads: ["ITensorListRef, int64_t"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::cat({x, y})
      - torch::cat({xt, col, strided}, -1)
      - at::cat({xi, xh, mask})
      - at::cat({nhwc, nhwc}, 1)
      - at::cat({nhwc, image})
      - at::cat({at::empty({0}), x, hollow})
      - at::cat({x})
      - at::cat(std::vector<at::Tensor>{v, one})
      - at::cat(x.unbind(1))
      - at::cat(std::vector<at::Tensor>())
      - at::cat({x, w})
      - at::cat({f0, f0})
      - at::cat({x, y}, 2)

  - id: maths.stack
    function: at::stack
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - at::stack({x, y})
      - torch::stack({xt, xi}, -1)
      - at::stack({f0, d0})
      - at::stack({hollow, hollow}, 1)
      - at::stack({x, col})
      - at::stack({x, y}, 3)

  - id: maths.repeat
    method: at::Tensor::repeat
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.repeat({2, 1})
      - xt.repeat({2, 1, 3})
      - col.repeat({1, 4})
      - x.repeat({1, 1})
      - f0.repeat({3})
      - v.repeat({0})
      - x.repeat({2})

  - id: maths.flip
    function: at::flip
    method: at::Tensor::flip
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.flip({0})
      - at::flip(permuted, {-1, 0})
      - xh.flip(1)
      - f0.flip(0)
      - x.flip({0, 0})

  - id: maths.roll
    function: at::roll
    method: at::Tensor::roll
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.roll(1)
      - at::roll(xb, {-1, 6}, {0, 1})
      - values_of(xt.roll(1, 1))
      - hollow.roll(1, 0)
      - x.roll({1, 2})

  - id: maths.triangle
    function: [at::tril, at::triu]
    method: [at::Tensor::tril, at::Tensor::triu, at::Tensor::tril_, at::Tensor::triu_]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.tril()
      - at::triu(cube, 1)
      - mask.tril(-1)
      - nans.triu(2)
      - v.tril()
      - xt.tril_()
      - strided.triu_(-1)

  - id: maths.hstack
    function: [at::hstack, at::vstack, at::dstack, at::column_stack, at::meshgrid]
    to: opferry::$name($args)
    include: opferry/ops/arranging.h
    examples:
      - at::hstack({v, f0})
      - at::hstack({x, col})
      - at::vstack({v, x})
      - at::dstack({v, v})
      - at::dstack({x, xi})
      - at::column_stack({idx, x})
      - at::vstack(std::vector<at::Tensor>())
      - at::meshgrid({v, one, x[0]})
      - at::meshgrid({v, x.select(1, 0), f0}, "xy")
      - at::meshgrid({v, idx})
      - at::meshgrid({v, v}, "ji")

  - id: maths.tile
    function: [at::tile, at::diff]
    method: [at::Tensor::tile, at::Tensor::diff]
    to: opferry::$name($self, $args)
    include: opferry/ops/arranging.h
    examples:
      - x.tile({2})
      - at::tile(v, {2, 1, 3})
      - xt.diff()
      - at::diff(xi, 2, 0)
      - mask.diff()
      - x.diff(9)
      - idx.diff(1, 0, at::zeros({1}, at::kLong))
      - x.diff(1, 1, {}, col)
      - x.diff(0, 1, col)
      - f0.diff()

  - id: maths.diagonal
    function: [at::diagonal, at::diag, at::diag_embed, at::trace]
    method:
      [at::Tensor::diagonal, at::Tensor::diag, at::Tensor::diag_embed, at::Tensor::trace,
       at::Tensor::fill_diagonal_]
    to: opferry::$name($self, $args)
    include: opferry/ops/diagonals.h
    examples:
      - x.diagonal()
      - at::diagonal(permuted, -1, 2, 0)
      - x.diagonal(9)
      - x.diagonal(0, 1, -1)
      - v.diag(-1)
      - at::diag(xt, 1)
      - cube.diag()
      - x.diag_embed()
      - at::diag_embed(x, 1, 2, 0)
      - x.trace()
      - at::trace(xc)
      - xt.fill_diagonal_(0)
      - image.view({40, 3}).fill_diagonal_(9, true)
      - at::ones({2, 2, 2}).fill_diagonal_(5)
      - cube.fill_diagonal_(1)

  - id: maths.tril_indices
    function: [at::tril_indices, at::triu_indices]
    overloads: ["int64_t, int64_t, int64_t, TensorOptions"]
    to: opferry::$name($args)
    include: opferry/ops/diagonals.h
    examples:
      - at::tril_indices(3, 4)
      - torch::triu_indices(4, 3, 1, at::kInt)
      - at::triu_indices(2, 2, 5)
      - at::tril_indices(2, 2, 0, at::device(at::kCPU))
      - at::tril_indices(-1, 2)

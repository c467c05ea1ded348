# Matrix products.
version: 1
rules:
  - id: maths.matmul
    function: at::matmul
    method: at::Tensor::matmul
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.matmul(w)
      - at::matmul(cube, w)
      - v.matmul(w)
      - permuted.matmul(v)
      - v.matmul(v)
      - at::matmul(x, image)
      - at::matmul(xi.view({3, 1, 4, 1}), xi.view({4, 1, 3}))
      - hollow.t().matmul(hollow)
      - x.matmul(y)
      - x.matmul(f0)

  - id: maths.mm
    function: [at::mm, at::bmm, at::mv, at::dot, at::outer]
    method: [at::Tensor::mm, at::Tensor::bmm, at::Tensor::mv, at::Tensor::dot, at::Tensor::outer]
    overloads: ["Tensor"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.mm(w)
      - at::mm(xt.t(), strided)
      - xh.mm(xh.t())
      - xb.t().mm(xb)
      - xl.mm(xl.t())
      - xu.mm(xu.t())
      - hollow.mm(w)
      - xd.mm(w)
      - x.mm(v)
      - cube.bmm(permuted.transpose(1, 2))
      - at::bmm(cube, w.unsqueeze(0))
      - x.mv(v)
      - at::dot(v, x[0])
      - at::outer(v, idx)

  - id: maths.addmm
    function: [at::addmm, at::baddbmm]
    method: [at::Tensor::addmm, at::Tensor::baddbmm, at::Tensor::addmm_, at::Tensor::baddbmm_]
    overloads: ["Tensor, Tensor, Scalar, Scalar"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - col.addmm(x, w)
      - at::addmm(f0, x, w, 0.5, 2)
      - at::addmm(nans.narrow(1, 0, 2), x, w, 0)
      - at::addmm(v, x, w)
      - at::addmm(d0, x, w)
      - at::baddbmm(col, cube, cube.transpose(1, 2), 2)
      - y.narrow(1, 1, 2).addmm_(x, w)
      - xt.narrow(1, 0, 3).addmm_(x, y.t(), 0, -1)
      - col.addmm_(x, w)
      - permuted.narrow(2, 0, 3).baddbmm_(cube, cube.transpose(1, 2))

  - id: maths.addmv
    function: [at::addmv, at::addr, at::addbmm]
    method:
      [at::Tensor::addmv, at::Tensor::addr, at::Tensor::addbmm, at::Tensor::addmv_,
       at::Tensor::addr_, at::Tensor::addbmm_]
    to: opferry::$name($self, $args)
    include: opferry/ops/products.h
    examples:
      - idx.to(at::kFloat).addmv(x, v)
      - at::addmv(f0, x, v, 0.5, 2)
      - at::addmv(v, x, v)
      - xt.addr(idx, v, 2, 3)
      - nans.addr(idx, v, 0)
      - at::addr(l0, idx, idx, 0.5)
      - col.addbmm(cube, cube.transpose(1, 2), 2, 0.5)
      - y.select(1, 0).addmv_(x, v)
      - strided.addr_(idx, v)
      - y.narrow(1, 0, 3).addbmm_(cube, cube.transpose(1, 2))

  - id: maths.addmv_out
    function: [at::addmv_out, at::addr_out, at::addbmm_out, at::cross_out]
    to: opferry::$name($args)
    include: opferry/ops/products.h
    examples:
      - "{ auto out = at::empty({0}); return at::addmv_out(out, one, x, v); }"
      - at::addr_out(y, x, idx, v)
      - "{ auto out = at::empty({0}); return at::addbmm_out(out, one, cube, cube.transpose(1, 2)); }"
      - at::cross_out(xt, x, y)

  - id: maths.linear
    function: [at::linear, torch::nn::functional::linear]
    to: opferry::$name($args)
    include: opferry/ops/products.h
    examples:
      - at::linear(x, y)
      - at::linear(xh, xh, xh.select(1, 0))
      - at::linear(cube, y, col.select(1, 0))
      - at::linear(v, y, one)
      - torch::nn::functional::linear(permuted, y, one)
      - at::linear(x, y, undefined)
      - at::linear(x, w)

  - id: maths.cross
    function: at::cross
    method: at::Tensor::cross
    to: opferry::$name($self, $args)
    include: opferry/ops/products.h
    examples:
      - x.cross(xt)
      - at::cross(xi.t(), xi.t().flip(0), -1)
      - x.cross(col, 0)
      - x.cross(y, 1)
      - w.cross(w)
      - x.cross(xd)

  - id: maths.linalg_cross
    function: at::linalg_cross
    to: opferry::$name($args)
    include: opferry/ops/products.h
    examples:
      - at::linalg_cross(x.t(), col.t())

  - id: maths.einsum
    function: at::einsum
    params: [equation, tensors, path]
    when: {path: omitted}
    to: opferry::$name($args)
    include: opferry/ops/einsum.h
    examples:
      - values_of(at::einsum("ij,jk->ik", {x, w}))
      - values_of(at::einsum("bij, bkj -> kbi", {cube, permuted}))
      - values_of(at::einsum("...j,jk", {cube, w}))
      - values_of(at::einsum("...ij,...j->...i", {cube, v}))
      - values_of(at::einsum("i,j", {v, idx}))
      - values_of(at::einsum("ij,ij->", {x, col}))
      - values_of(at::einsum("ij,jk,il->lk", {x, w, y}))
      - values_of(at::einsum("ij->j", {xi}))
      - at::einsum("ba", {x})
      - at::einsum("ii->i", {x.narrow(1, 0, 3)})
      - at::einsum("ij,jk->ik", {x, y})
      - at::einsum("ij->k", {x})
      - at::einsum("i", {x})
      - at::einsum("ij,jk->ik", {xd, w})

  - id: maths.tensordot
    function: at::tensordot
    to: opferry::$name($args)
    include: opferry/ops/einsum.h
    examples:
      - at::tensordot(cube, x, {1, 2}, {0, 1})
      - at::tensordot(x, cube, {-1}, {2})
      - at::tensordot(v, x, {}, {})
      - at::tensordot(x, y, {0}, {1})

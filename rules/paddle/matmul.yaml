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

  - id: maths.mm_out
    function: [at::mm_out, at::bmm_out, at::matmul_out, at::addmm_out]
    overloads: ["Tensor, Tensor, Tensor", "Tensor, Tensor, Tensor, Tensor, Scalar, Scalar"]
    to: opferry::$name($args)
    include: opferry/ops.h
    examples:
      - "{ auto out = y.narrow(1, 1, 2); return at::mm_out(out, x, w); }"
      - "{ auto out = at::empty({0}); torch::mm_out(out, x, w); return out; }"
      - "{ auto out = at::empty({3, 2}, at::kDouble); return at::mm_out(out, x, w); }"
      - "{ auto out = at::empty({2, 3, 3}); return at::bmm_out(out, cube, cube.transpose(1, 2)); }"
      - "{ auto out = at::empty({2, 3, 2}); return at::matmul_out(out, cube, w); }"
      - "{ auto out = at::ones({3, 2}); return at::addmm_out(out, out, x, w, 2, 3); }"

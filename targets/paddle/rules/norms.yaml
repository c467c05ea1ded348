# The rarer norms and moments.
version: 1
rules:
  - id: maths.vector_norm
    function: [at::linalg_vector_norm, at::cosine_similarity]
    to: opferry::$name($args)
    include: opferry/ops/norms.h
    examples:
      - at::linalg_vector_norm(x)
      - at::linalg_vector_norm(cube, 1, {0, 2}, true)
      - at::linalg_vector_norm(xh, 2, 1, false, at::kFloat)
      - at::linalg_vector_norm(hollow, INFINITY)
      - at::linalg_vector_norm(xi)
      - at::cosine_similarity(x, y)
      - at::cosine_similarity(ties, v, -1, 2.0)

  - id: maths.linalg_norm
    function: at::linalg_norm
    overloads: ["Tensor, optional<Scalar>, OptionalIntArrayRef, bool, optional<ScalarType>"]
    params: [input, order, dim, keepdim, dtype]
    when: {order: [omitted, nullopt_t]}
    to: opferry::$name($args)
    include: opferry/ops/norms.h
    examples:
      - at::linalg_norm(cube)
      - at::linalg_norm(cube, std::nullopt, {0, 1}, true)

  - id: maths.linalg_norm_of_order
    function: at::linalg_norm
    overloads: ["Tensor, optional<Scalar>, OptionalIntArrayRef, bool, optional<ScalarType>"]
    caveat: The norm of a matrix throws NotImplementedError for the orders 2 and -2.
    to: opferry::$name($args)
    include: opferry/ops/norms.h
    examples:
      - at::linalg_norm(x, 2, -1)
      - at::linalg_norm(v, 3)
      - at::linalg_norm(x, 1)
      - at::linalg_norm(cube, -INFINITY, {2, 0}, true)
      - at::linalg_norm(x, 3)
      - at::linalg_norm(cube, 1)

  - id: maths.frobenius_norm
    function: at::frobenius_norm
    to: opferry::$name($args)
    include: opferry/ops/norms.h
    examples:
      - at::frobenius_norm(x, 1)
      - torch::frobenius_norm(cube, {2, 0}, true)
      - at::frobenius_norm(cube, {0, 1, 2})

  - id: maths.dist
    function: [at::dist, at::nansum]
    method: [at::Tensor::dist, at::Tensor::nansum]
    to: opferry::$name($self, $args)
    include: opferry/ops/norms.h
    examples:
      - x.dist(v)
      - at::dist(x, xd, 1)
      - nans.nansum(1)
      - at::nansum(xi)

  - id: maths.var_mean
    function: [at::var_mean, at::std_mean]
    overloads:
      - "Tensor, bool"
      - "Tensor, int"
      - "Tensor, OptionalIntArrayRef, bool, bool"
      - "Tensor, OptionalIntArrayRef, optional<Scalar>, bool"
    to: opferry::$name($args)
    include: opferry/ops/norms.h
    examples:
      - at::var_mean(x)
      - at::var_mean(cube, {2, 0}, false, true)
      - at::std_mean(xd, 1)
      - at::std_mean(x, false)

  - id: maths.cdist
    function: at::cdist
    to: opferry::$name($args)
    include: opferry/ops/norms.h
    examples:
      - at::cdist(x, y)
      - at::cdist(cube, xt, 1)
      - at::cdist(x, w)

  - id: maths.layer_norm
    function: at::layer_norm
    to: opferry::layer_norm($args)
    include: opferry/deterministic/layer_norm.h
    examples:
      - at::layer_norm(xt, {4})
      - torch::layer_norm(cube, {3, 4}, pos, y, 0.1)
      - at::layer_norm(xh, {4}, {}, xh[0])
      - at::layer_norm(x, {3})
      - at::layer_norm(x, {4}, one)
      - at::layer_norm(xi, {4})

  - id: maths.rms_norm
    function: at::rms_norm
    to: opferry::rms_norm($args)
    include: opferry/ops/layer_norm.h
    examples:
      - at::rms_norm(xt, {4}, v)
      - at::rms_norm(xh * 1e-3, {4})
      - at::rms_norm(xb, {3, 4}, xb, 0.5)

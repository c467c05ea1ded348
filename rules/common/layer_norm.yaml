# The two halves of layer normalisation. The kernel library serves them on every target.
version: 1
rules:
  - id: layer_norm.native
    function: at::native_layer_norm
    to: opferry::native_layer_norm($args)
    include: opferry/kernel_ops/layer_norm.h
    examples:
      - at::native_layer_norm(xt, {4}, v, y[0], 1e-5)
      - at::native_layer_norm(cube, {3, 4}, {}, {}, 0.1)
      - at::native_layer_norm(xd, {3, 4}, xd, {}, 0)
      - at::native_layer_norm(xb, {4}, v, v, 1e-5)
      - at::native_layer_norm(hollow, {4}, v, v, 1e-5)
      - at::native_layer_norm(x, {4}, xd[0], {}, 1e-5)
      - at::native_layer_norm(x, {3}, {}, {}, 1e-5)

  - id: layer_norm.backward
    function: at::native_layer_norm_backward
    to: opferry::native_layer_norm_backward($args)
    include: opferry/kernel_ops/layer_norm.h
    examples:
      - "{ const auto [out, mean, rstd] = at::native_layer_norm(xt, {4}, v, v, 1e-5); return at::native_layer_norm_backward(strided, xt, {4}, mean, rstd, v, v, {true, true, true}); }"
      - "{ const auto [out, mean, rstd] = at::native_layer_norm(x, {3, 4}, {}, {}, 0.1); return std::get<0>(at::native_layer_norm_backward(y, x, {3, 4}, mean, rstd, {}, {}, {true, false, false})); }"
      - std::get<0>(at::native_layer_norm_backward(y, x, {4}, col, col, v, v, {false, true, false})).defined()
      - at::native_layer_norm_backward(y, x, {3}, col, col, v, v, {true, true, true})

# Operators that the runtime does not serve, with the nearest thing to do.
version: 1
rules:
  - id: maths.layers
    api:
      - at::conv_*
      - at::convolution_*
      - at::max_pool*
      - at::avg_pool*
      - at::adaptive_*
      - at::batch_norm*
      - at::native_layer_norm_*
      - at::group_norm
      - at::dropout*
      - at::embedding_*
      - at::grid_sampler*
      - at::upsample_*
      - at::scaled_dot_product_attention
    unsupported: the layers of a network are not converted
    hint: >-
      Call the layer in Python with paddle.nn.functional, or its kernel in paddle::experimental,
      whose arguments and defaults differ.
    examples:
      - at::max_pool2d(image, 2)

  - id: maths.linear_algebra
    api:
      [at::linalg_*, at::fft_*, at::special_*, at::inverse, at::Tensor::inverse, at::svd,
       at::Tensor::svd, at::det, at::Tensor::det, at::cholesky*, at::Tensor::cholesky*, at::qr]
    unsupported: decompositions, transforms and special functions are not converted
    hint: >-
      Compute it in Python with paddle.linalg or paddle.fft, or call its kernel in
      paddle::experimental on a contiguous tensor.
    examples:
      - at::linalg_det(x)

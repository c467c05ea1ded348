# Activations, and the calls of torch::nn::functional that have a plain counterpart.
version: 1
rules:
  - id: maths.gelu
    function:
      [at::gelu, at::silu, at::softplus, at::log_sigmoid, at::leaky_relu, at::elu, at::gelu_,
       at::silu_, at::leaky_relu_, at::elu_, at::gelu_out, at::silu_out, at::softplus_out,
       at::leaky_relu_out, at::elu_out]
    to: opferry::$name($args)
    include: opferry/ops/activations.h
    examples:
      - at::gelu(xt)
      - at::gelu(xd, "tanh")
      - at::gelu(x, "erf")
      - at::gelu(xi)
      - at::silu(xb)
      - at::silu(nans)
      - at::softplus(x * 20)
      - at::softplus(nans, 2, 1)
      - at::log_sigmoid(xt * 50)
      - at::leaky_relu(xh)
      - at::elu(x, 0.5, 2, 3)
      - at::gelu_(x)
      - at::silu_(strided)
      - at::leaky_relu_(x, 0.2)
      - at::elu_(x)
      - at::gelu_out(y, x, "tanh")
      - at::silu_out(y, x)
      - at::softplus_out(xd, x)
      - at::leaky_relu_out(y, x)
      - at::elu_out(y, x)

  - id: maths.activation_backward
    function:
      [at::gelu_backward, at::silu_backward, at::sigmoid_backward, at::tanh_backward,
       at::threshold_backward]
    to: opferry::$name($args)
    include: opferry/ops/activations.h
    examples:
      - at::gelu_backward(y, x)
      - at::gelu_backward(y, x, "tanh")
      - at::silu_backward(xd, xd)
      - at::sigmoid_backward(v, pos)
      - at::tanh_backward(xt, x)
      - at::threshold_backward(xt, nans, 0)

  - id: functional.silu
    function: torch::nn::functional::silu
    to: opferry::$name($args)
    include: opferry/ops/activations.h
    examples:
      - torch::nn::functional::silu(x)

  - id: functional.gelu
    function:
      [torch::nn::functional::gelu, torch::nn::functional::relu, torch::nn::functional::leaky_relu,
       torch::nn::functional::softplus, torch::nn::functional::elu]
    params: [input, options]
    when: {options: omitted}
    to: opferry::$name($args)
    include: opferry/ops/activations.h
    examples:
      - torch::nn::functional::gelu(x)
      - torch::nn::functional::relu(x)
      - torch::nn::functional::leaky_relu(x)
      - torch::nn::functional::softplus(x)
      - torch::nn::functional::elu(x)

  - id: functional.normalize
    function:
      [torch::nn::functional::normalize, torch::nn::functional::softmax,
       torch::nn::functional::log_softmax]
    to: opferry::$name($args)
    include: opferry/ops/functional.h
    examples:
      - torch::nn::functional::normalize(x)
      - torch::nn::functional::normalize(ties * 0)
      - torch::nn::functional::softmax(x, 1)
      - "{ namespace F = torch::nn::functional; return F::log_softmax(x, F::LogSoftmaxFuncOptions(0)); }"

  - id: functional.normalize_options_type
    type: torch::nn::functional::NormalizeFuncOptions
    to: opferry::NormalizeFuncOptions
    include: opferry/ops/functional.h
    examples:
      - torch::nn::functional::NormalizeFuncOptions().eps()

  - id: functional.softmax_options_type
    type: [torch::nn::functional::SoftmaxFuncOptions, torch::nn::functional::LogSoftmaxFuncOptions]
    to: opferry::SoftmaxFuncOptions
    include: opferry/ops/functional.h
    examples:
      - torch::nn::functional::SoftmaxFuncOptions(1).dim()

  - id: functional.normalize_options
    constructor: torch::nn::functional::NormalizeFuncOptions
    method:
      [torch::nn::functional::NormalizeFuncOptions::p,
       torch::nn::functional::NormalizeFuncOptions::dim,
       torch::nn::functional::NormalizeFuncOptions::eps]
    keep: true
    examples:
      - "{ namespace F = torch::nn::functional; return F::normalize(cube, F::NormalizeFuncOptions().p(1).dim(-1).eps(3)); }"

  - id: functional.softmax_options
    constructor:
      [torch::nn::functional::SoftmaxFuncOptions, torch::nn::functional::LogSoftmaxFuncOptions]
    method:
      [torch::nn::functional::SoftmaxFuncOptions::dim,
       torch::nn::functional::SoftmaxFuncOptions::dtype,
       torch::nn::functional::LogSoftmaxFuncOptions::dim,
       torch::nn::functional::LogSoftmaxFuncOptions::dtype]
    keep: true
    examples:
      - "{ namespace F = torch::nn::functional; return F::softmax(xh, F::SoftmaxFuncOptions(1).dtype(at::kFloat)); }"

  - id: maths.glu
    function: at::glu
    to: opferry::$name($args)
    include: opferry/ops/activations.h
    examples:
      - at::glu(x)
      - at::glu(x, 0)

  - id: maths.softmax_backward
    function: at::_softmax_backward_data
    to: opferry::softmax_backward($args)
    include: opferry/ops/activations.h
    examples:
      - at::_softmax_backward_data(xt, x.softmax(1), 1, at::kFloat)

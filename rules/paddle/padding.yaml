# Padding.
version: 1
rules:
  - id: maths.constant_pad_nd
    function: at::constant_pad_nd
    to: opferry::$name($args)
    include: opferry/ops/padding.h
    examples:
      - at::constant_pad_nd(x, {1, 2})
      - torch::constant_pad_nd(xh, {0, 1, 2, 0}, 0.1)
      - at::constant_pad_nd(xt, {-1, 2, 1, -1}, 7)
      - at::constant_pad_nd(nhwc, {1, 1})
      - at::constant_pad_nd(xt, {0, 0})
      - at::constant_pad_nd(hollow, {0, 0, 1, 0}, 1)
      - at::constant_pad_nd(x, {1})
      - at::constant_pad_nd(x, {-5, 0})

  - id: maths.pad
    function: torch::nn::functional::pad
    to: opferry::$name($args)
    include: opferry/ops/padding.h
    examples:
      - "{ namespace F = torch::nn::functional; return F::pad(x, F::PadFuncOptions({1, 0, 0, 2})); }"

  - id: maths.pad_options_type
    type: torch::nn::functional::PadFuncOptions
    to: opferry::PadFuncOptions
    include: opferry/ops/padding.h
    examples:
      - torch::nn::functional::PadFuncOptions({1, 0}).pad()

  - id: maths.pad_options
    constructor: torch::nn::functional::PadFuncOptions
    method: [torch::nn::functional::PadFuncOptions::value, torch::nn::functional::PadFuncOptions::pad]
    keep: true
    examples:
      - torch::nn::functional::pad(v, torch::nn::functional::PadFuncOptions({1, 1}).value(9))

  - id: maths.pad_by_mode
    function: at::pad
    to: opferry::$name($args)
    include: opferry/ops/padding.h
    examples:
      - at::pad(x, {1, 2}, "constant", 7)
      - at::pad(x, {3, 1}, "reflect")
      - at::pad(nhwc, {2, -1, 1, 3}, "reflect")
      - at::pad(cube, {5, 0, -1, 2}, "replicate")
      - at::pad(xi, {4, 1}, "circular")
      - at::pad(cube, {-1, 2}, "circular")
      - at::pad(x, {4, 0}, "reflect")
      - at::pad(v, {1, 1}, "replicate")
      - at::pad(x, {1, 1}, "reflect", 1)
      - at::pad(x, {1, 1}, "mirror")

  - id: maths.pad_constant
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    when: {mode: kConstant}
    ignore: [mode]
    to: $self.mode("constant")
    examples:
      - torch::nn::functional::pad(x, torch::nn::functional::PadFuncOptions({2, 1}).mode(torch::kConstant))

  - id: maths.pad_reflect
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    when: {mode: kReflect}
    ignore: [mode]
    to: $self.mode("reflect")
    examples:
      - torch::nn::functional::pad(x, torch::nn::functional::PadFuncOptions({2, 1}).mode(torch::kReflect))

  - id: maths.pad_replicate
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    when: {mode: kReplicate}
    ignore: [mode]
    to: $self.mode("replicate")
    examples:
      - torch::nn::functional::pad(x, torch::nn::functional::PadFuncOptions({2, 1}).mode(torch::kReplicate))

  - id: maths.pad_circular
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    when: {mode: kCircular}
    ignore: [mode]
    to: $self.mode("circular")
    examples:
      - torch::nn::functional::pad(x, torch::nn::functional::PadFuncOptions({2, 1}).mode(torch::kCircular))

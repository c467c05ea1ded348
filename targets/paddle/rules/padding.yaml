# The modes of padding.
version: 1
rules:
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

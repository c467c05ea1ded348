# Joining, padding, repeating and reordering.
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

  - id: maths.concat
    function: [at::concat, at::concatenate]
    overloads: ["TensorList, int64_t"]
    to: opferry::cat($args)
    include: opferry/ops.h
    examples:
      - at::concat({x, y}, 1)
      - at::concatenate({v, v})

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

  - id: maths.constant_pad_nd
    function: at::constant_pad_nd
    to: opferry::$name($args)
    include: opferry/ops.h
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
    include: opferry/ops.h
    examples:
      - "{ namespace F = torch::nn::functional; return F::pad(x, F::PadFuncOptions({1, 0, 0, 2})); }"

  - id: maths.pad_options_type
    type: torch::nn::functional::PadFuncOptions
    to: opferry::PadFuncOptions
    include: opferry/ops.h
    examples:
      - torch::nn::functional::PadFuncOptions({1, 0}).pad()

  - id: maths.pad_options
    constructor: torch::nn::functional::PadFuncOptions
    method: [torch::nn::functional::PadFuncOptions::value, torch::nn::functional::PadFuncOptions::pad]
    keep: true
    examples:
      - torch::nn::functional::pad(v, torch::nn::functional::PadFuncOptions({1, 1}).value(9))

  - id: maths.pad_constant_mode
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    when: {mode: kConstant}
    ignore: [mode]
    to: $self
    examples:
      - >-
        { namespace F = torch::nn::functional;
        return F::pad(x, F::PadFuncOptions({1, 0}).mode(torch::kConstant).value(2)); }

  - id: maths.pad_other_modes
    method: torch::nn::functional::PadFuncOptions::mode
    unsupported: only constant padding is converted
    hint: Join flipped or repeated edges with cat, or pad in Python with paddle.nn.functional.pad.
    examples:
      - torch::nn::functional::PadFuncOptions({1, 1}).mode(torch::kReflect).pad()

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
    method: [at::Tensor::tril, at::Tensor::triu]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.tril()
      - at::triu(cube, 1)
      - mask.tril(-1)
      - nans.triu(2)
      - v.tril()

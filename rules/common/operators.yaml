# The operators that every target has: sums, constant padding, slices, and a tensor's text.
version: 1
rules:
  - id: maths.sum
    function: at::sum
    method: at::Tensor::sum
    overloads: ["optional<ScalarType>", "OptionalIntArrayRef, bool, optional<ScalarType>"]
    to: opferry::$name($self, $args)
    include: opferry/ops.h
    examples:
      - x.sum()
      - at::sum(x, 1)
      - x.sum(0, true)
      - x.sum({0})
      - cube.sum({-1, 0})
      - permuted.sum({1}, true, at::kDouble)
      - x.sum(at::kInt)
      - x.sum(std::vector<int64_t>{1})
      - x.sum(at::IntArrayRef())
      - x.sum(std::nullopt, true)
      - image.view({2, 1, 3, 1, 2, 2, 1, 5}).sum({2, 5})
      - xu.sum()
      - xc.sum(1)
      - xs.sum(0)
      - xi.sum()
      - mask.sum()
      - xh.sum(1)
      - xb.sum()
      - nans.sum(1)
      - hollow.sum(0)
      - hollow.sum(1)
      - f0.sum(0)
      - x.sum(2)
      - x.sum({1, -1})
      - at::full({200000, 2}, 1001.0).sum(0)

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

  - id: maths.pad_constant
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    when: {mode: kConstant}
    ignore: [mode]
    to: $self.mode("constant")
    examples:
      - torch::nn::functional::pad(x, torch::nn::functional::PadFuncOptions({2, 1}).mode(torch::kConstant))

  - id: index.types
    type: [at::indexing::Slice, at::indexing::TensorIndex]
    to: opferry::indexing::$name
    include: opferry/ops.h
    examples:
      - "{ using namespace torch::indexing; return x.index({Slice(0, 2)}); }"
      - "{ std::vector<at::indexing::TensorIndex> at_row{1}; return x.index(at_row); }"

  - id: index.constants
    constant: [at::indexing::None, at::indexing::Ellipsis]
    to: opferry::indexing::$name
    include: opferry/ops.h
    examples:
      - x.index({torch::indexing::None})
      - x.index({at::indexing::Ellipsis, 0})

  - id: index.entries
    constructor: [at::indexing::Slice, at::indexing::TensorIndex]
    keep: true
    examples:
      - "{ using namespace torch::indexing; return x.index({Slice(x.size(0) - 2, x.size(0)), 1}); }"
      - "{ using namespace torch::indexing; return x.index({Slice(0, 1, 0)}); }"
      - x.index({".."})

  - id: tensor.print
    operator: at::Tensor::operator<<
    unless: {self: Tensor}
    keep: true
    caveat: The values are laid out differently.
    include: opferry/print.h
    examples:
      - |
        {
          std::ostringstream out;
          out << torch::tensor({{17, 23}, {41, 59}}).t() << undefined;
          const std::string text = out.str();
          return std::make_tuple(text.find("41") < text.find("23"),
                                 text.find("59") < text.find("CPULong"),
                                 text.substr(text.size() - 22));
        }

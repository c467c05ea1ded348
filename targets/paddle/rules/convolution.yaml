# Convolutions, in the form of ATen and in that of torch::nn::functional.
version: 1
rules:
  - id: maths.convolution
    function:
      [at::conv1d, at::conv2d, at::conv3d, at::conv_transpose1d, at::conv_transpose2d,
       at::conv_transpose3d, at::convolution]
    to: opferry::$name($args)
    include: opferry/ops/convolution.h
    examples:
      - at::conv1d(cube, ties.view({2, 3, 2}))
      - torch::conv1d(xt, ties.view({3, 1, 4}), col.view(-1), 1, "same", 2, 3)
      - at::conv2d(image, ties.view({1, 3, 2, 2}), {})
      - at::conv2d(nhwc, ties.view({3, 1, 2, 2}), col.view(-1), {2, 1}, {1, 2}, {1, 2}, 3)
      - at::conv2d(xh.view({1, 3, 4}), ties.to(at::kHalf).view({3, 1, 2, 2}), std::nullopt, 1, "valid")
      - at::conv2d(image.slice(0, 0, 0), ties.view({1, 3, 2, 2}))
      - at::conv3d(image.to(at::kDouble), xd.view({1, 2, 1, 2, 3}), undefined, 2, 1)
      - at::conv_transpose1d(cube, ties.view({3, 2, 2}), {}, 3, 1, 2)
      - at::conv_transpose2d(nhwc, ties.view({3, 1, 2, 2}), col.view(-1), 1, 1, 2, 3, 3)
      - at::conv_transpose3d(image, ties.view({2, 1, 1, 2, 3}), one, {1, 2, 3})
      - at::convolution(cube, ties.view({3, 2, 2}), {}, 2, 1, 1, true, 1, 1)
      - at::conv2d(image, ties.view({1, 2, 3, 2}))
      - at::conv2d(image, xd.view({1, 3, 2, 2}))
      - at::conv2d(image, ties.view({1, 3, 2, 2}), v)
      - at::conv2d(image, ties.view({1, 3, 2, 2}), {}, 2, "same")
      - at::conv2d(image, ties.view({1, 3, 2, 2}), {}, 1, "full")
      - at::conv2d(image, ties.view({1, 3, 2, 2}), {}, {1, 1, 1})
      - at::conv2d(x, ties.view({1, 3, 2, 2}))

  - id: functional.convolution
    function:
      - torch::nn::functional::conv1d
      - torch::nn::functional::conv2d
      - torch::nn::functional::conv3d
      - torch::nn::functional::conv_transpose1d
      - torch::nn::functional::conv_transpose2d
      - torch::nn::functional::conv_transpose3d
    to: opferry::functional::$name($args)
    include: opferry/ops/functional_convolution.h
    examples:
      - torch::nn::functional::conv2d(image, ties.view({1, 3, 2, 2}))
      - torch::nn::functional::conv3d(image, ties.view({1, 2, 1, 2, 3}), {})
      - &conv1d "{ namespace F = torch::nn::functional; return F::conv1d(cube, ties.view({3, 1, 4}), F::Conv1dFuncOptions().groups(3).bias(col.view(-1)).padding(2).stride(2)); }"
      - &conv2d "{ namespace F = torch::nn::functional; return F::conv2d(image, ties.view({1, 3, 2, 2}), F::Conv2dFuncOptions().padding({0, 2}).stride({2, 1}).dilation(std::vector<int64_t>{1, 3})); }"
      - &conv3d "{ namespace F = torch::nn::functional; return F::conv3d(image, ties.view({1, 2, 1, 2, 3}), F::Conv3dFuncOptions().padding(torch::kSame)); }"
      - &transposed1d "{ namespace F = torch::nn::functional; return F::conv_transpose1d(cube, ties.view({3, 1, 4}), F::ConvTranspose1dFuncOptions().groups(3).bias(col.view(-1))); }"
      - &transposed2d "{ namespace F = torch::nn::functional; return F::conv_transpose2d(image, ties.view({3, 1, 2, 2}), F::ConvTranspose2dFuncOptions().stride({2, 3}).padding(1).output_padding({1, 2})); }"
      - &transposed3d "{ namespace F = torch::nn::functional; return F::conv_transpose3d(image, ties.view({2, 1, 1, 2, 3}), F::ConvTranspose3dFuncOptions().dilation(2)); }"

  - id: functional.convolution_options_type
    type:
      - torch::nn::functional::Conv1dFuncOptions
      - torch::nn::functional::Conv2dFuncOptions
      - torch::nn::functional::Conv3dFuncOptions
      - torch::nn::functional::ConvFuncOptions
      - torch::nn::functional::ConvTranspose1dFuncOptions
      - torch::nn::functional::ConvTranspose2dFuncOptions
      - torch::nn::functional::ConvTranspose3dFuncOptions
      - torch::nn::functional::ConvTransposeFuncOptions
    to: opferry::$name
    include: opferry/ops/functional_convolution.h
    examples:
      - *conv1d
      - *conv2d
      - *conv3d
      - *transposed1d
      - *transposed2d
      - *transposed3d
      - torch::nn::functional::ConvFuncOptions<2>().groups()
      - torch::nn::functional::ConvTransposeFuncOptions<3>().bias()

  - id: functional.convolution_options
    constructor:
      [torch::nn::functional::ConvFuncOptions, torch::nn::functional::ConvTransposeFuncOptions]
    method:
      - torch::nn::functional::ConvFuncOptions::bias
      - torch::nn::functional::ConvFuncOptions::dilation
      - torch::nn::functional::ConvFuncOptions::groups
      - torch::nn::functional::ConvFuncOptions::padding
      - torch::nn::functional::ConvFuncOptions::stride
      - torch::nn::functional::ConvTransposeFuncOptions::bias
      - torch::nn::functional::ConvTransposeFuncOptions::dilation
      - torch::nn::functional::ConvTransposeFuncOptions::groups
      - torch::nn::functional::ConvTransposeFuncOptions::output_padding
      - torch::nn::functional::ConvTransposeFuncOptions::padding
      - torch::nn::functional::ConvTransposeFuncOptions::stride
    keep: true
    examples:
      - *conv1d
      - *conv2d
      - *transposed1d
      - *transposed2d
      - *transposed3d
      - |
        {
          torch::nn::functional::Conv2dFuncOptions options;
          options.padding({1, 2}).stride(2);
          options.groups() = 3;
          return torch::nn::functional::conv2d(image, ties.view({3, 1, 2, 2}), options);
        }

  - id: functional.named_padding
    constant: [torch::kSame, torch::kValid]
    to: opferry::$name
    include: opferry/ops/functional_convolution.h
    examples:
      - *conv3d
      - "{ namespace F = torch::nn::functional; return F::conv1d(cube, ties.view({2, 3, 2}), F::Conv1dFuncOptions().padding(torch::kValid).stride(2)); }"

  - id: functional.expanding_array_type
    type: torch::ExpandingArray
    to: opferry::ExpandingArray
    include: opferry/ops/func_options.h
    examples:
      - &expanded "{ const torch::ExpandingArray<3> each(7); return std::make_tuple(*each, each->at(1), each.size(), at::IntArrayRef(each).vec()); }"

  - id: functional.expanding_array
    constructor: torch::ExpandingArray
    conversion: torch::ExpandingArray
    method: torch::ExpandingArray::size
    operator: [torch::ExpandingArray::operator*, torch::ExpandingArray::operator->]
    keep: true
    examples:
      - *expanded
      - torch::ExpandingArray<2>({1, 2, 3}).size()

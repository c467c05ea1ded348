# The operators that only this target's runtime serves in this way, and the refusal of the rest.
version: 1
rules:
  - id: ffi.add_
    method: at::Tensor::add_
    to: opferry::add_($self, $args)
    include: opferry/ops.h
    examples:
      - x.add_(y)
      - strided.add_(v, 2)
      - x.select(1, 2).add_(1)
      - x.add_(x)
      - "{ const at::Tensor fixed = x; return &fixed.add_(0.5, -3) == &fixed; }"
      - x.add_(xd)
      - x.add_(d0)
      - xh.add_(x)
      - xb.add_(0.3)
      - xc.add_(xl, 100)
      - xu.add_(300)
      - mask.add_(mask.flatten().narrow(0, 1, 4).clone())
      - x.to(at::kComplexFloat).add_(y, 2).to(at::kDouble)
      - hollow.add_(1)
      - xi.add_(x)
      - xi.add_(1, 0.5)
      - f0.add_(one)
      - v.add_(x)
      - expanded.add_(1)
      - x.narrow(0, 0, 2).add_(x.narrow(0, 1, 2))

  - id: ffi.index
    method: at::Tensor::index
    overloads: ["initializer_list<TensorIndex>", "ArrayRef<TensorIndex>"]
    to: opferry::index($self, $args)
    include: opferry/ops.h
    examples:
      - x.index({1, -1})
      - "{ using namespace torch::indexing; return strided.index({Slice(), Slice(None, 3)}); }"
      - "{ using namespace torch::indexing; return cube.index({Slice(1, None), Ellipsis, Slice(None, -1, 2)}); }"
      - '{ using namespace torch::indexing; return x.index({None, "...", None}); }'
      - x.index({3})
      - x.index({0, 0, 0})

  - id: ffi.index_put_
    method: at::Tensor::index_put_
    overloads:
      - "initializer_list<TensorIndex>, Tensor"
      - "initializer_list<TensorIndex>, Scalar"
      - "ArrayRef<TensorIndex>, Tensor"
      - "ArrayRef<TensorIndex>, Scalar"
    to: opferry::index_put_($self, $args)
    include: opferry/ops.h
    examples:
      - x.index_put_({1}, 0)
      - "{ using namespace torch::indexing; return xt.index_put_({Slice(), 1}, idx); }"
      - x.index_put_({0}, v.view({1, 1, 4}))
      - xh.index_put_({0}, -1e9)
      - xc.index_put_({0}, 300)

  - id: ffi.index.by_tensor
    constructor: at::indexing::TensorIndex
    params: [index]
    when: {index: [Tensor, bool]}
    unsupported: only integers, slices, None and an ellipsis can be indices
    hint: Gather in a kernel of your own, or in Python before the call.
    examples:
      - x.index({idx})
      - x.index({true})

  - id: ffi.pad
    function: at::pad
    params: [tensor, pad, mode, value]
    when: {mode: omitted}
    to: opferry::pad($args)
    include: opferry/ops/padding.h
    examples:
      - at::pad(x, {1, 2})

  - id: ffi.pad.by_mode
    function: [at::pad, torch::stable::pad]
    to: opferry::pad($args)
    include: opferry/ops/padding.h
    caveat: Any mode but "constant" throws.
    examples:
      - at::pad(x, {1, 2}, "constant", 7)
      - |
        #include <torch/csrc/stable/ops.h>
        aten_of(torch::stable::pad(stable_of(x), {1, 0}, "constant", 2))

  - id: ffi.pad.other_mode
    method: torch::nn::functional::PadFuncOptions::mode
    params: [mode]
    unless: {mode: kConstant}
    unsupported: only padding with a constant is converted
    hint: Pad in Python before the call.
    examples:
      - torch::nn::functional::PadFuncOptions({2, 1}).mode(torch::kReflect).value()

  - id: ffi.stable.sum
    function: torch::stable::sum
    params: [tensor, dims, keepdim, dtype]
    defaults: {dims: "std::nullopt", keepdim: "false", dtype: "std::nullopt"}
    to: opferry::sum($tensor, $dims, $keepdim, $dtype)
    include: opferry/ops.h
    examples:
      - |
        #include <torch/csrc/stable/ops.h>
        aten_of(torch::stable::sum(stable_of(xi)))

  - id: ffi.joining
    function: [at::cat, at::stack]
    unsupported: the runtime does not join tensors
    hint: Make the result with at::empty, and copy_ each part into a narrow() or a select() of it.
    examples: ["at::cat({x, x})", "at::stack({x, x})"]

  - id: ffi.index_select
    function: at::index_select
    method: at::Tensor::index_select
    unsupported: the runtime does not gather rows
    hint: Pass the indices to your kernel and read through them, or gather in Python.
    examples: ["x.index_select(0, xl.view(-1))"]

  - id: ffi.addmm
    function: at::addmm
    method: [at::Tensor::addmm, at::Tensor::addmm_]
    unsupported: the runtime has no matrix products
    hint: Call cuBLAS with at::cuda::getCurrentCUDABlasHandle(), or multiply in Python.
    examples: ["x.addmm_(x, x)"]

  - id: ffi.sort
    function: at::sort
    method: at::Tensor::sort
    unsupported: the runtime does not sort
    hint: Sort in Python and pass the order in, or call cub::DeviceRadixSort.
    examples: ["std::get<0>(x.sort())"]

  - id: ffi.abs
    function: at::abs
    method: at::Tensor::abs
    unsupported: the runtime has no absolute value of a tensor
    hint: Take it in the kernel that reads the tensor, or in Python before the call.
    examples: ["x.abs()"]

  - id: ffi.maths
    function: at::*
    method: at::Tensor::*
    operator: at::Tensor::*
    unsupported: TVM FFI has no tensor operators, and the runtime has only those that plan a launch
    hint: Compute it in Python before or after the call, or in a kernel of your own.
    examples:
      - x.exp()
      - at::matmul(x, w)
      - xi ^ 1
      - layout_of(at::rand({2}))

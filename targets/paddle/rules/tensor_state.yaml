# What only Paddle can say about a tensor.
version: 1
rules:
  - id: tensor.requires_grad
    method: at::Tensor::requires_grad
    to: opferry::requires_grad($self)
    caveat: >-
      This reads Paddle's stop_gradient. It is false for views, and for all else that C++ makes
      outside of an autograd function.
    include: opferry/gradient.h
    examples:
      - std::make_tuple(x.requires_grad(), undefined.requires_grad())

  - id: tensor.set_requires_grad
    method: [at::Tensor::set_requires_grad, at::Tensor::requires_grad_]
    to: opferry::$name($self, $args)
    caveat: >-
      This sets Paddle's stop_gradient. Maths in C++ on the tensor still records no gradient. If the
      tensor was made in C++, earlier copies of the variable do not see the change.
    include: opferry/autograd/leaf.h
    examples:
      - torch::zeros_like(x).set_requires_grad(true).requires_grad()
      - "{ x.requires_grad_(); const bool on = x.requires_grad(); x.requires_grad_(false); return std::pair(on, x.requires_grad()); }"
      - "{ x.set_requires_grad(true); const auto copy = x; copy.set_requires_grad(false); return x.requires_grad(); }"
      - "{ x.view(-1).requires_grad_(); return x.requires_grad(); }"
      - xl.requires_grad_(false)
      - xl.requires_grad_()
      - xl.set_requires_grad(true)
      - undefined.requires_grad_()

  - id: tensor.increment_version
    function: [torch::autograd::increment_version, torch::autograd::impl::bump_version]
    to: opferry::increment_version($args)
    include: opferry/gradient.h
    examples:
      - "#include <torch/csrc/autograd/VariableTypeUtils.h> { torch::autograd::increment_version(x); return x; }"
      - "{ torch::autograd::impl::bump_version(undefined); return 1; }"

  - id: tensor.is_sparse_csr
    method: at::Tensor::is_sparse_csr
    to: $self.is_sparse_csr_tensor()
    examples:
      - x.is_sparse_csr()

  - id: tensor.absent_kinds
    method:
      - at::Tensor::is_quantized
      - at::Tensor::is_mkldnn
      - at::Tensor::is_nested
      - at::Tensor::is_conj
      - at::Tensor::is_neg
      - at::Tensor::is_vulkan
    ignore: [self]
    to: "false"
    examples:
      - |
        std::make_tuple(x.is_quantized(), x.is_mkldnn(), x.is_nested(), x.is_conj(), x.is_neg(),
                        x.is_vulkan())

  - id: python.dtype
    function: torch::python::detail::py_object_to_dtype
    to: pybind11::cast<paddle::DataType>($args)
    include: opferry/extension.h
    examples:
      - torch::python::detail::py_object_to_dtype(pybind11::cast(at::kHalf))

  - id: python.device
    function: torch::python::detail::py_object_to_device
    to: pybind11::cast<opferry::Device>($args)
    include: opferry/extension.h
    examples:
      - torch::python::detail::py_object_to_device(pybind11::cast(x.device()))

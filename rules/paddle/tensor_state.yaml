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

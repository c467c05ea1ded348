# PyTorch's headers, other than those for CUDA. A whole folder can map to one header, because
# each use of what a header declares needs a rule of its own.
version: 1
rules:
  - id: header.extension
    header:
      - torch/extension.h
      - torch/torch.h
      - torch/python.h
      - torch/csrc/utils/pybind.h
      - torch/csrc/python_headers.h
    to: opferry/extension.h
    examples:
      - compile: "#include <torch/extension.h>"
      - compile: "#include <torch/torch.h>"

  - id: header.half
    header:
      - c10/util/Half.h
      - c10/util/Half-inl.h
      - c10/util/BFloat16.h
      - c10/util/BFloat16-inl.h
      - torch/headeronly/util/Half.h
      - torch/headeronly/util/BFloat16.h
    to: opferry/half.h
    examples:
      - compile: "#include <c10/util/Half.h>"
      - compile: "#include <c10/util/BFloat16.h>"

  - id: header.half_maths
    header: c10/util/BFloat16-math.h
    to: opferry/half_math.h
    examples:
      - compile: "#include <c10/util/BFloat16-math.h>"

  - id: header.macros
    header: [c10/macros/*, torch/headeronly/macros/*]
    to: opferry/macros.h
    examples:
      - compile: "#include <c10/macros/Macros.h>"

  - id: header.tensor
    header: [ATen/*, c10/*, torch/*, TH/*]
    to: opferry/tensor.h
    examples:
      - compile: "#include <ATen/ATen.h>"
      - compile: "#include <ATen/core/TensorAccessor.h>"
      - compile: "#include <c10/util/Exception.h>"
      - compile: "#include <torch/types.h>"
      - compile: "#include <TH/TH.h>"
      - compile: "#include <torch/serialize/tensor.h>"

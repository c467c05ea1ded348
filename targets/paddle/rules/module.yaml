# A pybind11 module stays one: opferry/extension.h gives it casters for Paddle's types.
version: 1
rules:
  - id: module.definition
    macro: PYBIND11_MODULE
    external: true
    keep: true
    include: opferry/extension.h
    examples:
      - compile: |
          #if 1
          PYBIND11_MODULE(second_module, m) { m.def("same", [](at::Tensor t) { return t; }); }
          #endif

  - id: module.name
    macro: TORCH_EXTENSION_NAME
    to: PADDLE_EXTENSION_NAME
    examples:
      - std::string(C10_STRINGIZE(TORCH_EXTENSION_NAME))

- id: opferry
  name: opferry
  description: Converts PyTorch C++, CUDA and Python code, or checks that it would convert.
  entry: opferry check --fix --hook
  language: python
  # PyTorch is here for its headers alone, so its gigabytes of dependencies are left out.
  additional_dependencies:
    - --no-deps
    - --no-compile
    - torch==2.11.0
  files: (?i)\.(c|cpp|cc|cxx|c\+\+|cp|cu|h|hpp|hh|hxx|h\+\+|cuh|cuhpp|cuinl|inl|ipp|tpp|tcc|txx|py)$
  require_serial: true # Files share headers, and opferry uses every core itself.

- id: opferry-system
  name: opferry
  description: The same, with the opferry on PATH and the PyTorch that it finds.
  entry: opferry check --fix --hook
  language: system
  files: (?i)\.(c|cpp|cc|cxx|c\+\+|cp|cu|h|hpp|hh|hxx|h\+\+|cuh|cuhpp|cuinl|inl|ipp|tpp|tcc|txx|py)$
  require_serial: true

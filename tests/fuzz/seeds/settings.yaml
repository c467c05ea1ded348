version: 1
target: tvm-ffi
rules: [mine.yaml]
exclude:
  - third_party
  - "csrc/**/*_old.cu"
torch-root: ../torch
compile-database: build
flags: [-DWITH_CUDA, -I include, -UROCM]
fail-on: unsupported

# Apache TVM FFI. docs/targets.md explains each key.
version: 1
requirement: apache-tvm-ffi>=0.1.13,<0.1.17

rules:
  - rules
  - ../../rules/common
layers:
  - ../../kernels
  - ../../runtime/core
  - ../../runtime/build
  - ../../runtime/kernel_ops
  - ../../runtime/element_kernels
  - ../../runtime/cuda_backend
  - backend
  - maths
  - python

python_package: tvm_ffi
cpp_name: tvm
include_dirs: [include]
defines: [OPFERRY_EXTENSION_NAME=extension]

stand_in: stand_in.h
torch_counterparts: {Device: c10::Device, Scalar: c10::Scalar, TensorOptions: c10::TensorOptions}

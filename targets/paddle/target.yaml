# PaddlePaddle. docs/targets.md explains each key.
version: 1
default: true
requirement: paddlepaddle>=3.3

rules:
  - rules
  - ../../rules/common
layers:
  - ../../kernels
  - ../../runtime/core
  - ../../runtime/build
  - ../../runtime/kernel_ops
  - ../../runtime/element_kernels
  - backend
  - maths
  - operators
  - python

python_package: paddle
cpp_name: paddle
include_dirs: [include, include/third_party]
defines: [PADDLE_WITH_CUSTOM_KERNEL, PADDLE_EXTENSION_NAME=extension]

converts_python: true
python_adapter: adapter

stand_in: stand_in.h
torch_counterparts: {Device: c10::Device, Scalar: c10::Scalar, TensorOptions: c10::TensorOptions}

# The frameworks that opferry converts to. The first is the default.
version: 1
targets:
  - name: paddle
    rules: [common, paddle] # folders of rules/
    runtime: [common, paddle] # folders of runtime/, laid over each other in the output
    # What it takes to parse converted code.
    python_package: paddle
    include_dirs: [include, include/third_party]
    defines: [PADDLE_WITH_CUSTOM_KERNEL, PADDLE_EXTENSION_NAME=extension]
    # What it takes to parse PyTorch code that a merge has brought into converted code.
    stand_in: paddle_stand_in.h # in prelude/
    twins: {Device: c10::Device, Scalar: c10::Scalar, TensorOptions: c10::TensorOptions}

  - name: tvm-ffi
    rules: [common, tvm_ffi]
    runtime: [common, bare_cuda, tvm_ffi]
    python_package: tvm_ffi
    cpp_name: tvm # its namespace, and the folder of its headers; by default, python_package
    requirement: apache-tvm-ffi>=0.1.13,<0.1.17
    include_dirs: [include]
    defines: [OPFERRY_EXTENSION_NAME=extension]
    stand_in: tvm_ffi_stand_in.h
    twins: {Device: c10::Device, Scalar: c10::Scalar, TensorOptions: c10::TensorOptions}

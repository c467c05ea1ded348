# TVM FFI's own calls, where a merge may have meant PyTorch's. They are reported only in a file that
# has other PyTorch code too.
version: 1
rules:
  - id: ffi.ported.ambiguous
    external: true
    operator:
      - tvm::ffi::Tensor::operator==
      - tvm::ffi::Tensor::operator!=
      - tvm::ffi::Tensor::operator<
    keep: true
    caveat: both frameworks accept this, but TVM FFI compares the handles and not the elements
    hint: If it came from PyTorch code, call opferry::eq, ne or lt, from opferry/ops/arithmetic.h.

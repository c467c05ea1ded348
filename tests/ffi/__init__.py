"""Tests of --target tvm-ffi. The folder is not called tvm_ffi, which would hide that package."""

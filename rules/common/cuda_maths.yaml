# Scalar maths for kernels.
version: 1
rules:
  - id: cuda.limits
    type: at::numeric_limits
    to: opferry::numeric_limits
    include: opferry/cuda/limits.h
    examples:
      - compile: |
          #include <ATen/cuda/NumericLimits.cuh>
          __global__ void limits_max(at::Half* out) { *out = at::numeric_limits<at::Half>::max(); }
      - compile: |
          #include <ATen/cuda/NumericLimits.cuh>
          __global__ void limits_narrow(at::Float8_e4m3fn* a, at::Float8_e5m2* b,
                                        c10::complex<float> z) {
            *a = fminf(*b * std::abs(std::exp(z)), at::numeric_limits<at::Float8_e4m3fn>::max());
            *b = *a + 1.F;
          }

  - id: cuda.limits.members
    function:
      - at::numeric_limits::lowest
      - at::numeric_limits::max
      - at::numeric_limits::lower_bound
      - at::numeric_limits::upper_bound
    keep: true
    examples:
      - compile: |
          #include <ATen/cuda/NumericLimits.cuh>
          __global__ void limits_bounds(float* out) {
            using Limits = at::numeric_limits<float>;
            *out = *out < Limits::lowest() ? Limits::lower_bound() : Limits::upper_bound();
          }

  - id: cuda.maths
    function:
      - at::cuda::compat::abs
      - at::cuda::compat::ceil
      - at::cuda::compat::copysign
      - at::cuda::compat::exp
      - at::cuda::compat::floor
      - at::cuda::compat::log
      - at::cuda::compat::log1p
      - at::cuda::compat::max
      - at::cuda::compat::min
      - at::cuda::compat::normcdf
      - at::cuda::compat::pow
      - at::cuda::compat::rsqrt
      - at::cuda::compat::sincos
      - at::cuda::compat::sqrt
      - at::cuda::compat::tan
      - at::cuda::compat::tanh
    to: opferry::compat::$name($args)
    include: opferry/cuda/math.h
    examples:
      - compile: |
          #include <c10/cuda/CUDAMathCompat.h>
          __global__ void compat_maths(float* a, double* b) {
            namespace compat = c10::cuda::compat;
            compat::sincos(*a, a + 1, a + 2);
            *a = compat::abs(compat::ceil(compat::exp(compat::floor(compat::log(*a)))));
            *b = compat::log1p(compat::normcdf(compat::rsqrt(compat::sqrt(compat::tan(*b)))));
            *a = compat::copysign(compat::max(*a, 1.F), compat::tanh(a[1]));
            *b = compat::pow(compat::min(*b, 1.0), 2.0);
          }

  - id: cuda.min_blocks
    macro: C10_MIN_BLOCKS_PER_SM
    to: OPFERRY_MIN_BLOCKS_PER_SM
    include: opferry/cuda/kernel.h
    examples:
      - compile: |
          #include <c10/macros/Macros.h>
          __global__ void __launch_bounds__(256, C10_MIN_BLOCKS_PER_SM(256, 64)) many_blocks() {}

#pragma once

#include <ATen/cuda/CUDAContext.h>

#define THCudaCheck(status) C10_CUDA_CHECK(status)

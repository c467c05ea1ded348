// Declarations that PyTorch has removed and old extensions still use. They let each use
// resolve, so that a rule can convert it, and are no part of the output.
#pragma once

#include <ATen/ATen.h>
#include <torch/version.h>

#if TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR > 211
namespace c10 {
using string_view = std::string_view;
}
#endif

// Version tests are resolved as opferry/version.h will resolve them, whichever PyTorch is read.
#undef TORCH_VERSION_MAJOR
#undef TORCH_VERSION_MINOR
#undef TORCH_VERSION_PATCH
#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 11
#define TORCH_VERSION_PATCH 0

#define AT_CHECK(...) TORCH_CHECK(__VA_ARGS__)
#define AT_WARN(...) TORCH_WARN(__VA_ARGS__)
#define AT_INDEX_ERROR(...) TORCH_CHECK_INDEX(false, __VA_ARGS__)

namespace detail {
// AT_DISPATCH_FLOATING_TYPES(x.type(), ...). A template gives way where PyTorch still has its own.
template <class = void>
at::ScalarType scalar_type(const at::DeprecatedTypeProperties& type) {
  return type.scalarType();
}
}  // namespace detail

// PyTorch declares these only under USE_CUDA, which a project may not define.
extern "C" int32_t aoti_torch_get_current_cuda_stream(int32_t device_index, void** ret_stream);
extern "C" int32_t torch_get_current_cuda_blas_handle(void** ret_handle);
extern "C" int32_t torch_c10_cuda_check_msg(int32_t, const char*, const char*, uint32_t, bool,
                                            char**);
extern "C" void torch_c10_cuda_free_error_msg(char*);

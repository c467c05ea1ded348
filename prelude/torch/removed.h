// Declarations that PyTorch has removed and old extensions still use. They are only ever parsed:
// they let each use resolve, so that a rule can convert it.
#pragma once

#include <ATen/ATen.h>

// Version tests are resolved as opferry/version.h will resolve them, whichever PyTorch is read.
#undef TORCH_VERSION_MAJOR
#undef TORCH_VERSION_MINOR
#undef TORCH_VERSION_PATCH
#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 11
#define TORCH_VERSION_PATCH 0

#define AT_CHECK(...) TORCH_CHECK(__VA_ARGS__)

namespace detail {
// AT_DISPATCH_FLOATING_TYPES(x.type(), ...)
at::ScalarType scalar_type(const at::DeprecatedTypeProperties& type);
}  // namespace detail

#pragma once

// PyTorch's headers are nearly all of a parse, so they are compiled once.

#include "lib/base/files.h"
#include "lib/cache/stamps.h"
#include "lib/parse/invocation.h"

namespace opferry {

/// The header that every parse starts with. It exists only in memory.
inline constexpr const char* kSharedHeaderPath = "/opferry/shared.h";
inline constexpr std::string_view kSharedHeader = R"(
// Revision 1. A new text makes caches precompile again, so count up when precompile() changes.
#include <torch/extension.h>
#if defined(__CUDACC__) && __has_include(<cusparse.h>) && __has_include(<cublas_v2.h>) && \
    __has_include(<cusolverDn.h>)
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#endif
// In a file that does not include <torch/cuda.h>, torch::cuda is at::cuda.
namespace torch::cuda { using namespace at::cuda; }
)";

/// Precompiles the shared header into `output`, which appears whole or not at all. Returns the
/// headers that went into it, or none if it could not be written. Throws Error if they have errors.
FileStamps precompile(std::vector<std::string> command, const fs::path& output);

}  // namespace opferry

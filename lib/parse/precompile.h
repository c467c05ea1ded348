#pragma once

// PyTorch's and other libraries' headers are nearly all of a parse, so they are compiled once.

#include "lib/base/isolation.h"
#include "lib/cache/stamps.h"
#include "lib/parse/invocation.h"
#include "lib/parse/preamble.h"

namespace opferry {

/// The header that every parse starts with. It exists only in memory.
inline constexpr const char* kSharedHeaderPath = "/opferry/shared.h";
inline constexpr std::string_view kSharedHeader = R"(
// Revision 2. A new text makes caches precompile again, so count up when precompile() changes.
#include <torch/extension.h>
#if defined(__CUDACC__) && __has_include(<cusparse.h>) && __has_include(<cublas_v2.h>) && \
    __has_include(<cusolverDn.h>)
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#endif
// In a file that does not include <torch/cuda.h>, torch::cuda is at::cuda.
namespace torch::cuda { using namespace at::cuda; }
// To define these members of Tensor, each file would load all its others. This body is not skipped.
namespace at { inline auto _define_special_members(Tensor x) { Tensor none, copy = x; return copy; } }
)";

/// The answer of either task below. Its file appears whole or not at all.
struct Precompiled {
  FileStamps read;  ///< Empty if the file was not written.
  std::string notes;
};

/// From the compiler's command and a path for the output. Throws Error if the headers have errors.
extern const Task kPrecompileShared;

struct PreambleRequest {
  Invocation invocation;  ///< That of a unit. Its text and its macros are not used.
  Opening opening;
  fs::path output;
};

/// What a preamble depends on.
struct PreambleFacts {
  Vocabulary vocabulary;
  std::map<std::string, std::uint64_t> mounted;  ///< The hash of each such file that it found.
  FileStamps read;
};

/// The worker's first file is the shared header. The answer's notes are PreambleFacts.
extern const Task kPrecompilePreamble;

}  // namespace opferry

#pragma once

// Clang's set-up for a parse that must outlive errors, and must say which files it looked for.

#include <memory>

#include "lib/base/isolation.h"
#include "lib/cache/stamps.h"
#include "lib/parse/invocation.h"

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
}  // namespace clang

namespace opferry {

/// A compiler that goes on after any error, and is never cleaned up: it is for a worker.
/// It does not get the remapped files.
/// Each path that it looks up on the disk is added to `stamps`. Throws Error if Clang refuses the
/// flags.
std::unique_ptr<clang::CompilerInstance> make_compiler(const Invocation& invocation,
                                                       clang::DiagnosticConsumer& diagnostics,
                                                       FileStamps& stamps);

/// Makes `compiler` start from the precompiled header at `path`.
void start_from(clang::CompilerInstance& compiler, const std::string& path);

/// From a compiler's command to the folder of its <vector>, or to nothing.
extern const Task kFindStandardLibrary;

}  // namespace opferry

#pragma once

// Clang's set-up for a parse that must outlive errors, and must say which files it looked for.

#include <memory>

#include "lib/base/files.h"
#include "lib/cache/stamps.h"
#include "lib/parse/invocation.h"

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
}  // namespace clang

namespace opferry {

/// A compiler that goes on after any error, and is never cleaned up: it is for a child process.
/// Each path that it looks up on the disk is added to `stamps`. Throws Error if Clang refuses the
/// flags.
std::unique_ptr<clang::CompilerInstance> make_compiler(const Invocation& invocation,
                                                       clang::DiagnosticConsumer& diagnostics,
                                                       FileStamps& stamps);

/// The file that `#include <header>` means under `command`, or an empty path.
fs::path find_system_header(std::vector<std::string> command, const std::string& header);

}  // namespace opferry

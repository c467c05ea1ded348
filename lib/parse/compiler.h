#pragma once

#include <memory>

#include "lib/cache/stamps.h"
#include "lib/parse/invocation.h"
#include "lib/support/files.h"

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
                                                       Stamps& stamps);

/// The file that `#include <header>` means under `command`, or an empty path.
fs::path find_system_header(std::vector<std::string> command, const std::string& header);

}  // namespace opferry

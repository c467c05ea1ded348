#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class DiagnosticConsumer;
}  // namespace clang

namespace llvm::vfs {
class FileSystem;
}

namespace opferry {

/// A compiler for `command` that prints nothing and goes on after every error. Throws Error if the
/// command is not understood.
std::unique_ptr<clang::CompilerInstance> make_compiler(
    const std::vector<std::string>& command,
    const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files,
    clang::DiagnosticConsumer& diagnostics);

}  // namespace opferry

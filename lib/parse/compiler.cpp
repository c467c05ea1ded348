#include "lib/parse/compiler.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>

#include "opferry/error.h"

namespace opferry {

std::unique_ptr<clang::CompilerInstance> make_compiler(
    const std::vector<std::string>& command,
    const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>& files,
    clang::DiagnosticConsumer& diagnostics) {
  std::vector<const char*> arguments;
  arguments.reserve(command.size());
  for (const std::string& argument : command) arguments.push_back(argument.c_str());

  clang::DiagnosticOptions driver_options;
  clang::TextDiagnosticBuffer complaints;
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, {.Diags = clang::CompilerInstance::createDiagnostics(
                                              *files, driver_options, &complaints, false),
                                          .VFS = files});
  if (complaints.err_begin() != complaints.err_end()) {
    throw Error("Clang refuses the compiler flags: " + complaints.err_begin()->second);
  }
  if (!invocation) throw Error("Clang refuses the compiler flags");
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getFrontendOpts().SkipFunctionBodies = true;  // The consumer chooses which.
  invocation->getDiagnosticOpts().ShowCarets = false;       // Or it prints a count of errors.

  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(invocation));
  compiler->setVirtualFileSystem(files);
  compiler->createDiagnostics(&diagnostics, false);
  compiler->getDiagnostics().setFatalsAsError(true);
  return compiler;
}

}  // namespace opferry

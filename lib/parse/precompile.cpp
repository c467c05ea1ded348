#include "lib/parse/precompile.h"

#include <clang/AST/Decl.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "lib/parse/compiler.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// Leaves out of the header what cannot lead to a project's code.
class Trimmer : public clang::SemaConsumer {
 public:
  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  /// Skipping bodies more than halves the time and size. Those of the standard library's templates
  /// are kept, for they are what instantiates the project's generic lambdas.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    if (!function->isTemplated()) return true;
    const auto* scope = function->getDeclContext()->getEnclosingNamespaceContext();
    for (; scope != nullptr; scope = scope->getParent()) {
      if (scope->isStdNamespace()) return false;
    }
    return true;
  }

  /// Clang would otherwise catch up on all this at the end of every file.
  void HandleTranslationUnit(clang::ASTContext&) override {
    sema_->PendingInstantiations.clear();
    sema_->VTableUses.clear();
    sema_->DeclsToCheckForDeferredDiags.clear();
    sema_->UndefinedButUsed.clear();
  }

 private:
  clang::Sema* sema_ = nullptr;
};

class Precompile : public clang::GeneratePCHAction {
 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Trimmer>());
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
    if (!consumers.back()) return nullptr;

    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }
};

}  // namespace

FileStamps precompile(std::vector<std::string> command, const fs::path& output) {
  command.emplace_back(kSharedHeaderPath);
  const Invocation invocation = {std::move(command), {{kSharedHeaderPath, kSharedHeader}}};
  clang::TextDiagnosticBuffer diagnostics;
  FileStamps stamps;
  const auto compiler = make_compiler(invocation, diagnostics, stamps);
  compiler->getFrontendOpts().OutputFile = output;
  compiler->getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
  Precompile action;
  if (compiler->ExecuteAction(action)) {
    // Checking each of the failed lookups too would cost more than all else in a cached run.
    std::erase_if(stamps.by_path, [](const auto& entry) { return !is_file(entry.first); });
    return stamps;
  }
  for (const auto& [location, message] :
       llvm::make_range(diagnostics.err_begin(), diagnostics.err_end())) {
    if (location.isInvalid()) continue;
    throw Error("cannot read PyTorch's headers: " +
                location.printToString(compiler->getSourceManager()) + ": " + message);
  }
  return {};
}

}  // namespace opferry

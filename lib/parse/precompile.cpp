#include "lib/parse/precompile.h"

#include <clang/AST/Decl.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>
#include <sys/stat.h>

#include "lib/base/archive.h"
#include "lib/parse/compiler.h"
#include "lib/parse/layer_headers.h"
#include "lib/parse/preamble_survey.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// Leaves out of the header what cannot lead to a project's code.
class Trimmer : public clang::SemaConsumer {
 public:
  /// `survey` is null for the shared header.
  explicit Trimmer(PreambleSurvey* survey) : survey_(survey) {}

  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  /// Skipping bodies more than halves the time and size. Those of the standard library's templates
  /// are kept, for they are what instantiates the project's generic lambdas. A preamble keeps none,
  /// since a parse without it would not.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    if (survey_ != nullptr || !function->isTemplated()) return true;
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
    auto& unused = sema_->UnusedFileScopedDecls;
    unused.erase(unused.begin(nullptr, true), unused.end());
    if (survey_ != nullptr) survey_->conclude();
  }

 private:
  PreambleSurvey* survey_;
  clang::Sema* sema_ = nullptr;
};

class Precompile : public clang::GeneratePCHAction {
 public:
  /// `preamble` is null for the shared header.
  explicit Precompile(const PreambleRequest* preamble = nullptr) : preamble_(preamble) {}

  bool write(clang::CompilerInstance& compiler, const fs::path& output) {
    umask(S_IRWXG | S_IRWXO);
    compiler.getFrontendOpts().OutputFile = output;
    compiler.getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
    return compiler.ExecuteAction(*this);
  }

  std::optional<PreambleFacts>& facts() { return facts_; }

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    std::unique_ptr<PreambleSurvey> survey;
    if (preamble_ != nullptr)
      survey = std::make_unique<PreambleSurvey>(compiler.getPreprocessor(), *preamble_, facts_);
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Trimmer>(survey.get()));
    if (survey) compiler.getPreprocessor().addPPCallbacks(std::move(survey));
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(compiler, file));
    if (!consumers.back()) return nullptr;

    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

 private:
  const PreambleRequest* preamble_;
  std::optional<PreambleFacts> facts_;
};

Precompiled precompile_preamble(const PreambleRequest& request) {
  const std::string text = preamble_text(request.opening);
  Invocation invocation = {request.invocation.command, request.invocation.mounted};
  invocation.command.back() = kPreamblePath;
  invocation.mounted[kPreamblePath] = text;
  clang::TextDiagnosticBuffer diagnostics;
  FileStamps stamps;
  const auto compiler = make_compiler(invocation, diagnostics, stamps);
  start_from(*compiler, passed_file(0));
  // The opening has these among its steps. What Clang's driver includes is in the shared header.
  compiler->getPreprocessorOpts().Macros.clear();
  std::erase_if(compiler->getPreprocessorOpts().Includes, [&](const std::string& header) {
    return llvm::any_of(invocation.command,
                        [&](llvm::StringRef flag) { return flag.ends_with(header); });
  });
  Precompile action(&request);
  std::optional<PreambleFacts>& facts = action.facts();
  if (!action.write(*compiler, request.output) || !facts) return {};
  stamps.by_path.erase(passed_file(0));
  facts->read = stamps;
  return {std::move(stamps), archive::pack(*facts)};
}

Precompiled precompile_shared(std::vector<std::string> command, const fs::path& output) {
  command.emplace_back(kSharedHeaderPath);
  Invocation invocation = {std::move(command), {{kSharedHeaderPath, kSharedHeader}}};
  mount_empty_layer_headers(invocation);
  clang::TextDiagnosticBuffer diagnostics;
  FileStamps stamps;
  const auto compiler = make_compiler(invocation, diagnostics, stamps);
  if (Precompile().write(*compiler, output)) {
    // Checking each of the failed lookups too would cost more than all else in a cached run.
    std::erase_if(stamps.by_path, [](const auto& entry) { return !is_file(entry.first); });
    return {std::move(stamps)};
  }
  for (const auto& [location, message] :
       llvm::make_range(diagnostics.err_begin(), diagnostics.err_end())) {
    if (location.isInvalid()) continue;
    throw Error("cannot read PyTorch's headers: " +
                location.printToString(compiler->getSourceManager()) + ": " + message);
  }
  return {};
}

}  // namespace

const Task kPrecompileShared = {
    "precompile-shared", [](std::string_view request) {
      auto [command, output] =
          archive::unpack<std::pair<std::vector<std::string>, fs::path>>(request);
      return archive::pack(precompile_shared(std::move(command), output));
    }};

const Task kPrecompilePreamble = {
    "precompile-preamble", [](std::string_view request) {
      return archive::pack(precompile_preamble(archive::unpack<PreambleRequest>(request)));
    }};

}  // namespace opferry

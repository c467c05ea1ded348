#include "lib/parse/matching.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "lib/base/codes.h"
#include "lib/parse/compiler.h"
#include "lib/parse/observers.h"

namespace opferry {
namespace {

class MatchAction : public clang::ASTFrontendAction {
 public:
  MatchAction(const Project& project, const MatchScope& scope, Locator locate, ParseResult& result)
      : project_(project), scope_(scope), locate_(std::move(locate)), result_(result) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(
        make_coverage_callbacks(compiler.getSourceManager(), locate_, project_, scope_, result_));
    return make_matching_consumer(preprocessor, scope_, result_.matches);
  }

 private:
  const Project& project_;
  const MatchScope& scope_;
  Locator locate_;
  ParseResult& result_;
};

std::ptrdiff_t count_definitions(const Project& project, FileId unit, std::string_view name) {
  std::ptrdiff_t count = 0;
  for (const FileId id : project.reachable_from(unit)) {
    count += llvm::count_if(project[id].directives.macros, [&](const MacroDefinition& macro) {
      return project[id].text[macro.name] == name;
    });
  }
  return count;
}

}  // namespace

ParseAttempt match_unit(const Project& project, FileId unit, const RuleTable& rules,
                        const Frontend& frontend, const Invocation& invocation,
                        const std::string& precompiled) {
  ParseResult result;
  const Locator locate = make_locator(project);
  ProblemCollector problems(locate, result.problems);
  auto compiler = make_compiler(invocation, problems, result.read);
  clang::PreprocessorOptions& options = compiler->getPreprocessorOpts();
  options.ImplicitPCHInclude = precompiled;
  // The cache has checked it, and the file's own macros and include folders are bound to differ.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;

  const MatchScope scope = {
      .project_file = [&](std::string_view path) { return project.find(path); },
      .is_torch_file = [&](std::string_view path) { return frontend.is_torch_file(path); },
      .wants_external =
          [&](UseKind kind, const std::string& name) {
            return !rules.candidates(kind, {name}, true).empty();
          },
      .has_several_definitions =
          [&](std::string_view name) { return count_definitions(project, unit, name) > 1; }};
  MatchAction action(project, scope, locate, result);
  compiler->ExecuteAction(action);
  llvm::BuryPointer(std::move(compiler));

  if (!result.entered.contains(unit)) {
    result.problems.push_back({{unit, 0},
                               codes::kParseError,
                               "Clang could not read this file: " + problems.first_elsewhere(),
                               "check the flags given after '--' and in the compile database"});
  }
  return {std::move(result), problems.names_clash(), problems.clues()};
}

}  // namespace opferry

#include "lib/parse/matching.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

#include "lib/base/codes.h"
#include "lib/parse/compiler.h"
#include "lib/parse/observers.h"
#include "lib/parse/sparing_reader.h"

namespace opferry {
namespace {

class MatchAction : public clang::ASTFrontendAction {
 public:
  MatchAction(const UnitSources& project, const MatchScope& scope, const Start& start,
              Locator locate, ParseAttempt& attempt)
      : project_(project),
        scope_(scope),
        start_(start),
        locate_(std::move(locate)),
        attempt_(attempt) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(make_coverage_callbacks(compiler.getSourceManager(), locate_,
                                                        project_, scope_, attempt_.result));
    if (!start_.precompiled.empty())
      watch_opening(preprocessor, scope_, start_.preamble, attempt_.start);
    return make_matching_consumer(preprocessor, scope_, attempt_.result.matches);
  }

  void ExecuteAction() override {
    load_sparingly(getCompilerInstance());
    ASTFrontendAction::ExecuteAction();
  }

 private:
  const UnitSources& project_;
  const MatchScope& scope_;
  const Start& start_;
  Locator locate_;
  ParseAttempt& attempt_;
};

}  // namespace

ParseAttempt match_unit(const UnitSources& project, const MatchScope& scope,
                        const Invocation& invocation, const Start& start) {
  const FileId unit = project.data().unit;
  ParseAttempt attempt;
  ParseResult& result = attempt.result;
  const Locator locate = make_locator(project);
  ProblemCollector problems(locate, result.problems);
  auto compiler = make_compiler(invocation, problems, result.read);
  start_from(*compiler, start.precompiled);
  MatchAction action(project, scope, start, locate, attempt);
  compiler->ExecuteAction(action);
  llvm::BuryPointer(std::move(compiler));

  if (!result.entered.contains(unit)) {
    result.problems.push_back({{unit, 0},
                               codes::kParseError,
                               "Clang could not read this file: " + problems.first_elsewhere(),
                               "check the flags given after '--' and in the compile database"});
  }
  attempt.names_clash = problems.names_clash();
  attempt.may_lack_layers = problems.may_lack_layers();
  attempt.clues = problems.clues();
  // So it is if Clang could not load the preamble.
  attempt.start.fits &= start.preamble == nullptr || result.entered.contains(unit);
  return attempt;
}

}  // namespace opferry

#include "lib/parse/parser.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>

#include "lib/parse/observers.h"
#include "lib/report/codes.h"
#include "lib/rules/rule_table.h"
#include "opferry/convert.h"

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

/// A header that a rule converts need not exist any more. Unless the prelude has a stand-in for
/// it, it gets one that includes the library header that replaces it, if any.
FileMap with_stand_ins(FileMap headers, const Project& project, const RuleTable& rules) {
  for (const SourceFile& file : project.sources()) {
    for (const Include& include : file.directives.includes) {
      for (const bool external : {false, true}) {
        const auto rows = rules.candidates(UseKind::kHeader, {include.header}, external);
        if (rows.empty() || !rows.front().rule->to) continue;
        const std::string successor =
            llvm::StringRef(rows.front().rule->to->literal()).trim("<>").str();
        headers.emplace(include.header, external && !successor.empty()
                                            ? fmt::format("#include <{}>", successor)
                                            : "");
      }
    }
  }
  return headers;
}

}  // namespace

Parser::Parser(const Options& options, const Project& project, const RuleTable& rules,
               const Frontend& frontend)
    : project_(project),
      rules_(rules),
      frontend_(frontend),
      stand_ins_(with_stand_ins(bundled_files(options.rules.data_dir, "prelude"), project, rules)),
      cache_(frontend.toolchain(), options.cache_dir) {}

ParseResult Parser::parse(const Configuration& configuration) {
  const Language language = language_of(project_[configuration.file]);
  if (language == Language::kCuda && frontend_.toolchain().cuda_root.empty()) {
    return {.problems = {{{configuration.file, 0},
                          codes::kNoCuda,
                          "this file needs the CUDA toolkit's headers, which were not found",
                          "install the CUDA toolkit, or set CUDA_HOME to it"}}};
  }
  const fs::path precompiled = cache_.get(language);
  return frontend_.isolated(configuration.file, [&] {
    bool names_clash = false;
    ParseResult shared = run(configuration, precompiled, names_clash);
    if (!names_clash || !configuration.forced.empty() || !configuration.probe.empty())
      return shared;
    // The shared header declares more than this file asked for. Slowly, then, without it.
    ParseResult own = run(configuration, {}, names_clash);
    return std::move(own.problems.size() < shared.problems.size() ? own : shared);
  });
}

ParseResult Parser::run(const Configuration& configuration, const fs::path& precompiled,
                        bool& names_clash) const {
  std::vector<std::string> command =
      frontend_.toolchain().torch_command(language_of(project_[configuration.file]));
  llvm::append_values(command, "-DTORCH_EXTENSION_NAME=extension", "-include", "torch/removed.h");

  ParseResult result;
  const Locator locate = make_locator(project_);
  ProblemCollector problems(locate, result.problems);
  const auto compiler =
      frontend_.compiler_for(project_, configuration, std::move(command), stand_ins_, problems);
  clang::PreprocessorOptions& options = compiler->getPreprocessorOpts();
  options.ImplicitPCHInclude = precompiled;
  // The cache has checked it, and the file's own macros and include folders are bound to differ.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;

  const MatchScope scope = {
      .project_file = [&](std::string_view path) { return project_.find(path); },
      .is_torch_file = [&](std::string_view path) { return frontend_.is_torch_file(path); },
      .wants_external =
          [&](UseKind kind, const std::string& name) {
            return !rules_.candidates(kind, {name}, true).empty();
          }};
  MatchAction action(project_, scope, locate, result);
  compiler->ExecuteAction(action);

  if (!result.entered.contains(configuration.file)) {
    result.problems.push_back({{configuration.file, 0},
                               codes::kParseError,
                               "Clang could not read this file: " + problems.first_elsewhere(),
                               "check the flags given after '--' and in the compile database"});
  }
  names_clash = problems.names_clash();
  return result;
}

}  // namespace opferry

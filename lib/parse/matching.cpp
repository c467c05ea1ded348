#include "lib/parse/matching.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/Stack.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTReader.h>

#include "lib/base/archive.h"
#include "lib/base/codes.h"
#include "lib/parse/compiler.h"
#include "lib/parse/loaded_parts.h"
#include "lib/parse/observers.h"
#include "lib/parse/sparing_reader.h"

namespace opferry {
namespace {

/// Gives `compiler` the project's text, and makes `unit` its main file.
llvm::Error set_sources(clang::CompilerInstance& compiler, const Invocation::Texts& remapped,
                        const std::string& unit) {
  clang::FileManager& files = compiler.getFileManager();
  clang::SourceManager& sources = compiler.getSourceManager();
  for (const auto& [path, text] : remapped) {
    sources.overrideFileContents(files.getVirtualFileRef(path, std::ssize(text), 0),
                                 llvm::MemoryBuffer::getMemBuffer(text));
  }
  llvm::Expected<clang::FileEntryRef> file = files.getFileRef(unit);
  if (!file) return file.takeError();
  sources.setMainFileID(sources.createFileID(*file, {}, clang::SrcMgr::C_User));
  return llvm::Error::success();
}

}  // namespace

struct UnitCompiler::State {
  /// Returns why Clang could not start, or else the first error outside the project.
  std::string run(const UnitSources& project, const MatchScope& scope,
                  const Invocation::Texts& remapped, const Preamble* preamble,
                  ParseAttempt& attempt);

  FileStamps read;
  clang::TextDiagnosticBuffer complaints;  ///< Those from before the parse.
  std::unique_ptr<clang::CompilerInstance> compiler;
  clang::SyntaxOnlyAction action;
  bool has_begun = false;
  LoadRecorder recorder;
};

UnitCompiler::UnitCompiler(const Invocation& invocation, const std::string& precompiled)
    : state_(std::make_unique<State>()) {
  state_->compiler = make_compiler(invocation, state_->complaints, state_->read);
  clang::CompilerInstance& compiler = *state_->compiler;
  start_from(compiler, precompiled);
  const clang::FrontendInputFile no_text(llvm::MemoryBufferRef("", "<no text>"),
                                         compiler.getFrontendOpts().Inputs.front().getKind());
  clang::noteBottomOfStack();
  state_->has_begun = compiler.createTarget() && state_->action.BeginSourceFile(compiler, no_text);
  if (state_->has_begun) load_sparingly(compiler);
}

/// A worker ends soon, and freeing takes time.
UnitCompiler::~UnitCompiler() { llvm::BuryPointer(std::move(state_)); }

std::string UnitCompiler::State::run(const UnitSources& project, const MatchScope& scope,
                                     const Invocation::Texts& remapped, const Preamble* preamble,
                                     ParseAttempt& attempt) {
  if (!has_begun) return complaints.getNumErrors() > 0 ? complaints.err_begin()->second : "";
  if (llvm::Error error = set_sources(*compiler, remapped, project[project.data().unit].location))
    return llvm::toString(std::move(error));

  const Locator locate = make_locator(project);
  ProblemCollector problems(locate, attempt.result.problems);
  compiler->getDiagnostics().setClient(&problems, false);
  clang::Preprocessor& preprocessor = compiler->getPreprocessor();
  preprocessor.addPPCallbacks(make_coverage_callbacks(compiler->getSourceManager(), locate, project,
                                                      scope, attempt.result));
  if (const auto reader = compiler->getASTReader()) {
    reader->setDeserializationListener(&recorder);
    watch_opening(preprocessor, scope, preamble, attempt.start);
  }
  compiler->setASTConsumer(make_matching_consumer(preprocessor, scope, attempt.result.matches));
  llvm::consumeError(action.Execute());
  action.EndSourceFile();
  attempt.names_clash = problems.names_clash();
  attempt.may_lack_layers = problems.may_lack_layers();
  attempt.clues = problems.clues();
  return problems.first_elsewhere();
}

ParseAttempt UnitCompiler::match(const UnitSources& project, const MatchScope& scope,
                                 const Invocation::Texts& remapped, const Preamble* preamble) {
  const FileId unit = project.data().unit;
  ParseAttempt attempt;
  const std::string trouble = state_->run(project, scope, remapped, preamble, attempt);
  ParseResult& result = attempt.result;
  result.read = std::move(state_->read);
  if (!result.entered.contains(unit)) {
    result.problems.push_back({{unit, 0},
                               codes::kParseError,
                               "Clang could not read this file: " + trouble,
                               "check the flags given after '--' and in the compile database"});
    // So it is if Clang could not load the preamble.
    attempt.start.fits &= preamble == nullptr;
  }
  return attempt;
}

bool UnitCompiler::is_current() const {
  const std::string stamps = archive::pack(state_->read);
  std::string_view rest = stamps;
  return state_->has_begun && FileStamps::are_current(rest);
}

std::string UnitCompiler::loaded_parts() const { return archive::pack(state_->recorder.parts()); }

void UnitCompiler::load_early(std::string_view parts) {
  opferry::load_early(*state_->compiler->getASTReader(), archive::unpack<LoadedParts>(parts));
}

}  // namespace opferry

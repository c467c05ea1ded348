#include "lib/parse/parser.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>

#include "lib/parse/compiler.h"
#include "lib/parse/forcing.h"
#include "lib/parse/observers.h"
#include "lib/report/codes.h"
#include "lib/rules/rule_table.h"
#include "opferry/convert.h"

namespace opferry {
namespace {

constexpr std::string_view kVirtualFolder = "/opferry-headers";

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

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> with_virtual_headers(const FileMap& headers) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem());
  overlay->pushOverlay(memory);
  for (const auto& [path, bytes] : headers) {
    memory->addFile(fmt::format("{}/{}", kVirtualFolder, path), 0,
                    llvm::MemoryBuffer::getMemBuffer(bytes));
  }
  return overlay;
}

/// A header that a rule converts need not exist any more: it gets a stand-in, which includes the
/// library header that replaces it, if any.
FileMap with_stand_ins(FileMap headers, const Project& project, const RuleTable& rules) {
  for (const SourceFile& file : project.sources()) {
    for (const Include& include : file.directives.includes) {
      for (const bool external : {false, true}) {
        const auto rows = rules.candidates(UseKind::kHeader, {include.header}, external);
        if (rows.empty() || !rows.front().rule->to) continue;
        const std::string successor = rows.front().rule->to->literal();
        headers.emplace(include.header, external && !successor.empty() ? fmt::format("#include <{}>", llvm::StringRef(successor).trim("<>").str()) : "");
      }
    }
  }
  return headers;
}

Locator make_locator(const Project& project) {
  auto known = std::make_shared<llvm::DenseMap<clang::FileID, std::optional<FileId>>>();
  return [&project, known](const clang::SourceManager& sources,
                           clang::SourceLocation location) -> std::optional<Position> {
    if (location.isInvalid() || !location.isFileID()) return std::nullopt;
    const auto [file, offset] = sources.getDecomposedLoc(location);
    const auto [entry, is_new] = known->try_emplace(file);
    if (is_new && !sources.isLoadedFileID(file)) {
      entry->second = project.find(sources.getFilename(location).str());
    }
    return entry->second ? std::optional(Position{*entry->second, offset}) : std::nullopt;
  };
}

}  // namespace

Parser::Parser(const Options& options, const Project& project, const RuleTable& rules,
               const Target& target, const FileMap& runtime)
    : project_(project),
      rules_(rules),
      virtual_headers_(with_stand_ins(runtime, project, rules)),
      toolchain_(Toolchain::locate(options.torch_root, target)),
      flags_(options),
      cache_(toolchain_, options.cache_dir) {}

ParseResult Parser::parse(const Configuration& configuration) {
  const SourceFile& file = project_[configuration.file];
  const Language language = file.is_cuda() ? Language::kCuda : Language::kCpp;
  if (language == Language::kCuda && toolchain_.cuda_root.empty()) {
    return {.problems = {{{file.id, 0},
                          codes::kNoCuda,
                          "this file needs the CUDA toolkit's headers, which were not found",
                          "install the CUDA toolkit, or set CUDA_HOME to it"}}};
  }
  bool names_clash = false;
  ParseResult shared = run(configuration, language, cache_.get(language), names_clash);
  if (!names_clash || !configuration.forced.empty() || !configuration.probe.empty()) return shared;
  // The shared header declares more than this file asked for. Slowly, then, without it.
  ParseResult own = run(configuration, language, {}, names_clash);
  return std::move(own.problems.size() < shared.problems.size() ? own : shared);
}

std::vector<std::string> Parser::command(const Configuration& configuration,
                                         Language language) const {
  const SourceFile& file = project_[configuration.file];
  std::vector<std::string> command = toolchain_.command(language);
  command.emplace_back("-DTORCH_EXTENSION_NAME=extension");
  llvm::append_range(command, toolchain_.target_flags);
  llvm::append_range(command, flags_.for_file(file.location));
  llvm::append_range(command, forced_macro_flags(configuration.forced));
  // Guesses come last, so that a project's "math.h" does not hide the system's.
  std::set<fs::path> guessed;
  for (const FileId id : project_.reachable_from(file.id)) {
    for (const fs::path& folder : project_[id].include_dirs) {
      if (guessed.insert(folder).second)
        llvm::append_values(command, "-idirafter", folder.string());
    }
  }
  llvm::append_values(command, "-idirafter", std::string(kVirtualFolder), file.location);
  return command;
}

ParseResult Parser::run(const Configuration& configuration, Language language,
                        const fs::path& precompiled, bool& names_clash) const {
  ParseResult result;
  const Locator locate = make_locator(project_);
  ProblemCollector problems(locate, result.problems);
  const auto compiler = make_compiler(command(configuration, language),
                                      with_virtual_headers(virtual_headers_), problems);

  clang::PreprocessorOptions& options = compiler->getPreprocessorOpts();
  options.ImplicitPCHInclude = precompiled;
  // The cache has checked it, and the file's own macros and include folders are bound to differ.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  for (const FileId id : project_.reachable_from(configuration.file)) {
    const SourceFile& file = project_[id];
    std::string text = force_conditions(file, configuration.forced).value_or(file.text.bytes());
    if (id == configuration.file) text += configuration.probe;
    options.addRemappedFile(file.location.native(),
                            llvm::MemoryBuffer::getMemBufferCopy(text).release());
  }

  const MatchScope scope = {
      .project_file = [&](std::string_view path) { return project_.find(path); },
      .is_torch_file = [&](std::string_view path) { return toolchain_.is_torch_file(path); },
      .wants_external =
          [&](UseKind kind, const std::string& name) {
            return !rules_.candidates(kind, {name}, true).empty();
          }};
  MatchAction action(project_, scope, locate, result);
  compiler->ExecuteAction(action);

  if (!result.entered.contains(configuration.file)) {
    result.problems.push_back({{configuration.file, 0},
                               codes::kParseError,
                               "Clang could not read this file: " + problems.failure(),
                               "sources must be in UTF-8 or another encoding that extends ASCII"});
  }
  names_clash = problems.names_clash();
  return result;
}

}  // namespace opferry

#include "lib/parse/observers.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <fmt/format.h>

#include "lib/base/codes.h"
#include "lib/parse/layer_headers.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

using clang::SourceLocation;

ParseProblem describe(const clang::Diagnostic& diagnostic) {
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  if (diagnostic.getID() == clang::diag::err_pp_file_not_found) {
    return {.code = codes::kMissingHeader,
            .message = message.str().str(),
            .hint =
                "check out missing submodules with `git submodule update --init`, or name the "
                "header's folder after '--' with -I",
            .missing_header = diagnostic.getArgKind(0) == clang::DiagnosticsEngine::ak_std_string
                                  ? diagnostic.getArgStdStr(0)
                                  : ""};
  }
  if (diagnostic.getID() == clang::diag::err_pp_include_too_deep) {
    return {.code = codes::kLimit,
            .message = "includes nest more than 200 deep",
            .hint = "guard the headers that include each other"};
  }
  return {.code = codes::kParseError,
          .message = message.str().str(),
          .hint = "pass the build's macros and include folders after '--', or a database with -p"};
}

/// Clang recovers from these with the syntax tree that nvcc would have built, or is helped to.
bool is_accepted_by_nvcc(const clang::Diagnostic& diagnostic) {
  // Code for C++17 often has its own lerp, which <math.h> declares since C++20.
  if (diagnostic.getID() == clang::diag::err_using_decl_conflict_reverse) {
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    return llvm::StringRef(
               sources.getCharacterData(sources.getSpellingLoc(diagnostic.getLocation())), 4) ==
           "lerp";
  }
  return llvm::is_contained<unsigned>(
      {clang::diag::err_missing_dependent_template_keyword, clang::diag::err_template_kw_missing,
       clang::diag::err_typename_missing, clang::diag::err_static_non_static,
       clang::diag::err_cuda_extern_shared},
      diagnostic.getID());
}

class Coverage : public clang::PPCallbacks {
 public:
  Coverage(const clang::SourceManager& sources, Locator locate, const UnitSources& project,
           const MatchScope& scope, ParseResult& result)
      : sources_(sources),
        locate_(std::move(locate)),
        project_(project),
        scope_(scope),
        result_(result) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID, SourceLocation) override {
    if (reason != LexedFileChangeReason::EnterFile) return;
    if (const auto start = locate_(sources_, sources_.getLocForStartOfFile(file))) {
      inclusions_[file].file = start->file;
    }
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation) override {
    const auto inclusion = inclusions_.find(sources_.getFileID(range.getBegin()));
    if (inclusion == inclusions_.end()) return;
    inclusion->second.skipped.push_back(
        {sources_.getFileOffset(range.getBegin()), sources_.getFileOffset(range.getEnd())});
  }

  void MacroExpands(const clang::Token&, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (const auto name = locate_(sources_, macro.getMacroInfo()->getDefinitionLoc())) {
      result_.expanded_macros.insert(*name);
    }
  }

  void InclusionDirective(SourceLocation hash, const clang::Token&, llvm::StringRef header, bool,
                          clang::CharSourceRange name, clang::OptionalFileEntryRef, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (!is_torch_header(header)) return;
    if (const auto directive = locate_(sources_, hash)) {
      if (name.getBegin().isMacroID()) check_computed_include(*directive, header);
      return;
    }
    const llvm::StringRef includer = sources_.getFilename(hash);
    // What is not on the disk is a stand-in.
    if (scope_.is_torch_file(includer) || !is_file(includer.str())) return;
    const fs::path path = fs::weakly_canonical(includer.str());
    if (is_within(path, project_.data().root)) return;  // The user has excluded it.
    for (SourceLocation at = hash; at.isValid();
         at = sources_.getIncludeLoc(sources_.getFileID(at))) {
      if (const auto position = locate_(sources_, at)) {
        result_.problems.push_back(
            {*position, codes::kOutsideProject,
             fmt::format("'{}' uses PyTorch but is not among the inputs", path.filename().string()),
             "convert a folder that holds it too"});
        return;
      }
    }
  }

  void EndOfMainFile() override {
    for (const auto& [id, inclusion] : inclusions_) {
      result_.entered.insert(inclusion.file);
      for (const Branch& branch : project_[inclusion.file].directives.branches) {
        // A range that starts with the body belongs to a directive on the body's first line.
        const auto hides = [&](Span skipped) {
          return skipped.begin < branch.body.begin && branch.body.begin < skipped.end;
        };
        if (llvm::none_of(inclusion.skipped, hides)) {
          result_.active_branches.insert({inclusion.file, branch.body.begin});
        }
      }
    }
  }

 private:
  struct Inclusion {
    FileId file = 0;
    std::vector<Span> skipped;
  };

  /// The name can be converted if one of the project's macros holds it whole.
  void check_computed_include(Position directive, llvm::StringRef header) {
    if (project_.data().headers_in_macros.contains(header)) return;
    result_.problems.push_back(
        {directive, codes::kUnresolvedName,
         fmt::format("the preprocessor puts the name of PyTorch's <{}> together", header.str()),
         "write the header's name in the #include, or whole in one #define"});
  }

  const clang::SourceManager& sources_;
  Locator locate_;
  const UnitSources& project_;
  const MatchScope& scope_;
  ParseResult& result_;
  std::map<clang::FileID, Inclusion> inclusions_;
};

}  // namespace

Locator make_locator(const UnitSources& project) {
  auto known = std::make_shared<llvm::DenseMap<clang::FileID, std::optional<FileId>>>();
  return [&project, known](const clang::SourceManager& sources,
                           SourceLocation location) -> std::optional<Position> {
    if (location.isInvalid() || !location.isFileID()) return std::nullopt;
    const auto [file, offset] = sources.getDecomposedLoc(location);
    const auto [entry, is_new] = known->try_emplace(file);
    if (is_new && !sources.isLoadedFileID(file)) {
      entry->second = project.find(sources.getFilename(location).str());
    }
    return entry->second ? std::optional(Position{*entry->second, offset}) : std::nullopt;
  };
}

void ProblemCollector::note_clue(const clang::Diagnostic& diagnostic) {
  const bool is_static = diagnostic.getID() == clang::diag::err_static_non_static;
  if (!is_static && diagnostic.getID() != clang::diag::note_ovl_candidate_bad_target) return;
  const clang::SourceManager& sources = diagnostic.getSourceManager();
  if (const auto name = locate_(sources, sources.getSpellingLoc(diagnostic.getLocation())))
    (is_static ? clues_.late_statics : clues_.wrong_side).push_back(*name);
}

void ProblemCollector::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                        const clang::Diagnostic& diagnostic) {
  const bool is_error = level >= clang::DiagnosticsEngine::Error;
  note_clue(diagnostic);
  if (is_error && is_accepted_by_nvcc(diagnostic)) {
    unplaced_.reset();
  } else if (is_error) {
    unplaced_ = describe(diagnostic);
    names_clash_ |= llvm::is_contained<unsigned>(
        {clang::diag::err_ambiguous_reference, clang::diag::err_ovl_ambiguous_call,
         clang::diag::err_redefinition, clang::diag::err_redefinition_different_kind,
         clang::diag::err_using_decl_conflict_reverse,
         clang::diag::err_redefinition_different_namespace_alias,
         clang::diag::err_tag_definition_of_typedef,
         clang::diag::err_redefinition_different_typedef},
        diagnostic.getID());
  }
  if (!unplaced_) return;
  if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) {
    if (first_elsewhere_.empty()) first_elsewhere_ = unplaced_->message;
    return;
  }
  const clang::SourceManager& sources = diagnostic.getSourceManager();
  SourceLocation location = sources.getFileLoc(diagnostic.getLocation());
  std::optional<Position> position = locate_(sources, location);
  // A header that another library misses is reported where the project includes that library.
  while (!position && location.isValid() &&
         diagnostic.getID() == clang::diag::err_pp_file_not_found) {
    location = sources.getIncludeLoc(sources.getFileID(location));
    position = locate_(sources, location);
  }
  if (!position) {
    if (const clang::FileID file = sources.getFileID(location); searched_.insert(file).second)
      may_lack_layers_ |= names_layers(sources.getBufferData(file));
    if (first_elsewhere_.empty()) {
      first_elsewhere_ =
          fmt::format("{}, in {}", unplaced_->message,
                      fs::path(sources.getFilename(location).str()).filename().string());
    }
    return;
  }
  unplaced_->position = *position;
  problems_.push_back(*std::exchange(unplaced_, std::nullopt));
}

std::unique_ptr<clang::PPCallbacks> make_coverage_callbacks(const clang::SourceManager& sources,
                                                            Locator locate,
                                                            const UnitSources& project,
                                                            const MatchScope& scope,
                                                            ParseResult& result) {
  return std::make_unique<Coverage>(sources, std::move(locate), project, scope, result);
}

}  // namespace opferry

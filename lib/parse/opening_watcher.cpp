#include "lib/parse/opening_watcher.h"

#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>

#include <deque>

#include "lib/parse/macro_watcher.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

using clang::SourceLocation;

class OpeningWatcher : public MacroWatcher {
 public:
  OpeningWatcher(clang::Preprocessor& preprocessor, const MatchScope& scope,
                 const Preamble* preamble, OpeningOutcome& outcome)
      : MacroWatcher(preprocessor),
        sources_(preprocessor.getSourceManager()),
        scope_(scope),
        preamble_(preamble),
        outcome_(outcome) {
    if (preamble == nullptr) return;
    current_.bytes = preamble->opening.bytes;
    for (const Opening::Step& step : preamble->opening.steps) {
      if (matters(step)) expected_.push_back(&step);
    }
  }

  void on_token() {
    if (!in_header()) end();
    if (!outcome_.fits) skip_rest_of_file();
  }

  void InclusionDirective(SourceLocation hash, const clang::Token&, llvm::StringRef header,
                          bool angled, clang::CharSourceRange, clang::OptionalFileEntryRef file,
                          llvm::StringRef folder, llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (has_ended_) return;
    const bool is_own = file && scope_.project_file(file->getName());
    if (in_header()) {
      // Either would be news about the project.
      if (is_own || (is_torch_header(header) && !scope_.is_torch_file(sources_.getFilename(hash))))
        end_before_header();
      return;
    }
    if (!file || !keep_progress()) return end();
    is_entering_header_ = !is_own;
    if (is_own) return;
    // The preamble lies in no folder. Otherwise the search decides where #include_next goes on.
    const auto includer = sources_.getFileEntryRefForID(sources_.getFileID(hash));
    const bool is_beside = !angled && includer && includer->getDir().getName() == folder;
    is_covered_ = !expected_.empty();
    add({.directive = fmt::format("#include {}{}{}  // {}", angled ? '<' : '"',
                                  (is_beside ? file->getName() : header).str(), angled ? '>' : '"',
                                  file->getName().str()),
         .header = header.str(),
         .is_flag = !includer});
    ++includes_;
  }

  void FileSkipped(const clang::FileEntryRef&, const clang::Token&,
                   clang::SrcMgr::CharacteristicKind) override {
    is_entering_header_ = false;
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID previous,
                        SourceLocation) override {
    if (has_ended_) return;
    if (reason == LexedFileChangeReason::ExitFile) {
      if (previous != header_) return;
      header_ = {};
      complete_steps_ = current_.steps.size();
      return;
    }
    if (std::exchange(is_entering_header_, false)) header_ = file;
    if (!in_header()) return;
    // A header with no guard has been read for this very include, into the preamble.
    if (is_covered_) return skip_rest_of_file();
    current_.bytes += sources_.getFileIDSize(file);
  }

  void PragmaDirective(SourceLocation start, clang::PragmaIntroducerKind) override {
    if (wants_reads() && !llvm::equal(words_from(start), std::array{"pragma", "once"})) end();
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro,
                    clang::SourceRange range, const clang::MacroArgs* arguments) override {
    if (has_ended_) return;
    MacroWatcher::MacroExpands(name, macro, range, arguments);
    // The matchers must see the project's text wherever it lands, unless it is a mere number.
    const llvm::ArrayRef<clang::Token> body = macro.getMacroInfo()->tokens();
    if (in_header() && own_macros_.contains(macro.getMacroInfo()) &&
        (body.size() != 1 || body[0].isNot(clang::tok::numeric_constant))) {
      end_before_header();
    }
  }

 protected:
  bool wants_reads() const override { return !has_ended_ && !in_header(); }

  void on_read(llvm::StringRef name) override {
    read_.insert(name);
    const Vocabulary::Entry* entry = expected_.empty() ? nullptr : preamble_->vocabulary.find(name);
    if (entry != nullptr && entry->settled_after > includes_) end();
  }

  void on_change(const clang::Token& token, const clang::MacroInfo* definition) override {
    if (has_ended_) return;
    const std::string name = token.getIdentifierInfo()->getName().str();
    if (in_header()) {
      // In a preamble, this would happen before the project had read the old value.
      if (read_.contains(name)) end_before_header();
      return;
    }
    on_read(name);
    const bool is_flag = !sources_.getFileEntryRefForID(sources_.getFileID(token.getLocation()));
    // Clang repeats the flags for each precompiled header that it loads.
    if (is_flag && !flags_.insert(name).second) return;
    if (!is_flag) own_macros_.insert(definition);
    add({.directive = definition != nullptr ? "#define " + text_of(*definition) : "#undef " + name,
         .macro = name,
         .is_flag = is_flag});
  }

 private:
  bool in_header() const { return header_.isValid(); }

  bool matters(const Opening::Step& step) const {
    return step.macro.empty() || preamble_->vocabulary.find(step.macro) != nullptr;
  }

  std::string text_of(const clang::MacroInfo& macro) const {
    const auto range = clang::CharSourceRange::getTokenRange(macro.getDefinitionLoc(),
                                                             macro.getDefinitionEndLoc());
    return clang::Lexer::getSourceText(range, sources_, preprocessor().getLangOpts()).str();
  }

  void add(Opening::Step step) {
    if (!expected_.empty() && matters(step)) {
      if (step != *expected_.front()) return end();
      expected_.pop_front();
    }
    current_.steps.push_back(std::move(step));
  }

  /// Adds to the outcome the headers that have been read to their end, unless there was an error.
  bool keep_progress() {
    if (preprocessor().getDiagnostics().hasErrorOccurred()) return false;
    std::vector<Opening::Step>& kept = outcome_.opening.steps;
    llvm::append_range(
        kept, llvm::ArrayRef(current_.steps).take_front(complete_steps_).drop_front(kept.size()));
    outcome_.opening.bytes = current_.bytes;
    return true;
  }

  void end() {
    if (has_ended_) return;
    keep_progress();
    end_before_header();
  }

  void end_before_header() {
    has_ended_ = true;
    outcome_.fits = expected_.empty();
  }

  void skip_rest_of_file() const {
    // Clang has no other kind of lexer for a file.
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-static-cast-downcast)
    if (auto* lexer = static_cast<clang::Lexer*>(preprocessor().getCurrentFileLexer()))
      lexer->seek(lexer->getBuffer().size(), true);
  }

  const clang::SourceManager& sources_;
  const MatchScope& scope_;
  const Preamble* preamble_;
  OpeningOutcome& outcome_;

  std::deque<const Opening::Step*> expected_;  ///< The preamble's steps that are still to come.
  Opening current_;
  std::size_t complete_steps_ = 0;  ///< Up to the last header that has been left.
  std::uint32_t includes_ = 0;
  llvm::StringSet<> read_;  ///< The macros that the project has read or changed.
  llvm::StringSet<> flags_;
  llvm::DenseSet<const clang::MacroInfo*> own_macros_;
  clang::FileID header_;  ///< The library's header that the project has included, while in it.
  bool is_entering_header_ = false;
  bool is_covered_ = false;  ///< Whether the preamble holds that header.
  bool has_ended_ = false;
};

}  // namespace

void watch_opening(clang::Preprocessor& preprocessor, const MatchScope& scope,
                   const Preamble* preamble, OpeningOutcome& outcome) {
  auto watcher = std::make_unique<OpeningWatcher>(preprocessor, scope, preamble, outcome);
  preprocessor.setTokenWatcher(
      [watcher = watcher.get()](const clang::Token&) { watcher->on_token(); });
  preprocessor.addPPCallbacks(std::move(watcher));
}

}  // namespace opferry

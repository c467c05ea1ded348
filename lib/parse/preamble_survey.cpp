#include "lib/parse/preamble_survey.h"

#include <clang/Lex/Preprocessor.h>

namespace opferry {

using clang::SourceLocation;

bool PreambleSurvey::is_in_header(SourceLocation location) const {
  return !preprocessor().getSourceManager().isWrittenInMainFile(location);
}

void PreambleSurvey::InclusionDirective(SourceLocation hash, const clang::Token&, llvm::StringRef,
                                        bool, clang::CharSourceRange,
                                        clang::OptionalFileEntryRef file, llvm::StringRef,
                                        llvm::StringRef, const clang::Module*, bool,
                                        clang::SrcMgr::CharacteristicKind) {
  if (!is_in_header(hash)) ++includes_;
  if (file) found_files_.emplace(file->getName());
}

void PreambleSurvey::HasInclude(SourceLocation, llvm::StringRef, bool,
                                clang::OptionalFileEntryRef file,
                                clang::SrcMgr::CharacteristicKind) {
  if (file) found_files_.emplace(file->getName());
}

void PreambleSurvey::LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                                      clang::SrcMgr::CharacteristicKind, clang::FileID,
                                      SourceLocation) {
  if (reason == LexedFileChangeReason::EnterFile && includes_ > 0)
    texts_.push_back(preprocessor().getSourceManager().getBufferData(file));
}

void PreambleSurvey::PragmaDirective(SourceLocation start, clang::PragmaIntroducerKind) {
  const std::vector<llvm::StringRef> words = words_from(start);
  saved_macros_ +=
      static_cast<int>(llvm::count(words, "push_macro") - llvm::count(words, "pop_macro"));
}

void PreambleSurvey::on_read(llvm::StringRef name) { settled_after_.try_emplace(name); }

void PreambleSurvey::on_change(const clang::Token& name, const clang::MacroInfo*) {
  if (is_in_header(name.getLocation()))
    settled_after_[name.getIdentifierInfo()->getName()] = includes_;
}

bool PreambleSurvey::is_used(const std::string& macro) const {
  return settled_after_.contains(macro) ||
         llvm::any_of(texts_, [&](llvm::StringRef text) { return text.contains(macro); });
}

void PreambleSurvey::conclude() {
  if (saved_macros_ != 0) return;
  PreambleFacts& facts = facts_.emplace();
  std::map<std::uint32_t, std::uint32_t> by_hash;
  const auto add = [&](llvm::StringRef word) {
    std::uint32_t& count = by_hash[Vocabulary::hash_of(word)];
    count = std::max(count, settled_after_.lookup(word));
  };
  // Clang's table has each word that it met, pasted ones too, but also the opening's own macros.
  std::set<llvm::StringRef> unused;
  for (const Opening::Step& step : request_.opening.steps) {
    if (!step.macro.empty() && !is_used(step.macro)) unused.insert(step.macro);
  }
  for (const auto& identifier : preprocessor().getIdentifierTable()) {
    if (!unused.contains(identifier.getKey())) add(identifier.getKey());
  }
  const auto& mounted = request_.invocation.mounted;
  for (const std::string& path : found_files_) {
    const auto file = mounted.find(fs::path(path).lexically_normal());
    if (file == mounted.end()) {
      add(real_path(path).native());
    } else {
      facts.mounted.emplace(file->first, llvm::xxh3_64bits(file->second));
    }
  }
  for (const auto [hash, count] : by_hash) facts.vocabulary.entries.push_back({hash, count});
}

}  // namespace opferry

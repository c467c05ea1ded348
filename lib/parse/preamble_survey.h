#pragma once

// While a preamble is compiled, this learns what it depends on besides the disk.

#include <map>
#include <optional>
#include <set>

#include "lib/parse/macro_watcher.h"
#include "lib/parse/precompile.h"

namespace opferry {

class PreambleSurvey : public MacroWatcher {
 public:
  PreambleSurvey(clang::Preprocessor& preprocessor, const PreambleRequest& request,
                 std::optional<PreambleFacts>& facts)
      : MacroWatcher(preprocessor), request_(request), facts_(facts) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void HasInclude(clang::SourceLocation, llvm::StringRef, bool, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind) override;
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation) override;
  void PragmaDirective(clang::SourceLocation start, clang::PragmaIntroducerKind) override;

  /// Sets the facts, unless the headers leave something that a precompiled header cannot hold.
  /// Call it before the header is written, which makes Clang look at further names.
  void conclude();

 protected:
  bool wants_reads() const override { return true; }
  void on_read(llvm::StringRef name) override;
  void on_change(const clang::Token& name, const clang::MacroInfo* definition) override;

 private:
  bool is_in_header(clang::SourceLocation location) const;
  bool is_used(const std::string& macro) const;

  const PreambleRequest& request_;
  std::optional<PreambleFacts>& facts_;
  std::set<std::string> found_files_;
  std::vector<llvm::StringRef> texts_;
  llvm::StringMap<std::uint32_t> settled_after_;  ///< For each macro that is read or changed.
  std::uint32_t includes_ = 0;
  int saved_macros_ = 0;
};

}  // namespace opferry

#pragma once

// Whether a preamble fits a parse comes down to who reads and who changes which macro.

#include <clang/Lex/PPCallbacks.h>

#include <vector>

namespace clang {
class MacroInfo;
class Preprocessor;
}  // namespace clang

namespace opferry {

/// Reduces the preprocessor's callbacks about macros to two.
class MacroWatcher : public clang::PPCallbacks {
 public:
  explicit MacroWatcher(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro,
                    clang::SourceRange, const clang::MacroArgs*) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* macro) override;
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition&,
                      const clang::MacroDirective*) override;

  void If(clang::SourceLocation at, clang::SourceRange, ConditionValueKind) override { test(at); }
  void Elif(clang::SourceLocation at, clang::SourceRange, ConditionValueKind,
            clang::SourceLocation) override {
    test(at);
  }
  void Ifdef(clang::SourceLocation at, const clang::Token&,
             const clang::MacroDefinition&) override {
    test(at);
  }
  void Ifndef(clang::SourceLocation at, const clang::Token&,
              const clang::MacroDefinition&) override {
    test(at);
  }
  using PPCallbacks::Elifdef;
  void Elifdef(clang::SourceLocation at, const clang::Token&,
               const clang::MacroDefinition&) override {
    test(at);
  }
  using PPCallbacks::Elifndef;
  void Elifndef(clang::SourceLocation at, const clang::Token&,
                const clang::MacroDefinition&) override {
    test(at);
  }

 protected:
  virtual bool wants_reads() const = 0;
  /// What happens here may depend on whether, and how, `name` is defined.
  virtual void on_read(llvm::StringRef name) = 0;
  /// `definition` is null for an #undef.
  virtual void on_change(const clang::Token& name, const clang::MacroInfo* definition) = 0;

  clang::Preprocessor& preprocessor() const { return preprocessor_; }
  /// The identifiers from `start` to the end of its directive.
  std::vector<llvm::StringRef> words_from(clang::SourceLocation start) const;

 private:
  void test(clang::SourceLocation keyword);

  clang::Preprocessor& preprocessor_;
};

}  // namespace opferry

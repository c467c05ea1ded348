#pragma once

// Through macros, the tokens of one call may be written in several places.

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

#include "matchers/use.h"

namespace clang {
class LangOptions;
class SourceManager;
}  // namespace clang

namespace opferry {

/// Maps the tokens of one use back to the text that spells them: the gate through which every
/// edit passes.
///
/// A use is edited where its anchor (its name, or its operator) is written, be that a file, a
/// macro's argument or a macro's body. Other tokens are followed out of their own macros until
/// they stand in that same text, so in `#define ROWS(t) t.size(0)` the receiver is `t`.
class Spelling {
 public:
  Spelling(const clang::SourceManager& sources, const clang::LangOptions& language,
           clang::SourceLocation anchor);

  /// Where the anchor is written. For a token made by `##`, where the pasting is.
  clang::SourceLocation written_at() const { return written_at_; }
  Span anchor() const;

  /// The text of `tokens`, if it is one run beside the anchor.
  std::optional<Span> span(clang::SourceRange tokens) const;

  /// The text between two brackets, which must themselves be written beside the anchor.
  std::optional<Span> between(clang::SourceLocation open, clang::SourceLocation close) const;

  /// Whether `token` is written beside the anchor, rather than supplied by another macro.
  bool is_beside(clang::SourceLocation token) const;

  /// The text that calls the macro in whose body the anchor is written, if it is in one.
  std::optional<Spelling> caller() const;

 private:
  enum class Edge : std::uint8_t { kFirst, kLast, kExact };

  std::optional<clang::SourceLocation> lift(clang::SourceLocation token, Edge edge) const;
  Span token_span(clang::SourceLocation token) const;

  const clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  /// The macro parameters through which the anchor was passed, the innermost expansion first.
  llvm::SmallVector<clang::SourceLocation, 4> parameters_;
  clang::FileID layer_;  ///< The file, or the one expansion of a macro, that holds the anchor.
  clang::SourceLocation written_at_;
  bool pasted_ = false;
};

}  // namespace opferry

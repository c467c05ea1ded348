#include "matchers/spelling.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace opferry {

using clang::SourceLocation;

Spelling::Spelling(const clang::SourceManager& sources, const clang::LangOptions& language,
                   SourceLocation anchor)
    : sources_(sources), language_(language) {
  while (anchor.isMacroID()) {
    if (sources.isMacroArgExpansion(anchor)) {
      parameters_.push_back(sources.getImmediateExpansionRange(anchor).getBegin());
      anchor = sources.getImmediateSpellingLoc(anchor);
    } else if (sources.isWrittenInScratchSpace(sources.getSpellingLoc(anchor))) {
      pasted_ = true;
      anchor = sources.getImmediateExpansionRange(anchor).getBegin();
    } else {
      break;
    }
  }
  layer_ = sources.getFileID(anchor);
  written_at_ = sources.getSpellingLoc(anchor);
}

Span Spelling::anchor() const { return token_span(written_at_); }

Span Spelling::token_span(SourceLocation token) const {
  const SourceLocation spelled = sources_.getSpellingLoc(token);
  const unsigned begin = sources_.getFileOffset(spelled);
  return {begin, begin + clang::Lexer::MeasureTokenLength(spelled, sources_, language_)};
}

std::optional<SourceLocation> Spelling::lift(SourceLocation token, Edge edge) const {
  if (token.isInvalid() || pasted_) return std::nullopt;
  std::size_t passed = 0;
  while (passed < parameters_.size() || sources_.getFileID(token) != layer_) {
    if (token.isFileID()) return std::nullopt;
    const clang::CharSourceRange expansion = sources_.getImmediateExpansionRange(token);
    if (passed < parameters_.size() && sources_.isMacroArgExpansion(token) &&
        expansion.getBegin() == parameters_[passed]) {
      token = sources_.getImmediateSpellingLoc(token);
      ++passed;
      continue;
    }
    if (!expansion.isTokenRange()) {  // One half of a `>>` that closes two templates.
      token = expansion.getBegin();
      continue;
    }
    // Any other macro or parameter stands for the token only if it yields nothing beyond it.
    const auto length = static_cast<SourceLocation::IntTy>(token_span(token).size());
    const bool is_outermost =
        (edge == Edge::kFirst && sources_.isAtStartOfImmediateMacroExpansion(token, &token)) ||
        (edge == Edge::kLast &&
         sources_.isAtEndOfImmediateMacroExpansion(token.getLocWithOffset(length), &token));
    if (!is_outermost) return std::nullopt;
  }
  return token;
}

std::optional<Span> Spelling::span(clang::SourceRange tokens) const {
  const auto first = lift(tokens.getBegin(), Edge::kFirst);
  const auto last = lift(tokens.getEnd(), Edge::kLast);
  if (!first || !last) return std::nullopt;
  const Span result = {token_span(*first).begin, token_span(*last).end};
  return result.begin <= result.end ? std::optional(result) : std::nullopt;
}

std::optional<Span> Spelling::between(SourceLocation open, SourceLocation close) const {
  const auto first = lift(open, Edge::kExact);
  const auto last = lift(close, Edge::kExact);
  if (!first || !last) return std::nullopt;
  const Span result = {token_span(*first).end, token_span(*last).begin};
  return result.begin <= result.end ? std::optional(result) : std::nullopt;
}

bool Spelling::is_beside(SourceLocation token) const {
  return lift(token, Edge::kExact).has_value();
}

std::optional<Spelling> Spelling::caller() const {
  const clang::SrcMgr::SLocEntry& layer = sources_.getSLocEntry(layer_);
  if (layer.isFile()) return std::nullopt;
  const SourceLocation call = layer.getExpansion().getExpansionLocStart();
  Spelling outer = *this;
  outer.layer_ = sources_.getFileID(call);
  outer.written_at_ = sources_.getSpellingLoc(call);
  return outer;
}

}  // namespace opferry

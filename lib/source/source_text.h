#pragma once

// A file is never decoded, so that every byte outside an edit can be kept.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/source/tokens.h"

namespace opferry {

/// The bytes of a source file, with its tokens and lines.
class SourceText {
 public:
  explicit SourceText(std::string bytes);

  const std::string& bytes() const { return bytes_; }
  std::string_view operator[](Span span) const {
    return std::string_view(bytes_).substr(span.begin, span.size());
  }
  std::string_view operator[](const Token& token) const { return (*this)[token.span]; }
  Span whole() const { return {0, static_cast<std::uint32_t>(bytes_.size())}; }

  /// The tokens, less comments, that start in `span`.
  std::span<const Token> tokens(Span span) const;
  std::span<const Token> tokens() const { return tokens_; }
  std::span<const Token> comments(Span span) const;

  unsigned line_number(std::uint32_t offset) const;  ///< From 1.
  /// The line that holds `offset`, without its line break or a byte order mark.
  Span line(std::uint32_t offset) const;
  Span numbered_line(unsigned number) const;
  /// Where the line after the one that holds `offset` starts, or else the end.
  std::uint32_t next_line(std::uint32_t offset) const;
  /// The line break that the line at `offset` uses.
  std::string_view line_break(std::uint32_t offset) const;

  /// `span` with its whole line and line break, if it has the line to itself.
  Span with_own_line(Span span) const;

 private:
  std::string bytes_;
  std::vector<Token> tokens_;
  std::vector<Token> comments_;
  std::vector<std::uint32_t> line_starts_;
};

}  // namespace opferry

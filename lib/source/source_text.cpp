#include "lib/source/source_text.h"

#include <algorithm>

namespace opferry {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::span<const Token> starting_in(std::span<const Token> tokens, Span span) {
  const auto from = [&](std::uint32_t offset) {
    return std::partition_point(tokens.begin(), tokens.end(),
                                [&](const Token& token) { return token.span.begin < offset; });
  };
  return {from(span.begin), from(span.end)};
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t") == std::string_view::npos;
}

}  // namespace

SourceText::SourceText(std::string bytes) : bytes_(std::move(bytes)) {
  for (const Token& token : tokenize(bytes_)) {
    (token.kind == Token::Kind::kComment ? comments_ : tokens_).push_back(token);
  }
  line_starts_.push_back(bytes_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  for (std::uint32_t i = 0; i < bytes_.size(); ++i) {
    if (bytes_[i] == '\n' || (bytes_[i] == '\r' && bytes_[i + 1] != '\n')) {
      line_starts_.push_back(i + 1);
    }
  }
}

std::span<const Token> SourceText::tokens(Span span) const { return starting_in(tokens_, span); }

std::span<const Token> SourceText::comments(Span span) const {
  return starting_in(comments_, span);
}

unsigned SourceText::line_number(std::uint32_t offset) const {
  return std::upper_bound(line_starts_.begin() + 1, line_starts_.end(), offset) -
         line_starts_.begin();
}

Span SourceText::line(std::uint32_t offset) const { return numbered_line(line_number(offset)); }

Span SourceText::numbered_line(unsigned number) const {
  const std::size_t index = std::clamp<std::size_t>(number, 1, line_starts_.size()) - 1;
  Span span = {line_starts_[index],
               index + 1 < line_starts_.size() ? line_starts_[index + 1] : whole().end};
  while (!span.empty() && (bytes_[span.end - 1] == '\n' || bytes_[span.end - 1] == '\r'))
    --span.end;
  return span;
}

std::uint32_t SourceText::next_line(std::uint32_t offset) const {
  const unsigned number = line_number(offset);
  return number < line_starts_.size() ? line_starts_[number] : whole().end;
}

std::string_view SourceText::line_break(std::uint32_t offset) const {
  for (const std::uint32_t sample : {offset, 0U}) {  // The last line may have none.
    const std::string_view found = (*this)[Span{line(sample).end, next_line(sample)}];
    if (!found.empty()) return found;
  }
  return "\n";
}

Span SourceText::with_own_line(Span span) const {
  const Span before = {line(span.begin).begin, span.begin};
  const Span after = {span.end, line(span.end).end};
  if (!is_blank((*this)[before]) || !is_blank((*this)[after])) return span;
  return {before.begin, next_line(span.end)};
}

}  // namespace opferry

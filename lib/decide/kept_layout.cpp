#include "lib/decide/kept_layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>

namespace opferry {
namespace {

std::string_view indentation(const SourceText& text, std::uint32_t offset) {
  const std::string_view line = text[text.line(offset)];
  return line.substr(0, line.find_first_not_of(" \t"));
}

/// The comments in `gap`, each followed by what must follow it.
std::string comments_in(const SourceText& text, Span gap) {
  std::string result;
  for (const Token& comment : text.comments(gap)) {
    result += text[comment];
    result += text[comment].starts_with("//") ? text.line_break(comment.span.begin) : " ";
  }
  return result;
}

/// What should stand before the hole that follows `gap`: its comments, and its last line break.
std::string lead_in(const SourceText& text, Span gap, bool in_macro) {
  std::string result = comments_in(text, gap);
  if (text.line(gap.end).begin <= gap.begin) return result;
  if (!result.ends_with('\n')) {
    result = llvm::StringRef(result).rtrim().str();
    if (in_macro) result += " \\";
    result += text.line_break(gap.begin);
  }
  return result.append(indentation(text, gap.end));
}

void trim_before_line_break(std::vector<Rewrite::Piece>& pieces, std::string_view next) {
  std::string* text = pieces.empty() ? nullptr : std::get_if<std::string>(&pieces.back());
  if (text != nullptr && text->ends_with(' ') && next.find_first_of(" \r\n") == 0) text->pop_back();
}

}  // namespace

bool keep_layout(Rewrite& rewrite, const SourceFile& file) {
  const SourceText& text = file.text;
  std::vector<Span> holes;
  for (const Rewrite::Piece& piece : rewrite.pieces) {
    if (const Span* hole = std::get_if<Span>(&piece)) holes.push_back(*hole);
  }
  llvm::sort(holes);
  std::map<Span, Span> gap_before;
  std::uint32_t position = rewrite.span.begin;
  for (const Span hole : holes) {
    if (hole.begin < position || hole.end > rewrite.span.end) return false;
    gap_before[hole] = {position, hole.begin};
    position = hole.end;
  }
  const Span last_gap = {position, rewrite.span.end};

  const auto holds_directive = [&](Span gap) {
    return llvm::any_of(text.tokens(gap),
                        [&](const Token& t) { return t.starts_line && text[t] == "#"; });
  };
  if (holds_directive(last_gap) ||
      llvm::any_of(llvm::make_second_range(gap_before), holds_directive)) {
    return false;
  }

  const bool in_macro = file.directives.in_directive(rewrite.span.begin);
  std::vector<Rewrite::Piece> pieces;
  for (Rewrite::Piece& piece : rewrite.pieces) {
    if (const Span* hole = std::get_if<Span>(&piece)) {
      const Span gap = gap_before[*hole];
      const std::span<const Token> dropped = text.tokens(gap);
      if (!pieces.empty() && pieces.back() == Rewrite::Piece(", ") && dropped.size() == 1 &&
          text[dropped[0]] == ",") {
        pieces.back() = gap;  // Two arguments stay neighbours, so all between them can stay.
      } else if (std::string lead = lead_in(text, gap, in_macro); !lead.empty()) {
        trim_before_line_break(pieces, lead);
        pieces.emplace_back(std::move(lead));
      } else {
        trim_before_line_break(pieces, text[*hole]);
      }
    }
    pieces.push_back(std::move(piece));
  }
  if (std::string comments = comments_in(text, last_gap); !comments.empty()) {
    if (comments.ends_with(' ')) comments.pop_back();
    if (comments.ends_with('\n')) comments += indentation(text, last_gap.end);
    const auto is_hole = [](const Rewrite::Piece& piece) {
      return std::holds_alternative<Span>(piece);
    };
    const auto after_holes = std::find_if(pieces.rbegin(), pieces.rend(), is_hole).base();
    pieces.emplace(holes.empty() ? pieces.end() : after_holes, " " + comments);
  }
  rewrite.pieces = std::move(pieces);
  return true;
}

}  // namespace opferry

#include "lib/rewrite/markers.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace opferry {
namespace {

constexpr std::string_view kOpening = "/* opferry: unsupported ";
constexpr std::string_view kSeparator = "; ";

/// Text from a rule file must neither end the comment nor break a macro's line.
std::string as_comment_text(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if ((c == '/' && result.ends_with('*')) || (c == '*' && result.ends_with('/'))) result += ' ';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return llvm::StringRef(result).trim().str();
}

}  // namespace

std::vector<Marker> find_markers(const SourceText& text) {
  std::vector<Marker> markers;
  for (const Token& comment : text.comments(text.whole())) {
    llvm::StringRef rest = text[comment];
    if (!rest.consume_front(kOpening)) continue;
    const std::span<const Token> following = text.tokens({comment.span.end, text.whole().end});
    markers.push_back({comment.span, rest.split(kSeparator).first.str(),
                       following.empty() ? text.whole().end : following.front().span.begin});
  }
  return markers;
}

Rewrite mark(const Decision& decision) {
  const std::string comment = fmt::format("{}{}{}{} */", kOpening, as_comment_text(decision.api),
                                          kSeparator, as_comment_text(decision.hint));
  if (decision.kind == UseKind::kHeader) {
    return {decision.whole, {decision.whole, " " + comment}, Rewrite::Layer::kMarker};
  }
  return {decision.whole, {comment + " ", decision.whole}, Rewrite::Layer::kMarker};
}

}  // namespace opferry

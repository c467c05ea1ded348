#include "lib/source/brackets.h"

namespace opferry {

std::optional<ArgumentList> read_arguments(const SourceText& text, std::uint32_t offset) {
  const std::span<const Token> tokens = text.tokens({offset, text.whole().end});
  if (tokens.empty() || (text[tokens[0]] != "(" && text[tokens[0]] != "<<<")) return std::nullopt;
  const std::string_view close = text[tokens[0]] == "(" ? ")" : ">>>";

  ArgumentList list;
  std::optional<Span> argument;
  int depth = 0;
  for (const Token& token : tokens.subspan(1)) {
    const std::string_view word = text[token];
    if (depth == 0 && (word == close || word == ",")) {
      if (argument || word == "," || !list.arguments.empty()) {
        list.arguments.push_back(argument.value_or(Span{token.span.begin, token.span.begin}));
      }
      argument.reset();
      list.inside = {tokens[0].span.end, token.span.begin};
      if (word == close) return list;
      continue;
    }
    if (word == "(") ++depth;
    if (word == ")" && --depth < 0) break;
    argument = Span{argument.value_or(token.span).begin, token.span.end};
  }
  return std::nullopt;
}

}  // namespace opferry

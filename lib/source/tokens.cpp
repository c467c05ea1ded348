#include "lib/source/tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace opferry {
namespace {

clang::LangOptions cuda_dialect() {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = true;
  language.LineComment = language.RawStringLiterals = language.CUDA = true;
  return language;
}

}  // namespace

std::vector<Token> tokenize(const std::string& text) {
  const clang::LangOptions language = cuda_dialect();
  const char* const begin = text.c_str();
  clang::Lexer lexer(clang::SourceLocation(), language, begin, begin, begin + text.size());
  lexer.SetCommentRetentionState(true);

  std::vector<Token> tokens;
  bool starts_line = false;
  clang::Token raw;
  for (lexer.LexFromRawLexer(raw); raw.isNot(clang::tok::eof); lexer.LexFromRawLexer(raw)) {
    const auto end = static_cast<std::uint32_t>(lexer.getBufferLocation() - begin);
    Token token = {.span = {end - raw.getLength(), end}};
    // Clang counts a line continuation as part of the token after it.
    while (text[token.span.begin] == '\\' && token.span.size() > 2 &&
           (text[token.span.begin + 1] == '\n' || text[token.span.begin + 1] == '\r')) {
      token.span.begin = text.find_first_not_of("\r\n", token.span.begin + 1);
    }
    starts_line |= raw.isAtStartOfLine();
    if (raw.is(clang::tok::comment)) {
      token.kind = Token::Kind::kComment;
    } else {
      if (raw.is(clang::tok::raw_identifier)) token.kind = Token::Kind::kIdentifier;
      token.starts_line = std::exchange(starts_line, false);
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace opferry

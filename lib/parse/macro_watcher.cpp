#include "lib/parse/macro_watcher.h"

#include <clang/Lex/Preprocessor.h>

namespace opferry {

void MacroWatcher::MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro,
                                clang::SourceRange, const clang::MacroArgs*) {
  if (!wants_reads()) return;
  on_read(name.getIdentifierInfo()->getName());
  for (const clang::Token& token : macro.getMacroInfo()->tokens()) {
    if (const clang::IdentifierInfo* word = token.getIdentifierInfo()) on_read(word->getName());
  }
}

void MacroWatcher::MacroDefined(const clang::Token& name, const clang::MacroDirective* macro) {
  on_change(name, macro->getMacroInfo());
}

void MacroWatcher::MacroUndefined(const clang::Token& name, const clang::MacroDefinition&,
                                  const clang::MacroDirective*) {
  on_change(name, nullptr);
}

void MacroWatcher::test(clang::SourceLocation keyword) {
  if (!wants_reads()) return;
  const std::vector<llvm::StringRef> words = words_from(keyword);
  for (const llvm::StringRef word : llvm::drop_begin(words)) on_read(word);
}

std::vector<llvm::StringRef> MacroWatcher::words_from(clang::SourceLocation start) const {
  const clang::SourceManager& sources = preprocessor_.getSourceManager();
  const auto [file, offset] = sources.getDecomposedLoc(sources.getSpellingLoc(start));
  const llvm::StringRef text = sources.getBufferData(file);
  clang::Lexer lexer(sources.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                     text.begin() + offset, text.end());
  std::vector<llvm::StringRef> words;
  clang::Token token;
  lexer.LexFromRawLexer(token);
  do {
    if (token.is(clang::tok::raw_identifier)) words.push_back(token.getRawIdentifier());
    lexer.LexFromRawLexer(token);
  } while (token.isNot(clang::tok::eof) && !token.isAtStartOfLine());
  return words;
}

}  // namespace opferry

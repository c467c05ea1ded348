#include "lib/parse/overlay.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

namespace opferry {

namespace {

void force_conditions(const SourceFile& file, const Conditions& forced, std::string& text) {
  for (const Branch& branch : file.directives.branches) {
    const auto found = forced.find(branch.condition);
    if (found == forced.end()) continue;
    std::string directive = branch.opens_group ? "#if " : "#elif ";
    directive += found->second != branch.negated ? '1' : '0';
    if (directive.size() > branch.directive.size()) continue;  // It has no condition to replace.
    directive.resize(branch.directive.size(), ' ');
    text.replace(branch.directive.begin, directive.size(), directive);
  }
}

/// Only the project is told that this is nvcc: the toolkit's headers must know that it is Clang.
void pass_for_nvcc(const SourceFile& file, std::string& text) {
  for (const Branch& branch : file.directives.branches) {
    for (const Token& token : file.text.tokens(branch.directive)) {
      if (file.text[token] == "__NVCC__")
        text.replace(token.span.begin, token.span.size(), "__CUDA__");
    }
  }
}

/// The text from `tokens[0]` on that is three `bracket`s with blanks among them, if it is.
std::optional<Span> spaced_triple(const SourceText& text, std::span<const Token> tokens,
                                  char bracket) {
  std::size_t count = 0;
  for (const Token& token : tokens) {
    if (text[token].find_first_not_of(bracket) != std::string_view::npos) break;
    count += token.span.size();
    if (count >= 3)
      return count == 3 ? std::optional(Span{tokens[0].span.begin, token.span.end}) : std::nullopt;
  }
  return std::nullopt;
}

/// nvcc also takes `<< <` for `<<<`, and a braced list for a size.
void mend_launches(const SourceText& source, std::string& text) {
  const std::span<const Token> tokens = source.tokens();
  bool in_launch = false;
  bool in_list = false;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const std::string_view word = source[tokens[i]];
    const bool starts_argument = llvm::is_contained({"<<<", "<", ","}, source[tokens[i - 1]]);
    if (in_list ? word == "}" : in_launch && starts_argument && word == "{") {
      text[tokens[i].span.begin] = in_list ? ')' : '(';
      in_list = !in_list;
    }
    const std::optional<Span> triple =
        spaced_triple(source, tokens.subspan(i), in_launch ? '>' : '<');
    if (!triple || source[tokens[i - 1]] == "operator") continue;
    // The brackets move inwards, so that the arguments' own text lies between them.
    const std::string blanks(triple->size() - 3, ' ');
    text.replace(triple->begin, triple->size(), in_launch ? ">>>" + blanks : blanks + "<<<");
    in_launch = !in_launch;
  }
}

}  // namespace

std::string text_for_clang(const SourceFile& file, const Conditions& forced) {
  std::string text = file.text.bytes();
  mend_launches(file.text, text);
  pass_for_nvcc(file, text);
  force_conditions(file, forced, text);
  return text;
}

std::vector<std::string> forced_macro_flags(const Conditions& forced) {
  std::vector<std::string> flags;
  for (const auto& [condition, wanted] : forced) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(condition, words, " ()");
    const bool is_simple = words.size() == 1 || (words.size() == 2 && words[0] == "defined");
    for (std::size_t i = 0; i < words.size(); ++i) {
      const bool is_tested = words.size() == 1 || (i > 0 && words[i - 1] == "defined");
      const bool is_negated = i > 1 && words[i - 2] == "!";
      if (!is_tested || !llvm::isAlpha(words[i].front())) continue;
      if (wanted && !is_negated) flags.push_back("-D" + words[i].str());
      if (!wanted && is_simple) flags.push_back("-U" + words[i].str());
    }
  }
  return flags;
}

}  // namespace opferry

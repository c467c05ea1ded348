#include "lib/parse/forcing.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

namespace opferry {

std::optional<std::string> force_conditions(const SourceFile& file, const Conditions& forced) {
  std::optional<std::string> text;
  for (const Branch& branch : file.directives.branches) {
    const auto found = forced.find(branch.condition);
    if (found == forced.end()) continue;
    std::string directive = branch.opens_group ? "#if " : "#elif ";
    directive += found->second != branch.negated ? '1' : '0';
    if (directive.size() > branch.directive.size()) continue;  // It has no condition to replace.
    directive.resize(branch.directive.size(), ' ');
    if (!text) text = file.text.bytes();
    text->replace(branch.directive.begin, directive.size(), directive);
  }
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

#include "lib/bundle/optional_parts.h"

#include <llvm/ADT/STLExtras.h>

namespace opferry {

bool is_optional_part(const std::string& header, const std::string& includer_text) {
  return includer_text.find("__has_include(\"" + header + "\")") != std::string::npos;
}

void add_spelled_names(const SourceText& text, llvm::StringSet<>& names) {
  const std::span<const Token> tokens = text.tokens();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::kIdentifier) continue;
    const std::string_view before = at > 0 ? text[tokens[at - 1]] : "";
    const bool is_standard = before == "::" && at > 1 && text[tokens[at - 2]] == "std";
    if (before != "." && before != "->" && !is_standard) names.insert(text[tokens[at]]);
  }
}

bool declares_any(const SourceText& part, const llvm::StringSet<>& names) {
  const std::span<const Token> tokens = part.tokens();
  int depth = 0;  // Of the brackets that are not a namespace's.
  bool opens_namespace = false;
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    const std::string_view word = part[tokens[at]];
    opens_namespace |= word == "namespace";
    if (word == "(" || (word == "{" && !std::exchange(opens_namespace, false))) ++depth;
    if ((word == ")" || word == "}") && depth > 0) --depth;
    if (tokens[at].kind != Token::Kind::kIdentifier || opens_namespace) continue;

    const bool is_macro = part[tokens[at - 1]] == "define";
    const bool is_derived = depth == 1 && at > 1 && part[tokens[at - 1]] == "(" &&
                            part[tokens[at - 2]].starts_with("OPFERRY_DETAIL_");
    const bool is_declared =
        depth == 0 && !word.starts_with("OPFERRY_") && word != "__has_include" &&
        llvm::is_contained<std::string_view>({"(", "=", "{", ":"}, part[tokens[at + 1]]);
    if (!is_macro && !is_derived && !is_declared) continue;
    for (const char* suffix : {"", "_", "_out"}) {
      if (names.contains(std::string(word) + suffix)) return true;
    }
  }
  return false;
}

}  // namespace opferry

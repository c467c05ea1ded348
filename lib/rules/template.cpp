#include "lib/rules/template.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/source/source_text.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// Works out how the template binds, from its text with a name in place of each placeholder.
void classify(Template& result, const SourceText& text) {
  std::string open;  // The brackets around the current token.
  const Token* previous = nullptr;
  for (const Token& token : text.tokens()) {
    const std::string_view word = text[token];
    const bool follows_name = previous != nullptr && previous->kind == Token::Kind::kIdentifier;
    const bool opens_template =
        word == "<" && follows_name && previous->span.end == token.span.begin;
    if (word == "(" || word == "[" || word == "{" || opens_template) {
      open += word;
    } else if (word.find_first_not_of('>') == std::string_view::npos && open.ends_with('<')) {
      for (std::size_t i = 0; i < word.size() && open.ends_with('<'); ++i) open.pop_back();
    } else if (const std::size_t kind = std::string_view(")]}").find(word); kind < 3) {
      if (!open.ends_with("([{"[kind])) throw Error(fmt::format("unbalanced '{}'", word));
      open.pop_back();
    } else if (word == ",") {
      result.has_bare_comma |= open.find('(') == std::string::npos;
    } else if (open.empty()) {
      const bool is_operand =
          llvm::isAlnum(word.front()) || word.front() == '_' || word.front() == '"';
      const bool is_access = word == "." || word == "->" || word == "::";
      const bool is_cast = is_operand && previous != nullptr && text[*previous] == ")";
      result.is_postfix &= (is_operand || is_access) && !is_cast;
    }
    previous = &token;
  }
  if (!open.empty()) throw Error(fmt::format("unbalanced '{}'", open.back()));
}

}  // namespace

Template Template::parse(std::string_view source) {
  Template result;
  std::string sample;
  const auto add_text = [&](llvm::StringRef text) {
    if (text.empty()) return;
    if (result.parts.empty() || result.parts.back().is_placeholder) result.parts.emplace_back();
    result.parts.back().text += text;
    sample += text;
  };
  for (llvm::StringRef rest = source; !rest.empty();) {
    const llvm::StringRef text = rest.take_until([](char c) { return c == '$'; });
    add_text(text);
    rest = rest.drop_front(text.size());
    if (!rest.consume_front("$")) break;
    if (rest.consume_front("$")) {
      add_text("$");
      continue;
    }
    const llvm::StringRef name =
        rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (name.empty()) throw Error("'$' must be followed by a name; write '$$' for a dollar sign");
    result.parts.push_back({name.str(), true});
    sample += name;
    rest = rest.drop_front(name.size());
  }
  classify(result, SourceText(std::move(sample)));
  return result;
}

}  // namespace opferry

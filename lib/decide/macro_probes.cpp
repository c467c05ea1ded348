#include "lib/decide/macro_probes.h"

#include <fmt/format.h>

namespace opferry {
namespace {

bool is_receiver(const SourceText& text, Span body, std::string_view parameter) {
  const std::span<const Token> tokens = text.tokens(body);
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (text[tokens[i]] != parameter) continue;
    const bool is_parenthesized = i > 0 && i + 2 < tokens.size() && text[tokens[i - 1]] == "(" &&
                                  text[tokens[i + 1]] == ")" &&
                                  (i == 1 || tokens[i - 2].kind != Token::Kind::kIdentifier);
    if (text[tokens[i + (is_parenthesized ? 2 : 1)]] == ".") return true;
  }
  return false;
}

}  // namespace

std::string probe_for(const SourceFile& file, const MacroDefinition& macro, std::size_t serial) {
  std::string call(file.text[macro.name]);
  if (macro.parameters) {
    std::vector<std::string_view> arguments;
    for (const std::string& parameter : *macro.parameters) {
      arguments.emplace_back(is_receiver(file.text, macro.body, parameter) ? "opferry_tensor"
                                                                           : "opferry_other");
    }
    call += fmt::format("({})", fmt::join(arguments, ", "));
  }
  return fmt::format(
      "\n\n#ifdef {}\n"
      "template <class Other> void opferry_probe_{}(at::Tensor opferry_tensor, Other "
      "opferry_other) {{\n"
      "  {};\n"
      "}}\n"
      "#endif\n",
      file.text[macro.name], serial, call);
}

}  // namespace opferry

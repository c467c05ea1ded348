#include "lib/analysis/spelled_uses.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lib/analysis/signs.h"
#include "lib/report/codes.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

class Scanner {
 public:
  Scanner(const SourceFile& file, const Project& project, const RuleTable& rules, Ledger& ledger)
      : file_(file), text_(file.text), project_(project), rules_(rules), ledger_(ledger) {}

  void scan(std::vector<ParseProblem>& problems) {
    for (const auto& [include, target] : llvm::zip(file_.directives.includes, file_.included)) {
      if (target || file_.directives.is_dead(include.name.begin)) continue;
      Use use = spelled(UseKind::kHeader, include.header, include.name, include.name);
      use.external = use.optional = !is_torch_header(include.header);
      ledger_.add(use);
    }
    const std::span<const Token> tokens = text_.tokens();
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Token& token = tokens[i];
      if (token.kind != Token::Kind::kIdentifier ||
          ledger_.accounts_for(file_.id, token.span.begin)) {
        continue;
      }
      if (starts_torch_name(text_, token)) {
        if (!file_.directives.is_dead(token.span.begin)) scan_name(tokens, i, problems);
      } else if (llvm::isUpper(text_[token].front())) {
        scan_macro(token);
      }
    }
  }

 private:
  Use spelled(UseKind kind, std::string name, Span token, Span extent) const {
    return {.kind = kind,
            .certainty = Certainty::kSpelled,
            .names = {std::move(name)},
            .file = file_.id,
            .name = token,
            .qualified_name = extent,
            .extent = extent};
  }

  bool is_defined_by_project(const Token& token) const {
    const std::string_view name = text_[token];
    return llvm::any_of(project_.sources(), [&](const SourceFile& file) {
      return llvm::any_of(file.directives.macros, [&](const MacroDefinition& macro) {
        // A fallback under `#ifndef NAME` counts only for its own name's token.
        return file.text[macro.name] == name &&
               ((file.id == file_.id && macro.name == token.span) ||
                !file.directives.requirements_at(macro.name.begin)
                     .contains("defined " + std::string(name)));
      });
    });
  }

  void scan_macro(const Token& token) {
    const std::string name(text_[token]);
    for (const bool external : {false, true}) {
      const auto rows = rules_.candidates(UseKind::kMacro, {name}, external);
      if (rows.empty() || !rows.front().is_exact || file_.directives.is_dead(token.span.begin) ||
          is_defined_by_project(token)) {
        continue;
      }
      Use use = spelled(UseKind::kMacro, name, token.span, token.span);
      use.external = external;
      return ledger_.add(use);
    }
  }

  void scan_name(std::span<const Token> tokens, std::size_t first,
                 std::vector<ParseProblem>& problems) {
    if (first > 0 && text_[tokens[first - 1]] == "namespace") return;
    std::string name(text_[tokens[first]]);
    std::size_t last = first;
    while (last + 2 < tokens.size() && text_[tokens[last + 1]] == "::" &&
           tokens[last + 2].kind == Token::Kind::kIdentifier) {
      last += 2;
      if (ledger_.accounts_for(file_.id, tokens[last].span.begin)) return;  // The project's own.
      name += fmt::format("::{}", text_[tokens[last]]);
    }
    const bool is_rooted = first > 0 && text_[tokens[first - 1]] == "::";
    const bool is_pasted = last + 1 < tokens.size() && text_[tokens[last + 1]] == "##";
    const std::uint32_t begin = tokens[is_rooted ? first - 1 : first].span.begin;
    for (const UseKind kind : {UseKind::kConstant, UseKind::kType}) {
      const auto rows = rules_.candidates(kind, {name});
      if (is_pasted || rows.empty() || !rows.front().is_exact) continue;
      return ledger_.add(spelled(kind, name, tokens[last].span, {begin, tokens[last].span.end}));
    }
    problems.push_back({{file_.id, begin},
                        codes::kUnresolvedName,
                        fmt::format("'{}' stands in code that could not be resolved", name),
                        "mend the errors reported near it, or port it by hand"});
  }

  const SourceFile& file_;
  const SourceText& text_;
  const Project& project_;
  const RuleTable& rules_;
  Ledger& ledger_;
};

}  // namespace

void add_spelled_uses(const SourceFile& file, const Project& project, const RuleTable& rules,
                      Ledger& ledger, std::vector<ParseProblem>& problems) {
  Scanner(file, project, rules, ledger).scan(problems);
}

}  // namespace opferry

#include "lib/decide/spelled_uses.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "lib/base/codes.h"
#include "lib/decide/token_evidence.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

/// The macros that the project defines, other than as a fallback under `#ifndef NAME`.
std::set<std::string_view> own_macros(const Project& project) {
  std::set<std::string_view> names;
  for (const SourceFile& file : project.sources()) {
    for (const MacroDefinition& macro : file.directives.macros) {
      const std::string_view name = file.text[macro.name];
      if (!file.directives.requirements_at(macro.name.begin)
               .contains(fmt::format("defined {}", name))) {
        names.insert(name);
      }
    }
  }
  return names;
}

class Scanner {
 public:
  Scanner(const SourceFile& file, const std::set<std::string_view>& own_macros,
          const fs::path& torch_include, const RuleTable& rules,
          const ConfigurationExplorer& explorer, UseLedger& ledger)
      : file_(file),
        text_(file.text),
        own_macros_(own_macros),
        torch_include_(torch_include),
        rules_(rules),
        explorer_(explorer),
        ledger_(ledger) {}

  void scan(std::vector<ParseProblem>& problems) {
    for (const auto& [include, target] : llvm::zip(file_.directives.includes, file_.included)) {
      if (target || is_dead(include.name)) continue;
      // A probe for a header that this PyTorch lacks fails now, and must fail in the port too.
      // A string that names none may be no header at all.
      const bool must_exist = include.form == Include::Form::kProbe ||
                              (include.form == Include::Form::kMacroValue && !include.angled);
      if (must_exist && is_torch_header(include.header) &&
          !is_file(torch_include_ / include.header)) {
        continue;
      }
      Use use = spelled(UseKind::kHeader, include.header, include.name, include.name);
      use.external = use.optional = !is_torch_header(include.header);
      ledger_.add(use);
    }
    for (const Token& comment : text_.comments(text_.whole())) scan_comment(comment, problems);
    const std::span<const Token> tokens = text_.tokens();
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Token& token = tokens[i];
      if (token.kind != Token::Kind::kIdentifier ||
          ledger_.accounts_for(file_.id, token.span.begin)) {
        continue;
      }
      if (starts_torch_name(text_, token)) {
        if (!is_dead(token.span)) scan_name(tokens, i, problems);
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

  bool is_dead(Span span) const { return explorer_.is_dead({file_.id, span.begin}); }

  /// In GBK, Big5 and Shift-JIS a character may end in the byte of a backslash. A compiler that is
  /// not told the encoding then joins the next line to the comment, and one that is told does not.
  void scan_comment(const Token& comment, std::vector<ParseProblem>& problems) const {
    const Span first = {comment.span.begin, text_.line(comment.span.begin).end};
    if (!text_[comment].starts_with("//") || is_dead(comment.span)) return;
    for (Span line = first; line.end < comment.span.end;) {
      const llvm::StringRef bytes = text_[line];
      line = text_.line(text_.next_line(line.end));
      const bool may_be_one_character = bytes.size() > 1 && bytes.back() == '\\' &&
                                        !llvm::isASCII(bytes[bytes.size() - 2]) &&
                                        !llvm::json::isUTF8(bytes);
      const llvm::StringRef hidden = llvm::StringRef(text_[line]).trim();
      if (!may_be_one_character || hidden.empty() || hidden.starts_with("//")) continue;
      problems.push_back({{file_.id, line.begin},
                          codes::kEncoding,
                          "the comment above is not UTF-8 and ends in the byte of a backslash, so "
                          "this line is code to some compilers and a comment to others",
                          "save the file as UTF-8"});
    }
  }

  void scan_macro(const Token& token) {
    const std::string name(text_[token]);
    for (const bool external : {false, true}) {
      const auto rows = rules_.candidates(UseKind::kMacro, {name}, external);
      if (rows.empty() || !rows.front().is_exact || is_dead(token.span) ||
          own_macros_.contains(name)) {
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
  const std::set<std::string_view>& own_macros_;
  const fs::path& torch_include_;
  const RuleTable& rules_;
  const ConfigurationExplorer& explorer_;
  UseLedger& ledger_;
};

}  // namespace

void add_spelled_uses(const Project& project, const fs::path& torch_include, const RuleTable& rules,
                      const ConfigurationExplorer& explorer, UseLedger& ledger,
                      std::vector<ParseProblem>& problems) {
  const std::set<std::string_view> macros = own_macros(project);
  for (const SourceFile& file : project.sources()) {
    if (explorer.is_involved(file.id))
      Scanner(file, macros, torch_include, rules, explorer, ledger).scan(problems);
  }
}

}  // namespace opferry

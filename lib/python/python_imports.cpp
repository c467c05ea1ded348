#include "lib/python/python_imports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <optional>

namespace opferry {
namespace {

bool is_within_module(llvm::StringRef module, llvm::StringRef package) {
  return module.consume_front(package) && (module.empty() || module.front() == '.');
}

/// The row that has the longest leading part of `module`; of several, the first.
const Rule* rule_for_import(llvm::StringRef module, const RuleTable& rules) {
  const Rule* found = nullptr;
  std::size_t length = 0;
  for (const Rule& rule : rules.python_rules()) {
    for (const auto& [key, name] : rule.python.subjects) {
      if (key != "python_import" || name.size() <= length || !is_within_module(module, name))
        continue;
      found = &rule;
      length = name.size();
    }
  }
  return found;
}

/// What `function(literal)` needs of PyTorch, if anything. Its status is the worst that applies.
std::optional<Finding> judge_call(llvm::StringRef function, llvm::StringRef literal,
                                  const RuleTable& rules) {
  Finding finding = {.api = "torch",
                     .status = Status::kUnsupported,
                     .code = "name-in-string",
                     .message = "this reaches PyTorch through Python, and is not converted",
                     .hint = "call the C++ function, which is, or import the port's framework"};
  if (llvm::is_contained({"exec", "eval"}, function) || function.starts_with("PyRun_")) {
    const llvm::Regex names_torch(R"((import|from) torch([^[:alnum:]_]|$)|[^[:alnum:]_.]torch\.)");
    return names_torch.match(literal) ? std::optional(finding) : std::nullopt;
  }
  if (function != "import" && !function.starts_with("PyImport_")) return std::nullopt;
  finding.api = literal.trim('"');
  if (is_within_module(finding.api, "torch")) return finding;

  const Rule* rule = rule_for_import(finding.api, rules);
  if (rule == nullptr || rule->status() == Status::kConverted) return std::nullopt;
  finding.status = rule->status();
  finding.code = "dependency";
  finding.message = rule->unsupported + rule->caveat;
  finding.hint = rule->hint;
  finding.rule = rule->id;
  return finding;
}

/// Whether the project has the package of `module` in a folder above `file`.
bool is_own_module(llvm::StringRef module, const SourceFile& file) {
  const fs::path init = fs::path(module.split('.').first.str()) / "__init__.py";
  fs::path folder = file.location;
  return llvm::any_of(file.path, [&](const fs::path&) {
    folder = folder.parent_path();
    return is_file(folder / init) || is_file(folder / "src" / init);
  });
}

/// Whether the token after `before` is in a statement that loading the module always runs.
bool runs_on_import(const SourceText& text, std::span<const Token> before) {
  int depth = 0;
  bool is_in_module = false;
  bool is_conditional = false;
  for (const Token& token : before) {
    const std::string_view word = text[token];
    if (word == "PYBIND11_MODULE" && depth == 0) is_in_module = true;
    if (llvm::is_contained({"if", "else", "?"}, word)) is_conditional = true;
    if (word == ";" || word == "}") is_conditional = false;
    if (word == "{") ++depth;
    if (word == "}" && --depth == 0) is_in_module = false;
  }
  return is_in_module && depth == 1 && !is_conditional;
}

}  // namespace

std::vector<Finding> find_python_imports(const SourceFile& file, const RuleTable& rules) {
  std::vector<Finding> findings;
  const SourceText& text = file.text;
  const std::span<const Token> tokens = text.tokens();
  for (std::size_t i = 2; i < tokens.size(); ++i) {
    if (!text[tokens[i]].ends_with('"') || text[tokens[i - 1]] != "(") continue;
    std::optional<Finding> finding = judge_call(text[tokens[i - 2]], text[tokens[i]], rules);
    if (!finding || (!finding->rule.empty() && is_own_module(finding->api, file))) continue;
    const Span span = tokens[i].span;
    const Branch* branch = file.directives.branch_at(span.begin);
    if (branch != nullptr && branch->is_dead()) continue;
    if (branch != nullptr || !runs_on_import(text, tokens.first(i)))
      finding->status = Status::kCaveat;
    const Span line = text.line(span.begin);
    finding->file = file.path;
    finding->line = text.line_number(span.begin);
    finding->column = span.begin - line.begin + 1;
    finding->excerpt = text[line];
    finding->offset = span.begin;
    finding->length = span.size();
    findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace opferry

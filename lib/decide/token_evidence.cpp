#include "lib/decide/token_evidence.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/source/brackets.h"
#include "matchers/api_name.h"

namespace opferry {
namespace {

/// The text of the token `distance` places from `token`, which is one of `text.tokens()`.
std::string_view neighbour(const SourceText& text, const Token& token, std::ptrdiff_t distance) {
  const std::ptrdiff_t index = &token - text.tokens().data() + distance;
  return index >= 0 && index < std::ssize(text.tokens()) ? text[text.tokens()[index]] : "";
}

bool is_member(const SourceText& text, const Token& token) {
  return llvm::is_contained({".", "->"}, neighbour(text, token, -1));
}

bool needs_work(const RuleTable& rules, UseKind kind, std::string_view name) {
  return llvm::any_of(std::array{false, true}, [&](bool external) {
    return llvm::any_of(
        rules.candidates(kind, {std::string(name)}, external), [&](const auto& row) {
          return row.is_exact && (row.rule->to || row.rule->status() == Status::kUnsupported);
        });
  });
}

bool may_lack_stream(const SourceText& text, const Token& open) {
  const std::optional<ArgumentList> launch = read_arguments(text, open.span.begin);
  if (!launch) return false;
  // A template's commas may pass for those between arguments.
  const auto has_template = [&](Span argument) {
    return text[argument].find('<') != std::string::npos;
  };
  return launch->arguments.size() < 4 || llvm::any_of(launch->arguments, has_template) ||
         llvm::is_contained({"0", "nullptr", "NULL"}, text[launch->arguments.back()]);
}

}  // namespace

bool starts_torch_name(const SourceText& text, const Token& token) {
  if (!is_torch_namespace(text[token]) || neighbour(text, token, 1) != "::") return false;
  if (neighbour(text, token, -1) != "::") return true;
  // In `mine::at::f` it is the project's own; in `return ::at::f` it is not.
  const Token* scope = &token - text.tokens().data() >= 2 ? &token - 2 : nullptr;
  return scope == nullptr || scope->kind != Token::Kind::kIdentifier ||
         scope->span.end != (&token - 1)->span.begin;
}

bool mentions_torch(const SourceFile& file, Span span, const RuleTable& rules) {
  for (const auto& [include, target] : llvm::zip(file.directives.includes, file.included)) {
    if (span.contains(include.name) && !target &&
        (is_torch_header(include.header) || needs_work(rules, UseKind::kHeader, include.header))) {
      return true;
    }
  }
  const SourceText& text = file.text;
  return llvm::any_of(text.tokens(span), [&](const Token& token) {
    if (text[token] == "<<<") return may_lack_stream(text, token);
    if (text[token] == "<<" && neighbour(text, token, 1) == "<")
      return neighbour(text, token, -1) != "operator";
    return token.kind == Token::Kind::kIdentifier &&
           (starts_torch_name(text, token) || rules.names_macro(text[token]));
  });
}

bool is_tensor_method(const SourceText& text, const Token& token, const RuleTable& rules) {
  // A tensor's `size` takes an argument, unlike a container's.
  const bool is_container_size = text[token] == "size" && neighbour(text, token, 2) == ")";
  return is_member(text, token) && !is_container_size &&
         llvm::is_contained({"(", "<"}, neighbour(text, token, 1)) &&
         needs_work(rules, UseKind::kMethod, "at::Tensor::" + std::string(text[token]));
}

bool calls_tensor_method(const SourceFile& file, Span span, const RuleTable& rules) {
  return llvm::any_of(file.text.tokens(span), [&](const Token& token) {
    return is_tensor_method(file.text, token, rules);
  });
}

bool names_a_tensor(const SourceFile& file, Span span) {
  return llvm::any_of(file.text.tokens(span), [&](const Token& token) {
    return file.tensor_names.contains(file.text[token]) && !is_member(file.text, token);
  });
}

bool may_use_torch(const SourceFile& file, Span span, const RuleTable& rules) {
  return mentions_torch(file, span, rules) || calls_tensor_method(file, span, rules) ||
         names_a_tensor(file, span);
}

}  // namespace opferry

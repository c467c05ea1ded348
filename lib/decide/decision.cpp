#include "lib/decide/decision.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include "lib/base/codes.h"
#include "lib/source/brackets.h"
#include "matchers/api_name.h"
#include "matchers/gradient_facts.h"

namespace opferry {
namespace {

Rewrite removal(Span statement, const SourceFile& file) {
  const bool in_macro = file.directives.in_directive(statement.begin);
  return {.span = in_macro ? statement : file.text.with_own_line(statement)};
}

/// A macro's rule replaces its name, unless the rule speaks of its arguments.
Use with_macro_arguments(Use use, const SourceFile& file) {
  const std::optional<ArgumentList> list = read_arguments(file.text, use.name.end);
  if (!list || !use.extent) return use;
  use.extent->end = list->inside.end + 1;
  use.argument_list = list->inside;
  for (const Span argument : list->arguments) {
    use.arguments.push_back({.span = argument, .facts = {"given"}, .is_postfix = false});
  }
  return use;
}

RewriteObstacle no_rule(const Use& use, const std::vector<RuleTable::Candidate>& candidates) {
  const std::string hint = "port it by hand, or add a rule with --rules";
  if (!candidates.empty()) {
    const std::string overload = BoundUse(*candidates.front().rule, use).overload();
    return {codes::kNoOverload, fmt::format("no rule fits this overload: ({})", overload), hint};
  }
  const std::string types = fmt::format("{}", fmt::join(use.parameter_types, ", "));
  switch (use.kind) {
    case UseKind::kConstructor:
      return {codes::kNoRule, fmt::format("no rule covers its construction from ({})", types),
              hint};
    case UseKind::kConversion:
      return {codes::kNoRule, fmt::format("no rule covers its conversion to {}", types), hint};
    default:
      return {codes::kNoRule, "no rule covers it", hint};
  }
}

/// Whether `rewrite` writes just `some_namespace::name`.
bool names_member_of_namespace(const Rewrite& rewrite, std::string_view name) {
  const auto* text =
      rewrite.pieces.size() == 1 ? std::get_if<std::string>(&rewrite.pieces[0]) : nullptr;
  return text != nullptr && llvm::count(*text, ':') == 2 && unqualified(*text) == name;
}

/// Where a macro supplies a constant's name, all that can change is the namespace before it.
void replace_qualifier(Decision& decision, const Rule& rule, const Use& use) {
  const std::string result = rule.to->literal();
  llvm::StringRef scope = result;
  if (!rule.scope.empty()) {
    scope = rule.scope;
  } else if (!scope.consume_back(fmt::format("::{}", unqualified(use.names.front())))) {
    return decision.refuse(split_by_macro());
  }
  decision.rewrite = Rewrite{*use.extent, {scope.str() + "::"}};
}

void apply_template(Decision& decision, const Rule& rule, const Use& use, const SourceFile& file) {
  if (use.kind == UseKind::kConstant && file.text[use.name] == "::")
    return replace_qualifier(decision, rule, use);
  std::variant<Rewrite, RewriteObstacle> expanded = expand(rule, use, file);
  if (RewriteObstacle* obstacle = std::get_if<RewriteObstacle>(&expanded))
    return decision.refuse(std::move(*obstacle));
  decision.rewrite = std::get<Rewrite>(std::move(expanded));
  decision.guarded = expand_guarded(rule, use, file);

  // `using at::Tensor;` can name the new type, and then a bare `Tensor` is right as it is.
  if (!use.using_declaration && !use.imported) return;
  const bool is_importable = names_member_of_namespace(*decision.rewrite, file.text[use.name]);
  if (use.imported && is_importable) decision.rewrite.reset();
  if (use.using_declaration && !is_importable)
    decision.rewrite = removal(*use.using_declaration, file);
}

void apply(Decision& decision, const Rule& rule, const Use& use, const SourceFile& file) {
  decision.rule = &rule;
  if (rule.status() == Status::kUnsupported) {
    return decision.refuse({codes::kUnsupportedApi, rule.unsupported, rule.hint});
  }
  decision.includes = rule.includes;
  decision.message = rule.to ? "rewritten" : "needs no edit";
  if (rule.status() == Status::kCaveat) {
    decision.status = Status::kCaveat;
    decision.code = codes::kCaveat;
    decision.message = rule.caveat;
    decision.hint = rule.hint;
  } else if (rule.to && use.certainty == Certainty::kAssumed && use.self) {
    decision.status = Status::kCaveat;
    decision.code = codes::kUnexpandedMacro;
    decision.message = "nothing expands this macro, so its argument is taken for a tensor";
  }
  // What becomes of an #include depends on the others, and is planned with them.
  if (rule.to && use.kind != UseKind::kHeader) apply_template(decision, rule, use, file);
}

/// Only a rule that asks for the fact is known to keep the gradient.
void check_gradient(Decision& decision, const Rule& rule, const Use& use) {
  if (decision.status == Status::kUnsupported || (!use.self && use.arguments.empty())) return;
  const auto is_lost = [&](const char* fact) {
    const auto asks = [&](const auto& condition) {
      return llvm::is_contained(condition.second, fact);
    };
    return llvm::is_contained((use.self ? *use.self : use.arguments.front()).facts, fact) &&
           llvm::none_of(rule.when, asks);
  };
  if (is_lost(facts::kRecorded)) {
    decision.refuse({codes::kImplicitAutograd,
                     "the gradient of an autograd function passes through this call, which would "
                     "not record it",
                     "move it into forward and backward, or detach() an operand that needs none"});
  } else if (is_lost(facts::kDifferentiable)) {
    const std::string own = decision.status == Status::kCaveat ? decision.message + ' ' : "";
    decision.status = Status::kCaveat;
    decision.code = codes::kImplicitAutograd;
    decision.message = own +
                       "If this function runs with gradients on, PyTorch passes them back through "
                       "it, and the converted code does not.";
    decision.hint =
        "Call it only from the forward or backward of an autograd function, or where no gradient "
        "is needed.";
  }
}

}  // namespace

void Decision::refuse(RewriteObstacle obstacle) {
  status = Status::kUnsupported;
  code = obstacle.code;
  message = std::move(obstacle.message);
  hint = std::move(obstacle.hint);
  rewrite.reset();
  guarded.reset();
  includes.clear();
}

std::optional<Decision> decide(const Use& use, const SourceFile& file, const RuleTable& rules) {
  const bool is_list = use.kind == UseKind::kConstructor || use.kind == UseKind::kLaunch;
  const bool has_own_text =
      use.extent && (!is_list || (use.implicit && use.extent->contains(use.name)));
  Decision decision = {.kind = use.kind,
                       .certainty = use.certainty,
                       .implicit = use.implicit,
                       .file = use.file,
                       .name = use.name,
                       .qualified_name = use.qualified_name,
                       .whole = has_own_text ? *use.extent : use.name,
                       .api = use.names.front(),
                       .code = codes::kConverted};
  if (use.kind == UseKind::kImport) {
    decision.message = "removed, since each name is now qualified";
    if (use.extent) decision.rewrite = removal(*use.extent, file);
    return decision;
  }

  const auto candidates = rules.candidates(use.kind, use.names, use.external);
  for (const auto& [rule, api, is_exact] : candidates) {
    std::optional<Use> call;
    if (use.kind == UseKind::kMacro && rule->params) call = with_macro_arguments(use, file);
    if (!BoundUse(*rule, call ? *call : use).fits()) continue;
    decision.api = use.kind == UseKind::kLaunch ? "kernel launch" : api;
    apply(decision, *rule, call ? *call : use, file);
    check_gradient(decision, *rule, use);
    return decision;
  }
  if (use.optional || use.certainty == Certainty::kUnresolved) return std::nullopt;
  decision.refuse(no_rule(use, candidates));
  return decision;
}

}  // namespace opferry

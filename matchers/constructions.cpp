// Constructors and conversion operators, written or implicit.

#include "matchers/finder.h"
#include "matchers/operands.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

/// Starts a use that has no token of its own, and wraps `expression`.
std::optional<UseDraft> draft_implicit(UseCollector& collector, UseKind kind,
                                       const clang::Expr& expression) {
  std::optional<UseDraft> draft = collector.draft(kind, as_written(expression).getExprLoc());
  if (draft) {
    draft->use.implicit = true;
    draft->use.extent = draft->spelling.span(expression.getSourceRange());
  }
  return draft;
}

void on_construction(UseCollector& collector, const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (constructor.isCopyOrMoveConstructor() || construction.containsErrors() ||
      collector.owner(*constructor.getParent()) != Owner::kTorch) {
    return;
  }
  const Expressions arguments(construction.getArgs(), construction.getNumArgs());
  const bool has_arguments = !arguments.empty() && !arguments.front()->isDefaultArgument();
  const clang::SourceRange brackets = construction.getParenOrBraceRange();
  const clang::SourceLocation anchor =
      brackets.isValid() ? brackets.getBegin() : construction.getLocation();
  std::optional<UseDraft> draft =
      brackets.isInvalid() && has_arguments
          ? draft_implicit(collector, UseKind::kConstructor, *arguments.front())
          : collector.draft(UseKind::kConstructor, anchor);
  if (!draft) return;

  Use& use = draft->use;
  use.names = {qualified_name(*constructor.getParent())};
  use.implicit = brackets.isInvalid() || construction.getBeginLoc() == brackets.getBegin();
  use.optional = !has_arguments;
  if (brackets.isValid()) use.extent = draft->spelling.between(anchor, brackets.getEnd());
  use.argument_list = use.extent;
  describe_arguments(collector, *draft, arguments, &constructor);
  collector.add(std::move(*draft));
}

void on_conversion(UseCollector& collector, const clang::CXXMemberCallExpr& call) {
  const auto& conversion = *llvm::cast<clang::CXXConversionDecl>(call.getMethodDecl());
  if (call.containsErrors() || collector.owner(conversion) != Owner::kTorch) return;
  const clang::Expr& operand = *call.getImplicitObjectArgument();
  std::optional<UseDraft> draft = draft_implicit(collector, UseKind::kConversion, operand);
  if (!draft) return;
  Use& use = draft->use;
  use.names = {qualified_name(*conversion.getParent())};
  use.parameter_types = {overload_spelling(conversion.getConversionType(), collector.language())};
  use.self = describe_operand(collector, draft->spelling, operand);
  collector.add(std::move(*draft));
}

/// A cast between one of PyTorch's enums and a number relies on how the enumerators are numbered.
void on_cast(UseCollector& collector, const clang::ExplicitCastExpr& cast) {
  const clang::Expr& operand = as_written(*cast.getSubExpr());
  const bool from_enum = operand.getType()->isScopedEnumeralType();
  const clang::QualType enumeration = from_enum ? operand.getType() : cast.getType();
  const clang::QualType number = from_enum ? cast.getType() : operand.getType();
  if (!enumeration->isScopedEnumeralType() || !number->isArithmeticType() ||
      collector.owner(*class_of(enumeration)) != Owner::kTorch) {
    return;
  }
  std::optional<UseDraft> draft = draft_implicit(collector, UseKind::kConversion, operand);
  if (!draft) return;
  Use& use = draft->use;
  use.names = {qualified_name(*class_of(enumeration))};
  use.parameter_types = {overload_spelling(cast.getType(), collector.language())};
  use.self = describe_operand(collector, draft->spelling, operand);
  collector.add(std::move(*draft));
}

}  // namespace

void match_constructions(Finder& finder) {
  finder.on(cxxConstructExpr(), on_construction);
  finder.on(cxxMemberCallExpr(callee(cxxConversionDecl())), on_conversion);
  finder.on(explicitCastExpr(), on_cast);
}

}  // namespace opferry

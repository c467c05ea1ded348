// Variables and enumerators, and functions that are named but not called.

#include "matchers/finder.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

void on_constant(UseCollector& collector, const clang::DeclRefExpr& reference) {
  const clang::NamedDecl& found = *reference.getFoundDecl();
  const clang::SourceLocation name = reference.getLocation();
  if (found.getIdentifier() == nullptr || !collector.is_spelled(name, found.getName())) return;
  std::optional<UseDraft> draft = collector.draft(UseKind::kConstant, name, found);
  if (!draft) return;
  // In TORCH_LIBRARY_IMPL(ns, CPU, m) the macro supplies the scope, and so does its successor.
  if (collector.owner(collector.sources().getSpellingLoc(reference.getBeginLoc())) == Owner::kTorch)
    return;
  draft->use.extent = draft->locate_name({reference.getBeginLoc(), name});
  if (!draft->use.extent && reference.hasQualifier()) {
    // In `at::k##device` only the qualifier is the same for all expansions.
    const clang::SourceRange qualifier = reference.getQualifierLoc().getSourceRange();
    std::optional<UseDraft> scope = collector.draft(UseKind::kConstant, qualifier.getEnd());
    if (scope && scope->locate_name(qualifier)) {
      scope->use.names = std::move(draft->use.names);
      scope->use.extent = scope->use.qualified_name;
      return collector.add(std::move(*scope));
    }
  }
  collector.add(std::move(*draft));
}

}  // namespace

void match_constants(Finder& finder) {
  const auto is_called = hasParent(implicitCastExpr(hasParent(
      callExpr(callee(expr(ignoringImpCasts(declRefExpr(equalsBoundNode("function")))))))));
  finder.on(declRefExpr(to(anyOf(varDecl(hasGlobalStorage()), enumConstantDecl()))), on_constant);
  finder.on(declRefExpr(to(functionDecl()), expr().bind("function"), unless(is_called),
                        unless(hasParent(callExpr(callee(expr(equalsBoundNode("function"))))))),
            on_constant);
}

}  // namespace opferry

// Variables and enumerators, and functions that are named but not called.

#include "matchers/finder.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

void on_constant(Collector& collector, const clang::DeclRefExpr& reference) {
  const clang::NamedDecl& found = *reference.getFoundDecl();
  const clang::SourceLocation name = reference.getLocation();
  if (found.getIdentifier() == nullptr || !collector.is_spelled(name, found.getName())) return;
  std::optional<Draft> draft = collector.draft(UseKind::kConstant, name, found);
  if (!draft) return;
  draft->use.extent = draft->locate_name({reference.getBeginLoc(), name});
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

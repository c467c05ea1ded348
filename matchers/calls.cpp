// Calls of free functions and static members.

#include "matchers/finder.h"
#include "matchers/named_by_macro.h"
#include "matchers/operands.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

/// `callee` is a DeclRefExpr, or in a template an UnresolvedLookupExpr.
template <class Callee>
void collect_call(UseCollector& collector, const clang::CallExpr& call, const Callee& callee,
                  const clang::NamedDecl& found, const clang::FunctionDecl* overload,
                  Certainty certainty) {
  const clang::SourceLocation name = callee.getNameInfo().getLoc();
  if (found.getIdentifier() == nullptr || !collector.is_spelled(name, found.getName())) return;
  std::optional<UseDraft> draft = collector.draft(UseKind::kFunction, name, found);
  const clang::SourceLocation joint = callee.getQualifierLoc().getEndLoc();
  if (!draft) return add_foreign_parameter(collector, joint, name);
  draft->use.certainty = certainty;
  const clang::SourceRange angles = {callee.getLAngleLoc(), callee.getRAngleLoc()};
  const bool is_one_name = draft->locate_name({callee.getBeginLoc(), name}).has_value();
  if (!is_one_name &&
      collect_named_by_macro(collector, *draft, {call, nullptr, joint, name, angles, overload})) {
    return;
  }
  describe_arguments(collector, *draft, arguments_of(call), overload);
  if (is_one_name) locate_call(collector, *draft, call, angles);
  collector.add(std::move(*draft));
}

void on_dependent_call(UseCollector& collector, const clang::CallExpr& call,
                       const clang::UnresolvedLookupExpr& callee) {
  const std::vector<const clang::NamedDecl*> candidates(callee.decls_begin(), callee.decls_end());
  const auto viable = viable_overloads(candidates, call.getNumArgs());
  // With candidates from elsewhere, as for std::exp, only an instantiation can tell.
  const auto is_torch = [&](const clang::NamedDecl* candidate) {
    return !collector.torch_names(*candidate).empty();
  };
  if (!llvm::all_of(viable, is_torch)) return;
  for (const clang::NamedDecl* candidate : viable) {
    collect_call(collector, call, callee, *candidate,
                 candidate->getUnderlyingDecl()->getAsFunction(), Certainty::kDependent);
  }
}

void on_call(UseCollector& collector, const clang::CallExpr& call) {
  if (call.containsErrors()) return;
  const clang::Expr* callee = call.getCallee()->IgnoreParenImpCasts();
  if (const auto* lookup = llvm::dyn_cast<clang::UnresolvedLookupExpr>(callee)) {
    on_dependent_call(collector, call, *lookup);
  } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(callee)) {
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(reference->getDecl());
    if (function == nullptr) return;
    collect_call(collector, call, *reference, *reference->getFoundDecl(), function,
                 Certainty::kResolved);
  }
}

}  // namespace

void match_calls(Finder& finder) {
  finder.on(callExpr(unless(anyOf(cxxOperatorCallExpr(), cxxMemberCallExpr()))), on_call);
}

}  // namespace opferry

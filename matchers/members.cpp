// Member calls and data members.

#include "matchers/device_code.h"
#include "matchers/finder.h"
#include "matchers/named_by_macro.h"
#include "matchers/operands.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

/// The receiver of `optional->size(0)` is `optional`, not the call of its operator->.
const clang::Expr& written_receiver(const clang::Expr& base) {
  const clang::Expr* receiver = base.IgnoreImplicit();
  const auto* arrow = llvm::dyn_cast<clang::CXXOperatorCallExpr>(receiver);
  return arrow != nullptr && arrow->getOperator() == clang::OO_Arrow ? *arrow->getArg(0)
                                                                     : *receiver;
}

/// Starts a use of `access`, which is any of Clang's three kinds of member expression.
template <class Access>
std::optional<UseDraft> draft_member(UseCollector& collector, UseKind kind, const Access& access) {
  const std::string member = access.getMemberNameInfo().getAsString();
  const bool is_operator = !access.getMemberNameInfo().getName().isIdentifier();
  if (!collector.is_spelled(access.getMemberLoc(), is_operator ? "operator" : member)) {
    return std::nullopt;
  }
  std::optional<UseDraft> draft = collector.draft(kind, access.getMemberLoc());
  if (!draft || access.isImplicitAccess()) return draft;

  clang::QualType type = access.getBase()->IgnoreImplicit()->getType();
  if (access.isArrow() && type->isPointerType()) type = type->getPointeeType();
  draft->use.names = collector.member_names(type, member);
  draft->use.self =
      describe_operand(collector, draft->spelling, written_receiver(*access.getBase()));
  draft->use.through_arrow = access.isArrow();
  return draft;
}

template <class Access>
void collect_call(UseCollector& collector, UseDraft draft, const clang::CallExpr& call,
                  const Access& access, const clang::FunctionDecl* overload) {
  const clang::SourceRange angles = {access.getLAngleLoc(), access.getRAngleLoc()};
  if (draft.use.self) {
    if (order_matters(collector, *access.getBase(), arguments_of(call)))
      draft.use.sequence = Sequence::kSelfFirst;
    if (!draft.use.self->span &&
        collect_named_by_macro(collector, draft,
                               {call, &written_receiver(*access.getBase()), access.getOperatorLoc(),
                                access.getMemberLoc(), angles, overload})) {
      return;
    }
  }
  describe_arguments(collector, draft, arguments_of(call), overload);
  if (draft.use.self && draft.use.self->span) locate_call(collector, draft, call, angles);
  collector.add(std::move(draft));
}

/// Starts a use of a resolved member, if rules may apply to it.
std::optional<UseDraft> draft_resolved(UseCollector& collector, UseKind kind,
                                       const clang::MemberExpr& access) {
  const clang::NamedDecl& member = *access.getMemberDecl();
  const bool is_external = collector.is_wanted_external(kind, member);
  // A project may specialise a member template, which stays PyTorch's.
  const clang::FunctionDecl* function = member.getAsFunction();
  const clang::NamedDecl* primary = function != nullptr ? function->getPrimaryTemplate() : nullptr;
  if (collector.owner(primary != nullptr ? *primary : member) != Owner::kTorch && !is_external) {
    collector.add_foreign(access.getMemberLoc());
    add_foreign_parameter(collector, access.getOperatorLoc(), access.getMemberLoc());
    return std::nullopt;
  }
  std::optional<UseDraft> draft = draft_member(collector, kind, access);
  if (draft && is_external) draft->make_external(member);
  if (draft && draft->use.names.empty()) draft->use.names = {qualified_name(member)};
  return draft;
}

void on_resolved_call(UseCollector& collector, const clang::CallExpr& call,
                      const clang::MemberExpr& access) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(access.getMemberDecl());
  if (method == nullptr || llvm::isa<clang::CXXConversionDecl, clang::CXXDestructorDecl>(method)) {
    return;
  }
  if (auto draft = draft_resolved(collector, UseKind::kMethod, access)) {
    collect_call(collector, std::move(*draft), call, access, method);
  }
}

/// `x.data_ptr<T>()`: the class is known, the overload is not.
void on_overloaded_call(UseCollector& collector, const clang::CallExpr& call,
                        const clang::UnresolvedMemberExpr& access) {
  std::optional<UseDraft> draft = draft_member(collector, UseKind::kMethod, access);
  if (!draft || draft->use.names.empty()) return;
  draft->use.certainty = Certainty::kDependent;
  const std::vector<const clang::NamedDecl*> candidates(access.decls_begin(), access.decls_end());
  for (const clang::NamedDecl* candidate : viable_overloads(candidates, call.getNumArgs())) {
    const clang::FunctionDecl* method = candidate->getUnderlyingDecl()->getAsFunction();
    if (method->isDeleted() || collector.owner(*method) != Owner::kTorch) continue;
    collect_call(collector, *draft, call, access, method);
  }
}

/// `accessor.size(0)`, where the class template is PyTorch's but its arguments are not known yet.
void on_dependent_call(UseCollector& collector, const clang::CallExpr& call,
                       const clang::CXXDependentScopeMemberExpr& access) {
  if (access.isImplicitAccess()) return;
  std::optional<UseDraft> draft = draft_member(collector, UseKind::kMethod, access);
  if (!draft || draft->use.names.empty()) return;
  draft->use.certainty = Certainty::kDependent;
  draft->use.overload_known = false;
  collect_call(collector, std::move(*draft), call, access, nullptr);
}

/// `t.size(0)`, where `t` may be of any type. It is tried as each overload that a tensor has.
void on_unresolved_call(UseCollector& collector, const clang::CallExpr& call) {
  const auto& access =
      *llvm::cast<clang::CXXDependentScopeMemberExpr>(call.getCallee()->IgnoreParenImpCasts());
  if (call.containsErrors() || access.isImplicitAccess() ||
      class_of(access.getBaseType()) != nullptr)
    return;
  const std::string member = access.getMember().getAsString();
  if (member == "data" && !access.hasExplicitTemplateArgs()) return;  // Surely a container's.
  std::optional<UseDraft> draft = draft_member(collector, UseKind::kMethod, access);
  if (!draft) return;
  draft->use.certainty = Certainty::kUnresolved;
  draft->use.names = {"at::Tensor::" + member};
  for (const clang::NamedDecl* candidate :
       viable_overloads(collector.tensor_members(access.getMember()), call.getNumArgs())) {
    if (llvm::isa<clang::FunctionTemplateDecl>(candidate) == access.hasExplicitTemplateArgs()) {
      collect_call(collector, *draft, call, access,
                   candidate->getUnderlyingDecl()->getAsFunction());
    }
  }
}

void on_call(UseCollector& collector, const clang::CallExpr& call) {
  if (call.containsErrors()) return;
  const clang::Expr* callee = call.getCallee()->IgnoreParenImpCasts();
  if (const auto* resolved = llvm::dyn_cast<clang::MemberExpr>(callee)) {
    on_resolved_call(collector, call, *resolved);
  } else if (const auto* overloaded = llvm::dyn_cast<clang::UnresolvedMemberExpr>(callee)) {
    on_overloaded_call(collector, call, *overloaded);
  } else if (const auto* dependent = llvm::dyn_cast<clang::CXXDependentScopeMemberExpr>(callee)) {
    on_dependent_call(collector, call, *dependent);
  }
}

void on_field(UseCollector& collector, const clang::MemberExpr& access) {
  std::optional<UseDraft> draft = draft_resolved(collector, UseKind::kField, access);
  if (!draft) return;
  if (draft->use.self && draft->use.self->span) {
    draft->use.extent = draft->spelling.span(access.getSourceRange());
  }
  collector.add(std::move(*draft));
}

}  // namespace

void match_members(Finder& finder) {
  finder.on(callExpr(unless(cxxOperatorCallExpr())), on_call);
  finder.on(callExpr(callee(cxxDependentScopeMemberExpr()), unless(in_device_code())),
            on_unresolved_call);
  finder.on(memberExpr(member(anyOf(fieldDecl(), varDecl()))), on_field);
}

}  // namespace opferry

// Overloaded operators, and the built-in ones that may share their text.

#include "matchers/finder.h"
#include "matchers/operands.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

/// `variable = value` copies a handle or a small value, in PyTorch and in the target alike.
bool follows_the_type(const clang::CXXOperatorCallExpr& call) {
  if (call.getOperator() != clang::OO_Equal) return false;
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(call.getDirectCallee());
  return method != nullptr && method->getRefQualifier() != clang::RQ_RValue;
}

std::vector<std::string> operator_names(UseCollector& collector,
                                        const clang::CXXOperatorCallExpr& call) {
  const clang::FunctionDecl& function = *call.getDirectCallee();
  const std::string name = function.getNameAsString();
  const bool is_member = llvm::isa<clang::CXXMethodDecl>(function);
  std::vector<std::string> names;
  for (const clang::Expr* operand : arguments_of(call).take_front(is_member ? 1 : 2)) {
    llvm::append_range(names, collector.member_names(as_written(*operand).getType(), name));
  }
  if (names.empty()) names.push_back(qualified_name(function));
  return names;
}

void on_overloaded(UseCollector& collector, const clang::CXXOperatorCallExpr& call) {
  const clang::FunctionDecl* function = call.getDirectCallee();
  if (function == nullptr || call.containsErrors()) return;
  // For `[]` and `()` this is the closing bracket.
  const clang::SourceLocation anchor = call.getOperatorLoc();
  const bool is_external = collector.is_wanted_external(UseKind::kOperator, *function);
  if ((collector.owner(*function) != Owner::kTorch && !is_external) || follows_the_type(call)) {
    collector.add_foreign(anchor);
    return;
  }
  std::optional<UseDraft> draft = collector.draft(UseKind::kOperator, anchor);
  if (!draft) return;

  Use& use = draft->use;
  const clang::Expr& first = *call.getArg(0);
  const Expressions rest = arguments_of(call).drop_front();
  use.names = operator_names(collector, call);
  if (is_external) draft->make_external(*function);
  use.self = describe_operand(collector, draft->spelling, first);
  describe_arguments(collector, *draft, rest, function,
                     llvm::isa<clang::CXXMethodDecl>(function) ? 0 : 1);
  use.extent = draft->spelling.span(call.getSourceRange());
  if (rest.empty()) {
    use.argument_list = Span{use.name.end, use.name.end};
  } else {
    use.argument_list =
        draft->spelling.span({rest.front()->getBeginLoc(), rest.back()->getEndLoc()});
  }

  const bool left_first = llvm::is_contained(
      {clang::OO_Subscript, clang::OO_Call, clang::OO_LessLess, clang::OO_GreaterGreater},
      call.getOperator());
  if ((left_first || call.isAssignmentOp()) && order_matters(collector, first, rest)) {
    use.sequence = left_first ? Sequence::kSelfFirst : Sequence::kArgumentFirst;
  }
  collector.add(std::move(*draft));
}

template <class Operator>
void on_built_in(UseCollector& collector, const Operator& node) {
  if (!node.isTypeDependent()) collector.add_foreign(node.getOperatorLoc());
}

void on_subscript(UseCollector& collector, const clang::ArraySubscriptExpr& node) {
  if (!node.isTypeDependent()) collector.add_foreign(node.getRBracketLoc());
}

}  // namespace

void match_operators(Finder& finder) {
  finder.on(cxxOperatorCallExpr(), on_overloaded);
  finder.on(binaryOperator(), on_built_in<clang::BinaryOperator>);
  finder.on(unaryOperator(), on_built_in<clang::UnaryOperator>);
  finder.on(arraySubscriptExpr(), on_subscript);
}

}  // namespace opferry

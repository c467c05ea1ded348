#include "matchers/gradient_flow.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/Support/Regex.h>

namespace opferry {
namespace {

using clang::CallExpr;
using clang::Expr;

bool is_tensor_class(const clang::NamedDecl& declaration) {
  return declaration.getIdentifier() != nullptr && declaration.getName().starts_with("Tensor") &&
         llvm::is_contained({"at::Tensor", "at::TensorBase"}, qualified_name(declaration));
}

bool holds_tensor(const clang::TemplateArgument& argument) {
  if (argument.getKind() == clang::TemplateArgument::Pack)
    return llvm::any_of(argument.pack_elements(),
                        [](const auto& each) { return holds_tensor(each); });
  return argument.getKind() == clang::TemplateArgument::Type &&
         opferry::holds_tensor(argument.getAsType());
}

std::string callee_name(const CallExpr& call) {
  return call.getDirectCallee() != nullptr ? call.getDirectCallee()->getNameAsString() : "";
}

/// Its result has only its operand's shape, or is not a floating tensor.
bool stops_gradients(llvm::StringRef name) {
  static const llvm::Regex kNames(
      "^(.*_like|new_.*|detach_?|.*data|zero_|fill_|resize_.*|(is|arg|logical_|bitwise_).*|"
      "eq|ne|lt|le|gt|ge|any|all|.*nonzero|bincount|searchsorted|bucketize|"
      "operator([=!<>]=|[<>&|^~]))$");
  return kNames.match(name);
}

/// Whether `argument` is a constant dtype of integers or truth values, or options that have one.
bool names_integers(const Expr& argument, const clang::ASTContext& context) {
  const Expr* written = argument.IgnoreUnlessSpelledInSource();
  if (const auto* call = llvm::dyn_cast<CallExpr>(written)) {
    if (callee_name(*call) == "dtype" && call->getNumArgs() == 1)
      return names_integers(*call->getArg(0), context);
    const auto* option = llvm::dyn_cast<clang::CXXMemberCallExpr>(call);
    return option != nullptr && names_integers(*option->getImplicitObjectArgument(), context);
  }
  const clang::EnumDecl* type = written->getType()->getAsEnumDecl();
  if (type == nullptr || type->getName() != "ScalarType" || written->isValueDependent())
    return false;
  static const llvm::Regex kNames("^(Bool|Byte|Char|Short|Int|Long|UInt[0-9]+)$");
  clang::Expr::EvalResult value;
  return written->EvaluateAsInt(value, context) &&
         llvm::any_of(type->enumerators(), [&](const clang::EnumConstantDecl* each) {
           return llvm::APSInt::isSameValue(each->getInitVal(), value.Val.getInt()) &&
                  kNames.match(each->getName());
         });
}

bool casts_to_integers(const CallExpr& call) {
  return llvm::is_contained({"to", "toType"}, callee_name(call)) &&
         llvm::any_of(call.arguments(), [&](const Expr* argument) {
           return names_integers(*argument, call.getDirectCallee()->getASTContext());
         });
}

/// Its other tensors supply only a shape or a dtype.
bool reads_only_self(llvm::StringRef name) { return name == "to" || name.ends_with("_as"); }

/// The receiver, if there is one, and then the arguments.
llvm::SmallVector<const Expr*, 4> operands_of(const CallExpr& call) {
  llvm::SmallVector<const Expr*, 4> operands;
  if (const auto* member = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call))
    operands.push_back(member->getImplicitObjectArgument());
  llvm::append_range(operands, call.arguments());
  return operands;
}

const clang::ValueDecl* variable_of(const Expr& expression) {
  const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expression);
  if (reference == nullptr) return nullptr;
  const auto* binding = llvm::dyn_cast<clang::BindingDecl>(reference->getDecl());
  return binding != nullptr ? binding->getDecomposedDecl() : reference->getDecl();
}

}  // namespace

bool holds_tensor(clang::QualType type) {
  if (type.isNull()) return false;
  const clang::CXXRecordDecl* record =
      type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
  if (record == nullptr) return false;
  const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (instance == nullptr) return is_tensor_class(*record);
  return llvm::any_of(instance->getTemplateArgs().asArray(),
                      [](const auto& argument) { return holds_tensor(argument); });
}

bool calls_autograd(UseCollector& collector, const CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  return callee != nullptr && llvm::is_contained({"apply", "call"}, callee_name(call)) &&
         collector.owner(*callee) == Owner::kTorch &&
         llvm::is_contained({"torch::autograd::Function::apply", "c10::TypedOperatorHandle::call"},
                            qualified_name(*callee));
}

bool is_tensor_operation(UseCollector& collector, const CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr || !holds_tensor(call.getType()) ||
      collector.owner(*callee) != Owner::kTorch) {
    return false;
  }
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(callee);
  if (method == nullptr) return callee_name(call) != "cached_cast";  // The runtime's records.
  const bool rebinds = method->getOverloadedOperator() == clang::OO_Equal &&
                       method->getRefQualifier() != clang::RQ_RValue;
  return !rebinds && is_tensor_class(*method->getParent());
}

GradientFlow::GradientFlow(UseCollector& collector, const clang::FunctionDecl& function,
                           llvm::ArrayRef<const clang::Stmt*> statements, Passes passes)
    : collector_(collector), passes_(std::move(passes)) {
  for (const clang::Stmt* statement : statements) read(*statement);
  carriers_.insert_range(function.parameters());
  for (std::size_t known = 0; known != carriers_.size();) {
    known = carriers_.size();
    for (const auto& [variable, value] : writes_) {
      if (carriers_.contains(variable) || !carries(*value)) continue;
      carriers_.insert(variable);
      known_carriers_.clear();
    }
  }
  reaches_result_ = llvm::any_of(results_, [&](const Expr* result) { return carries(*result); });
  for (const Expr* end : llvm::concat<const Expr*>(results_, other_ends_)) follow(*end);
}

void GradientFlow::read(const clang::Stmt& statement) {
  if (const auto* call = llvm::dyn_cast<CallExpr>(&statement)) {
    read(*call);
  } else if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(&statement)) {
    if (exit->getRetValue() != nullptr) results_.push_back(exit->getRetValue());
  } else if (const auto* group = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl* declaration : group->decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && variable->hasInit())
        writes_.push_back({variable, variable->getInit()});
    }
  }
}

void GradientFlow::read(const CallExpr& call) {
  const Operands operands = operands_of(call);
  if (calls_autograd(collector_, call)) return llvm::append_range(other_ends_, operands);
  if (operands.size() < 2 || !holds_tensor(operands.front()->getType())) return;

  const std::string name = callee_name(call);
  const auto* symbol = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&call);
  const bool assigns = symbol != nullptr && symbol->isAssignmentOp();
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call.getDirectCallee());
  if (is_tensor_operation(collector_, call)) {
    if (assigns || name.ends_with('_') || name.ends_with("_out"))
      write(*operands.front(), call, true);
  } else if (assigns || (method != nullptr && method->isInstance() && !method->isConst())) {
    for (const Expr* value : llvm::drop_begin(operands)) write(*operands.front(), *value, false);
  }
}

/// A write in place also changes whatever `target` is a view of.
void GradientFlow::write(const Expr& target, const Expr& value, bool in_place) {
  const clang::ValueDecl* variable = variable_of(target);
  if (variable == nullptr) {
    for (const Expr* source : sources_of(target)) write(*source, value, in_place);
    return;
  }
  const auto repeats = [&](const Write& each) {
    return each.variable == variable && each.value == &value;
  };
  if (llvm::any_of(writes_, repeats)) return;
  writes_.push_back({variable, &value});
  const auto* local = llvm::dyn_cast<clang::VarDecl>(variable);
  if (!in_place || local == nullptr) return;
  if (llvm::isa<clang::ParmVarDecl>(local)) {
    other_ends_.push_back(&value);
  } else if (local->hasInit()) {
    write(*local->getInit(), value, true);
  }
}

GradientFlow::Operands GradientFlow::sources_of(const Expr& expression) const {
  Operands sources;
  if (const auto* call = llvm::dyn_cast<CallExpr>(&expression)) {
    sources = operands_of(*call);
    if (is_tensor_operation(collector_, *call)) {
      if (stops_gradients(callee_name(*call)) || casts_to_integers(*call)) return {};
      if (reads_only_self(callee_name(*call))) sources.truncate(1);
    } else if (call->getDirectCallee() != nullptr && !passes_(*call->getDirectCallee())) {
      return {};
    }
  } else {
    for (const clang::Stmt* child : expression.children()) {
      if (const auto* part = llvm::dyn_cast_or_null<Expr>(child)) sources.push_back(part);
    }
  }
  llvm::erase_if(sources, [](const Expr* source) { return !holds_tensor(source->getType()); });
  return sources;
}

bool GradientFlow::carries(const Expr& expression) const {
  if (!holds_tensor(expression.getType())) return false;
  if (const clang::ValueDecl* variable = variable_of(expression))
    return carriers_.contains(variable);
  if (const auto known = known_carriers_.find(&expression); known != known_carriers_.end())
    return known->second;
  const bool does =
      llvm::any_of(sources_of(expression), [&](const Expr* source) { return carries(*source); });
  return known_carriers_[&expression] = does;
}

void GradientFlow::follow(const Expr& expression) {
  if (!carries(expression)) return;
  if (const clang::ValueDecl* variable = variable_of(expression)) {
    if (!followed_.insert(variable).second) return;
    for (const Write& each : writes_) {
      if (each.variable == variable) follow(*each.value);
    }
    return;
  }
  if (const auto* call = llvm::dyn_cast<CallExpr>(&expression)) calls_.insert(call);
  for (const Expr* source : sources_of(expression)) follow(*source);
}

}  // namespace opferry

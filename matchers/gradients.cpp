// Calls that rely on PyTorch recording a graph, which no target's C++ does.

#include "matchers/gradients.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

#include <map>

#include "matchers/gradient_facts.h"
#include "matchers/gradient_flow.h"

namespace opferry {
namespace {

using clang::FunctionDecl;

bool takes_tensors(const FunctionDecl& function) {
  return llvm::any_of(function.parameters(),
                      [](const clang::ParmVarDecl* each) { return holds_tensor(each->getType()); });
}

/// The forward and backward of an autograd function both take its context.
bool runs_without_gradients(const FunctionDecl& function) {
  return llvm::any_of(function.parameters(), [](const clang::ParmVarDecl* each) {
    const clang::NamedDecl* pointee = class_of(each->getType()->getPointeeType());
    return pointee != nullptr && qualified_name(*pointee) == "torch::autograd::AutogradContext";
  });
}

bool switches_gradients_off(const clang::Stmt& statement) {
  const auto* group = llvm::dyn_cast<clang::DeclStmt>(&statement);
  const auto* guard =
      group != nullptr ? llvm::dyn_cast<clang::VarDecl>(*group->decl_begin()) : nullptr;
  const clang::NamedDecl* type = guard != nullptr ? class_of(guard->getType()) : nullptr;
  return type != nullptr &&
         llvm::is_contained(
             {"NoGradGuard", "AutoGradMode", "InferenceMode", "AutoNonVariableTypeMode",
              "AutoDispatchBelowAutograd", "AutoDispatchBelowADInplaceOrView"},
             type->getNameAsString());
}

clang::SourceLocation name_location(const clang::CallExpr& call) {
  if (const auto* symbol = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&call))
    return symbol->getOperatorLoc();
  return call.getCallee()->IgnoreParenImpCasts()->getExprLoc();
}

using Facts = std::map<const clang::CallExpr*, const char*>;

struct Function {
  const FunctionDecl* definition = nullptr;
  std::vector<const clang::Stmt*> statements;  ///< Those that run with gradients on.
  bool is_used_without_gradients = false;
  std::vector<Function*> users;  ///< With gradients on.
  bool records = false;          ///< Leads to an autograd function or the dispatcher.
  bool is_started = false;
  std::optional<GradientFlow> flow;
};

class Program : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Program(UseCollector& collector) : collector_(collector) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl* declaration) override {
    const auto* function = llvm::dyn_cast_or_null<FunctionDecl>(declaration);
    if (function != nullptr && function->hasAttr<clang::CUDAGlobalAttr>()) return true;
    if (function != nullptr && function->doesThisDeclarationHaveABody()) add(*function);
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  /// The fact for each call that has one.
  Facts find_facts() {
    for (auto& [key, function] : functions_) {
      if (function.records) spread_recording(function);
    }
    Facts found;
    for (auto& [key, function] : functions_) {
      if (function.definition == nullptr || !takes_tensors(*function.definition) ||
          !may_run_with_gradients(function)) {
        continue;
      }
      function.records ? mark_recorded(function, found) : mark_first(function, found);
    }
    return found;
  }

 private:
  Function& entry(const FunctionDecl& function) { return functions_[function.getCanonicalDecl()]; }

  void add(const FunctionDecl& definition) {
    Function& function = entry(definition);
    if (std::exchange(function.definition, &definition) == nullptr)
      walk(definition.getBody(), function, !runs_without_gradients(definition));
  }

  void walk(const clang::Stmt* statement, Function& function, bool has_gradients) {
    if (statement == nullptr) return;
    if (has_gradients) function.statements.push_back(statement);
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement);
    function.records |= has_gradients && call != nullptr && calls_autograd(collector_, *call);

    // A lambda that takes no tensor works on those around it, and is read as part of them.
    const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(statement);
    if (lambda != nullptr && takes_tensors(*lambda->getCallOperator())) {
      note_use(*lambda->getCallOperator(), function, has_gradients);
      return add(*lambda->getCallOperator());
    }
    if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement))
      note_use(*reference->getDecl(), function, has_gradients);
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(statement))
      note_use(*member->getMemberDecl(), function, has_gradients);
    for (const clang::Stmt* child : statement->children()) {
      walk(child, function, has_gradients);
      has_gradients = has_gradients && (child == nullptr || !switches_gradients_off(*child));
    }
  }

  void note_use(const clang::ValueDecl& declaration, Function& user, bool has_gradients) {
    const auto* used = llvm::dyn_cast<FunctionDecl>(&declaration);
    if (used == nullptr || collector_.owner(used->getLocation()) != Owner::kProject) return;
    if (has_gradients) {
      entry(*used).users.push_back(&user);
    } else {
      entry(*used).is_used_without_gradients = true;
    }
  }

  static void spread_recording(const Function& function) {
    for (Function* user : function.users) {
      if (!std::exchange(user->records, true)) spread_recording(*user);
    }
  }

  /// A function that nothing here uses may be called from anywhere.
  static bool may_run_with_gradients(const Function& function) {
    llvm::SetVector<const Function*> chain;
    chain.insert(&function);
    for (std::size_t i = 0; i < chain.size(); ++i) {
      const Function* link = chain[i];
      const auto is_other = [&](const Function* user) { return user != link; };
      if (llvm::none_of(link->users, is_other) && !link->is_used_without_gradients) return true;
      chain.insert_range(link->users);
    }
    return false;
  }

  /// Null if the function's body is not known, or leads back to itself.
  const GradientFlow* flow_of(const FunctionDecl& declaration) {
    const auto found = functions_.find(declaration.getCanonicalDecl());
    if (found == functions_.end() || found->second.definition == nullptr) return nullptr;
    Function& function = found->second;
    if (!std::exchange(function.is_started, true)) {
      const auto passes = [this](const FunctionDecl& callee) {
        const GradientFlow* flow = flow_of(callee);
        return flow == nullptr || flow->reaches_result();
      };
      function.flow.emplace(
          GradientFlow(collector_, *function.definition, function.statements, passes));
    }
    return function.flow ? &*function.flow : nullptr;
  }

  void mark_recorded(const Function& function, Facts& found) {
    for (const clang::CallExpr* call : flow_of(*function.definition)->calls()) {
      if (std::exchange(found[call], facts::kRecorded) == facts::kRecorded) continue;
      const FunctionDecl* callee = call->getDirectCallee();
      if (callee != nullptr && flow_of(*callee) != nullptr) mark_recorded(entry(*callee), found);
    }
  }

  /// One finding for a function is enough to point at it.
  void mark_first(const Function& function, Facts& found) {
    const auto calls = flow_of(*function.definition)->calls();
    const auto first = llvm::find_if(
        calls, [&](const clang::CallExpr* call) { return is_tensor_operation(collector_, *call); });
    if (first != calls.end()) found.emplace(*first, facts::kDifferentiable);
  }

  UseCollector& collector_;
  std::map<const FunctionDecl*, Function> functions_;
};

}  // namespace

void mark_implicit_autograd(UseCollector& collector, llvm::ArrayRef<clang::Decl*> declarations,
                            std::vector<Use>& uses) {
  Program program(collector);
  for (clang::Decl* declaration : declarations) program.TraverseDecl(declaration);

  std::multimap<std::pair<FileId, Span>, const char*> by_token;
  for (const auto& [call, fact] : program.find_facts()) {
    if (!is_tensor_operation(collector, *call)) continue;
    if (const auto site = collector.draft(UseKind::kFunction, name_location(*call)))
      by_token.emplace(std::pair(site->use.file, site->use.name), fact);
  }
  for (Use& use : uses) {
    const bool is_call =
        llvm::is_contained({UseKind::kFunction, UseKind::kMethod, UseKind::kOperator}, use.kind);
    if (!is_call || (!use.self && use.arguments.empty())) continue;
    for (const auto& [token, fact] : llvm::make_range(by_token.equal_range({use.file, use.name})))
      (use.self ? *use.self : use.arguments.front()).facts.emplace_back(fact);
  }
}

}  // namespace opferry

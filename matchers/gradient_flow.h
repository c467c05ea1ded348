#pragma once

// Follows tensors through a function, to see which of them a gradient could reach.

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include <functional>
#include <vector>

#include "matchers/collector.h"

namespace opferry {

/// Whether `type` is a tensor, or a container of them.
bool holds_tensor(clang::QualType type);

/// Whether `call` enters an autograd function or the dispatcher.
bool calls_autograd(UseCollector& collector, const clang::CallExpr& call);

/// Whether PyTorch's autograd follows `call` by itself.
bool is_tensor_operation(UseCollector& collector, const clang::CallExpr& call);

/// How gradients can pass through one function. It ignores the order of statements.
class GradientFlow {
 public:
  /// Whether what a function returns may depend on its tensors through autograd.
  using Passes = std::function<bool(const clang::FunctionDecl&)>;

  /// `statements` are all the nodes of the body that run with gradients on.
  GradientFlow(UseCollector& collector, const clang::FunctionDecl& function,
               llvm::ArrayRef<const clang::Stmt*> statements, Passes passes);

  bool reaches_result() const { return reaches_result_; }

  /// The calls that lie between a parameter and the result, a parameter written in place, or an
  /// autograd function.
  llvm::ArrayRef<const clang::CallExpr*> calls() const { return calls_.getArrayRef(); }

 private:
  using Operands = llvm::SmallVector<const clang::Expr*, 4>;
  struct Write {
    const clang::ValueDecl* variable;
    const clang::Expr* value;
  };

  void read(const clang::Stmt& statement);
  void read(const clang::CallExpr& call);
  void write(const clang::Expr& target, const clang::Expr& value, bool in_place);
  Operands sources_of(const clang::Expr& expression) const;
  bool carries(const clang::Expr& expression) const;
  void follow(const clang::Expr& expression);

  UseCollector& collector_;
  Passes passes_;
  std::vector<Write> writes_;
  std::vector<const clang::Expr*> results_;
  std::vector<const clang::Expr*> other_ends_;
  llvm::DenseSet<const clang::ValueDecl*> carriers_;
  /// What carries() has found since `carriers_` last grew. A chain would else be walked from each
  /// link.
  mutable llvm::DenseMap<const clang::Expr*, bool> known_carriers_;
  llvm::DenseSet<const clang::ValueDecl*> followed_;
  llvm::SetVector<const clang::CallExpr*> calls_;
  bool reaches_result_ = false;
};

}  // namespace opferry

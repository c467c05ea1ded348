#pragma once

// An edit may reorder or repeat operands only where that cannot change the result.

#include <llvm/ADT/SmallPtrSet.h>

#include <cstdint>

namespace clang {
class CallExpr;
class Stmt;
class ValueDecl;
}  // namespace clang

namespace opferry {

class UseCollector;

/// A cautious account of what evaluating an expression may change and observe.
///
/// Clang's own takes every call for a side effect, which would make nearly every chain of tensor
/// methods look sensitive to the order of evaluation.
class Effects {
 public:
  /// Callers ask UseCollector::effects_of(), so that a chain is not walked again from each link.
  Effects(UseCollector& collector, const clang::Stmt& expression) { visit(collector, expression); }

  bool writes() const { return writes_elements_ || writes_anything_; }

  /// Whether it matters which of the two is evaluated first.
  bool conflicts_with(const Effects& other) const {
    return disturbs(other) || other.disturbs(*this);
  }

 private:
  void visit(UseCollector& collector, const clang::Stmt& node);
  void visit_call(UseCollector& collector, const clang::CallExpr& call);
  void add(const Effects& part);
  bool disturbs(const Effects& other) const;

  bool writes_elements_ = false;
  bool writes_anything_ = false;
  bool reads_elements_ = false;
  bool reads_memory_ = false;  ///< Anything but the values of local variables.
  llvm::SmallPtrSet<const clang::ValueDecl*, 4> locals_;
};

}  // namespace opferry

#include "matchers/effects.h"

#include <clang/AST/ExprCXX.h>

#include "matchers/collector.h"

namespace opferry {
namespace {

using Names = std::initializer_list<llvm::StringRef>;

/// PyTorch's functions that never look at a tensor's elements.
bool reads_only_metadata(llvm::StringRef name) {
  return name.starts_with("is_") ||
         llvm::is_contained(
             Names{"size",      "sizes",    "stride",    "strides", "dim",         "numel",
                   "options",   "dtype",    "device",    "type",    "scalar_type", "view",
                   "view_as",   "select",   "narrow",    "slice",   "squeeze",     "unsqueeze",
                   "transpose", "permute",  "t",         "expand",  "empty",       "zeros",
                   "ones",      "data_ptr", "operator[]"},
             name);
}

/// PyTorch's in-place functions that change more than the elements.
bool changes_metadata(llvm::StringRef name) {
  return llvm::is_contained(Names{"resize_", "resize_as_", "set_", "squeeze_", "unsqueeze_",
                                  "transpose_", "t_", "as_strided_", "swapaxes_", "swapdims_"},
                            name) ||
         name.contains("_out");
}

/// The standard library's accessors, which have non-const forms that change nothing.
bool is_standard_accessor(llvm::StringRef name) {
  return llvm::is_contained(
      Names{"operator[]", "operator*", "operator->", "at", "front", "back", "value", "get", "data",
            "begin", "end", "move", "forward", "min", "max", "abs", "sqrt"},
      name);
}

}  // namespace

void Effects::visit(UseCollector& collector, const clang::Stmt& node) {
  if (llvm::isa<clang::LambdaExpr, clang::UnaryExprOrTypeTraitExpr>(node)) return;
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&node)) {
    visit_call(collector, *call);
  } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&node)) {
    writes_anything_ |= binary->isAssignmentOp();
  } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&node)) {
    writes_anything_ |= unary->isIncrementDecrementOp();
    if (unary->getOpcode() == clang::UO_Deref) reads_memory_ = reads_elements_ = true;
  } else if (llvm::isa<clang::ArraySubscriptExpr>(node)) {
    reads_memory_ = reads_elements_ = true;
  } else if (llvm::isa<clang::MemberExpr>(node)) {
    reads_memory_ = true;
  } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&node)) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(reference->getDecl());
    if (variable != nullptr && !variable->getType().isConstQualified()) {
      locals_.insert(variable);
      reads_memory_ |= !variable->hasLocalStorage();
    }
  }
  for (const clang::Stmt* child : node.children()) {
    if (llvm::isa_and_nonnull<clang::CallExpr>(child)) {
      add(collector.effects_of(*child));
    } else if (child != nullptr) {
      visit(collector, *child);
    }
  }
}

void Effects::add(const Effects& part) {
  writes_elements_ |= part.writes_elements_;
  writes_anything_ |= part.writes_anything_;
  reads_elements_ |= part.reads_elements_;
  reads_memory_ |= part.reads_memory_;
  locals_.insert_range(part.locals_);
}

void Effects::visit_call(UseCollector& collector, const clang::CallExpr& call) {
  reads_memory_ = true;
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const std::string spelled = callee == nullptr ? "" : callee->getNameAsString();
  const llvm::StringRef name = spelled;
  const Owner owner = callee == nullptr ? Owner::kProject : collector.owner(*callee);
  if (owner == Owner::kTorch) {
    const bool assigns =
        clang::CXXOperatorCallExpr::isAssignmentOp(callee->getOverloadedOperator());
    writes_anything_ |= changes_metadata(name) || (assigns && call.getArg(0)->isLValue());
    writes_elements_ |= assigns || name.ends_with("_") || name.starts_with("rand");
    reads_elements_ |= !reads_only_metadata(name);
    return;
  }
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  const bool is_const = method != nullptr && method->isConst();
  if (owner == Owner::kOther && (is_const || is_standard_accessor(name))) return;
  writes_anything_ = reads_elements_ = true;
}

bool Effects::disturbs(const Effects& other) const {
  if (writes_elements_ && other.reads_elements_) return true;
  return writes_anything_ && (other.reads_memory_ || llvm::any_of(locals_, [&](const auto* local) {
                                return other.locals_.contains(local);
                              }));
}

}  // namespace opferry

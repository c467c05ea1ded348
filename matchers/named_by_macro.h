#pragma once

// Calls whose name comes from a macro, as in `CALL(x, numel)` after `#define CALL(t, m) t.m()`.
// No one piece of text spells such a call, so either the macro's call or its body is edited.

#include <optional>

#include "matchers/collector.h"

namespace clang {
class CallExpr;
class Expr;
class FunctionDecl;
}  // namespace clang

namespace opferry {

struct CallParts {
  const clang::CallExpr& call;
  const clang::Expr* receiver;  ///< Null for a function.
  clang::SourceLocation joint;  ///< The `.`, `->` or `::` before the name.
  clang::SourceLocation name;
  clang::SourceRange angles;
  const clang::FunctionDecl* overload;
};

/// If the name is written apart from the joint, and the call can be edited all the same, adds
/// `draft` with its operands and returns true.
bool collect_named_by_macro(UseCollector& collector, const UseDraft& draft, const CallParts& parts);

/// Notes that what supplies `name` at `joint` stands for something other than PyTorch's here.
void add_foreign_parameter(UseCollector& collector, clang::SourceLocation joint,
                           clang::SourceLocation name);

}  // namespace opferry

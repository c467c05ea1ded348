#pragma once

// Rules choose by facts about the operands. This reads them off the tree.

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "matchers/collector.h"

namespace clang {
class CallExpr;
class Expr;
class FunctionDecl;
}  // namespace clang

namespace opferry {

using Expressions = llvm::ArrayRef<const clang::Expr*>;

Expressions arguments_of(const clang::CallExpr& call);

/// `expression` before the conversions that the language applied to it.
const clang::Expr& as_written(const clang::Expr& expression);

Operand describe_operand(UseCollector& collector, const Spelling& spelling,
                         const clang::Expr& expression);

/// Describes `arguments`, and the parameters of `overload` from `first_parameter` on.
void describe_arguments(UseCollector& collector, UseDraft& draft, Expressions arguments,
                        const clang::FunctionDecl* overload, unsigned first_parameter = 0);

/// Locates the brackets of `name<...>(...)`, and with them the extent of the call.
/// The angles are invalid where no template arguments are written.
void locate_call(UseCollector& collector, UseDraft& draft, const clang::CallExpr& call,
                 clang::SourceRange angles);

/// Whether evaluating `first` after any of `others` could change the result.
bool order_matters(UseCollector& collector, const clang::Expr& first, Expressions others);

/// The overloads among `candidates` that can take `argument_count` arguments.
std::vector<const clang::NamedDecl*> viable_overloads(
    llvm::ArrayRef<const clang::NamedDecl*> candidates, unsigned argument_count);

/// A type as the `overloads` of a rule spell it: no const, reference or namespaces.
std::string overload_spelling(clang::QualType type, const clang::LangOptions& language);

}  // namespace opferry

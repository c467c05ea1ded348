#pragma once

// A rule's text is only right if it keeps the meaning of the code around it.

#include <variant>

#include "lib/decide/rewrite.h"
#include "lib/discover/project.h"
#include "lib/rules/rule.h"

namespace opferry {

/// Why a rule that fits a use cannot be applied to it.
struct RewriteObstacle {
  const char* code;
  std::string message;
  std::string hint;
};

RewriteObstacle split_by_macro();

/// Fills in the rule's template for one use, minding precedence, the order of evaluation, and the
/// comments and line breaks in the text that it replaces.
std::variant<Rewrite, RewriteObstacle> expand(const Rule& rule, const Use& use,
                                              const SourceFile& file);

/// The header that a guarded rewrite needs.
inline constexpr const char* kGuardHeader = "opferry/if_tensor.h";

/// A rewrite that applies the rule only where the operand turns out to be a tensor, and keeps the
/// use as it is for other types. Absent for uses that cannot be told apart in that way.
std::optional<Rewrite> expand_guarded(const Rule& rule, const Use& use, const SourceFile& file);

}  // namespace opferry

#pragma once

#include <variant>

#include "lib/project/project.h"
#include "lib/rewrite/render.h"
#include "lib/rules/rule.h"

namespace opferry {

/// Why a rule that fits a use cannot be applied to it.
struct Obstacle {
  const char* code;
  std::string message;
  std::string hint;
};

Obstacle split_by_macro();

/// Fills in the rule's template for one use, minding precedence, the order of evaluation, and the
/// comments and line breaks in the text that it replaces.
std::variant<Rewrite, Obstacle> expand(const Rule& rule, const Use& use, const SourceFile& file);

/// The header that a guarded rewrite needs.
inline constexpr const char* kGuardHeader = "opferry/if_tensor.h";

/// A rewrite that applies the rule only where the operand turns out to be a tensor, and keeps the
/// use as it is for other types. Absent for uses that cannot be told apart in that way.
std::optional<Rewrite> expand_guarded(const Rule& rule, const Use& use, const SourceFile& file);

}  // namespace opferry

#pragma once

// What the matchers hand on: each use of PyTorch as plain data, so that no later stage needs Clang.

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/base/span.h"

namespace opferry {

enum class UseKind : std::uint8_t {
  kFunction,
  kMethod,
  kOperator,
  kField,
  kConstructor,
  kConversion,
  kType,
  kConstant,
  kMacro,
  kHeader,
  kLaunch,
  kImport,  ///< A using-directive, namespace alias or using-declaration of functions.
};

/// How much is known about a use. Of several views of one piece of text, the best known decide.
enum class Certainty : std::uint8_t {
  kUnresolved,  ///< A member of a template's parameter, which may or may not be a tensor.
  kSpelled,     ///< Known by its qualified name alone.
  kAssumed,     ///< In a macro that nothing expands, tried on tensors.
  kDependent,   ///< One candidate of a call whose arguments depend on a template's parameter.
  kResolved,
};

struct Operand {
  /// Absent if the operand is omitted, or is not one run of text beside the use's name.
  std::optional<Span> span;
  std::vector<std::string> facts;  ///< What rule conditions test; see docs/rules.md.
  bool written = true;
  bool is_postfix = true;  ///< Needs no parentheses anywhere.
  bool has_side_effects = false;
};

/// Which operand the language evaluates first, where another order could change the result.
enum class Sequence : std::uint8_t { kAnyOrder, kSelfFirst, kArgumentFirst };

struct Use {
  UseKind kind = UseKind::kFunction;
  Certainty certainty = Certainty::kResolved;
  std::vector<std::string> names;  ///< Qualified names to look up, the most specific first.
  bool external = false;           ///< Declared by another library than PyTorch.
  bool implicit = false;           ///< Has no token of its own.
  bool optional = false;           ///< Is no use at all unless a rule fits it.

  FileId file = 0;
  Span name;  ///< Its own token: where it is reported, and what identifies it across parses.
  Span qualified_name;
  /// The text that a rule replaces. Absent if macros put it together from several places.
  std::optional<Span> extent;

  std::vector<std::string> parameter_types;  ///< Of the overload, not counting `self`.
  bool overload_known = true;
  std::optional<Operand> self;
  bool through_arrow = false;
  std::vector<Operand> arguments;
  std::optional<Span> argument_list;
  std::optional<Span> template_arguments;
  bool has_template_arguments = false;
  Sequence sequence = Sequence::kAnyOrder;

  /// As in `#define CALL(t, m) t.m()`. `name` is then the argument, or else the parameter.
  bool is_named_by_macro = false;
  /// For the name in a using-declaration: the whole declaration.
  std::optional<Span> using_declaration;
  bool imported = false;  ///< Named through one of the project's using-declarations.
};

/// A token that, in some expansion or instantiation, names something other than PyTorch's.
struct ForeignToken {
  FileId file = 0;
  std::uint32_t offset = 0;

  auto operator<=>(const ForeignToken&) const = default;
};

}  // namespace opferry

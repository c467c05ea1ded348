#pragma once

// The arguments of macros and launches have to be found where there is no syntax tree.

#include <optional>
#include <vector>

#include "lib/source/source_text.h"

namespace opferry {

struct ArgumentList {
  Span inside;  ///< The text between the brackets.
  std::vector<Span> arguments;
};

/// Splits the list that the first token at or after `offset` opens, if it is `(` or `<<<`. As in a
/// macro's call, only parentheses shield commas.
std::optional<ArgumentList> read_arguments(const SourceText& text, std::uint32_t offset);

}  // namespace opferry

#pragma once

// Both the unified diff and an editor's small edits start from the lines that differ.

#include <string_view>
#include <vector>

namespace opferry {

struct DiffLine {
  char sign;              ///< ' ', '-' or '+'
  std::string_view text;  ///< With its line break, so that a changed or missing one is a change.
};

/// A shortest script of line edits, in which each run of changes has its removals first.
std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after);

}  // namespace opferry

#pragma once

// A project that has a .clang-format expects new lines to follow it, and old ones to stay.

#include <optional>
#include <string>
#include <vector>

#include "lib/base/isolation.h"
#include "lib/discover/project.h"
#include "lib/parse/parse_result.h"

namespace opferry {

/// Formats the lines of `text` that are in `edited`, if a .clang-format applies to `file`. If the
/// formatter crashes or passes the time limit, the text stays as it is and that is returned.
/// Throws Error if the style cannot be read.
std::optional<ParseProblem> reformat_edited_lines(const Project& project, const SourceFile& file,
                                                  std::string& text,
                                                  const std::vector<Span>& edited);

/// Its part in a worker.
extern const Task kReformat;

}  // namespace opferry

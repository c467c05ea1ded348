#pragma once

#include <string>
#include <vector>

#include "lib/project/project.h"

namespace opferry {

/// `text` with the lines in `edited` formatted by the project's .clang-format, if it has one that
/// applies to `file`. No other line changes. Throws Error if that style cannot be read.
std::string reformat_edited_lines(const Project& project, const SourceFile& file, std::string text,
                                  const std::vector<Span>& edited);

}  // namespace opferry

#pragma once

// All that the commands print, with colour and progress only where a person is watching.

#include <cstdio>
#include <string_view>

#include "opferry/convert.h"

namespace opferry::cli {

/// The variable's value, or nothing if it is unset.
std::string_view environment(const char* name);

/// Writes the bytes as they are. Throws Error.
void print(std::FILE* stream, std::string_view text);

/// Prints the findings of status `least` or worse, and the summary. Conflicts are in `port`, if
/// one is given.
void print_findings(std::FILE* stream, const Conversion& conversion, Status least,
                    const std::filesystem::path& port = {});

/// Converts, with a bar on standard error if that is a terminal.
Conversion convert_with_progress(Options options);

}  // namespace opferry::cli

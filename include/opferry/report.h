#pragma once

#include <string>

#include "opferry/convert.h"
#include "opferry/finding.h"

namespace opferry {

/// A finding as a compiler would print it, with its source line and hint.
std::string format_finding(const Finding& finding, bool colour);

/// The totals, the unsupported APIs by count, and the notes.
std::string format_summary(const Conversion& conversion);

/// The JSON report, schema 1. Always valid UTF-8.
std::string format_json(const Conversion& conversion);

/// A unified diff that `git apply` and `patch -p1` accept at the project's root.
std::string format_diff(const FileChange& change);

}  // namespace opferry

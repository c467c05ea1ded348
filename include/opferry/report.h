#pragma once

// The formats live in the library, so that the command line and other tools print the same.

#include <string>

#include "opferry/convert.h"
#include "opferry/finding.h"

namespace opferry {

/// A finding as a compiler would print it, with its source line and hint.
std::string format_finding(const Finding& finding, bool colour);

/// The totals and the notes.
std::string format_totals(const Conversion& conversion);

/// The totals, the unsupported APIs by count, and the notes.
std::string format_summary(const Conversion& conversion);

/// The JSON report, schema 1. Always valid UTF-8.
std::string format_json(const Conversion& conversion);

/// A SARIF 2.1.0 log, with paths from the root.
std::string format_sarif(const Conversion& conversion);

/// A workflow command that makes GitHub Actions annotate the finding's line.
std::string format_github(const Finding& finding);

/// What became of a use, or why not, in one line.
std::string describe(const Finding& finding);

/// A unified diff that `git apply` and `patch -p1` accept at the project's root.
std::string format_diff(const FileChange& change);

}  // namespace opferry

#pragma once

// From a file's decisions to its new text, and to findings that say what was really written.

#include <string>
#include <vector>

#include "lib/decide/decision.h"
#include "lib/parse/parse_result.h"
#include "lib/rewrite/render.h"

namespace opferry {

struct FileConversion {
  std::string text;
  std::vector<Finding> findings;
  Rendering draft;  ///< The text before it was formatted.
};

/// A finding with its place filled in.
Finding finding_at(const SourceFile& file, std::uint32_t offset);

/// Learns which decisions survive the others: some lie in text that is dropped, and an edit that
/// collides with another cannot be made.
void reconcile(const SourceFile& file, std::vector<Decision>& decisions);

/// Carries out one file's reconciled decisions, and reports on what was in fact written.
FileConversion convert_file(const Project& project, const SourceFile& file,
                            std::vector<Decision> decisions, std::vector<Rewrite> include_edits,
                            const std::vector<ParseProblem>& problems, bool report_implicit);

}  // namespace opferry

#pragma once

// `--report src/*.cpp` names a source as the report, and must not cost its owner that source.

#include <filesystem>
#include <string_view>
#include <vector>

#include "opferry/plan.h"
#include "tools/commands.h"

namespace opferry::cli {

/// Throws Error if one of them would replace a file that is no report of its kind, or the other.
void check_report_paths(const ReportFiles& files, const std::vector<std::filesystem::path>& inputs);

/// Makes the plan, and writes it as a page if `files` ask for one. Throws Error.
Plan plan_and_publish(const Conversion& conversion, const Options& options,
                      const ReportFiles& files);

/// Replaces `path` atomically, or writes to it if it is a pipe or a device. Throws Error.
void write_report(const std::filesystem::path& path, std::string_view text);

}  // namespace opferry::cli

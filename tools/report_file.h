#pragma once

// `--report src/*.cpp` names a source as the report, and must not cost its owner that source.

#include <filesystem>
#include <string_view>
#include <vector>

namespace opferry::cli {

/// Throws Error if a report at `path` would replace a file that is no report. Empty is fine.
void check_report_path(const std::filesystem::path& path,
                       const std::vector<std::filesystem::path>& inputs);

/// Replaces `path` atomically, or writes to it if it is a pipe or a device. Throws Error.
void write_report(const std::filesystem::path& path, std::string_view text);

}  // namespace opferry::cli

#pragma once

// The library only describes changes. This puts them on the disk.

#include <cstddef>
#include <filesystem>
#include <vector>

#include "opferry/convert.h"

namespace opferry::cli {

/// The absolute path of the output folder. Throws Error if it is, or plainly holds, the input.
std::filesystem::path check_output_folder(const std::filesystem::path& output,
                                          const std::vector<std::filesystem::path>& inputs);

/// These return how many files changed on disk. They throw Error, having changed none.
std::size_t write_mirror(const Conversion& conversion, const std::filesystem::path& output);
std::size_t write_in_place(const Conversion& conversion);

/// Replaces `path` atomically, or writes to it if it is a pipe or a device.
void write_report(const std::filesystem::path& path, std::string_view text);

/// The line that closes a run which wrote `count` files.
std::string files_written(std::size_t count);

/// Whether `path` is `folder` or lies below it, judged by spelling alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace opferry::cli

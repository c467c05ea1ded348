#pragma once

// From the paths that a user names to the files of a project.

#include <vector>

#include "lib/base/files.h"

namespace opferry {

struct Options;

bool is_unit_name(const fs::path& path);
bool is_source_name(const fs::path& path);
bool is_cuda_name(const fs::path& path);
bool is_python_name(const fs::path& path);

/// The absolute path of an input. A link to a file stays that link; a link to a folder does not.
/// Throws Error if it is missing.
fs::path resolve_input(const fs::path& input);

/// The files and links below `folder`, less Git's own, a port's record and foreign trees.
/// Throws Error.
std::vector<fs::path> list_files(const fs::path& folder, const fs::path& root,
                                 const Options& options);

/// The same for a look beyond the inputs, which passes over what Git ignores or cannot be read.
std::vector<fs::path> list_readable_files(const fs::path& root, bool honour_gitignore = true);

/// The files that lie directly in a folder above one of `paths`, up to and including `top`.
std::vector<fs::path> files_on_the_way_up(const std::vector<fs::path>& paths, const fs::path& top);

/// For each of `headers` a source file below `root` that seems to include it, if there is one.
std::vector<fs::path> find_includers(const std::vector<fs::path>& headers, const fs::path& root);

}  // namespace opferry

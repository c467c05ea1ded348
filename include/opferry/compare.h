#pragma once

// Showing that a port computes what its original does. Unlike the rest of the library, these run
// the project's code, in child processes that print to this one's standard output and error.

#include <filesystem>
#include <string>
#include <vector>

#include "opferry/convert.h"

namespace opferry {

/// `opferry compare ARGUMENTS...`, with the cache and the data folder of `options`.
/// Returns 0 if all calls are the same, 1 for a difference, and 2 if it could not run.
int compare_port(const std::vector<std::string>& arguments, const Options& options);

/// Runs the examples in a rule file under PyTorch and, converted by the opferry `program`, under
/// the target. Returns as above. Throws Error for a mistake in the file.
int prove_rule_file(const std::filesystem::path& file, const std::filesystem::path& program,
                    const Options& options);

}  // namespace opferry

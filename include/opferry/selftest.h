#pragma once

// Checking the runtime on the user's own GPU and framework, which opferry's tests cannot reach.

#include <filesystem>

#include "opferry/convert.h"

namespace opferry {

/// Writes the self-test for the target of `options` into `folder`, which must be new or empty.
/// `python3 FOLDER/run.py` runs it, also on a machine with no opferry. Throws Error.
void write_selftest(const std::filesystem::path& folder, const Options& options);

/// Runs it in a child process, which prints a table to this one's standard output. Returns 0 if no
/// scenario failed, 1 if one did, 2 if they could not be run, and 77 with no GPU. Throws Error.
int run_selftest(const Options& options);

}  // namespace opferry

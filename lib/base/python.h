#pragma once

// Starting Python so that it runs our code, and never the project's.

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

#include "lib/base/isolation.h"
#include "lib/base/shipped_files.h"

namespace opferry {

/// Those that exist of: the active interpreter, the one that opferry is installed beside, and the
/// one recorded at build time.
std::vector<fs::path> python_interpreters();

/// Runs `script` with `arguments` in sys.argv[1:]. Nothing is imported from the working folder
/// or from PYTHONPATH, since either may be the user's project. The limits are as for run_program.
ProgramResult run_python(const fs::path& interpreter, const std::string& script,
                         const std::vector<std::string>& arguments,
                         std::chrono::seconds limit = std::chrono::minutes(1),
                         const std::stop_token& cancel = {});

/// The files of opferry's own Python package, but for the subpackages that are `left_out`.
/// `data_dir` is as for shipped_files.
FileMap python_package(const fs::path& data_dir, llvm::ArrayRef<llvm::StringRef> left_out = {});

/// Why a script failed: the last line of its traceback, or the limit.
std::string cause_of_failure(const ProgramResult& result);

/// Runs the first interpreter with this process's own streams and no limit, and gives its status.
/// Throws Error.
int run_python_attached(const std::vector<std::string>& arguments);

}  // namespace opferry

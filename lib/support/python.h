#pragma once

#include <string>
#include <vector>

#include "lib/support/files.h"

namespace opferry {

/// Those that exist of: the active interpreter, the one that opferry is installed beside, and the
/// one recorded at build time.
std::vector<fs::path> python_interpreters();

struct ScriptResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs `script` with `arguments` in sys.argv[1:]. Nothing is imported from the working folder,
/// which may be the user's project.
ScriptResult run_python(const fs::path& interpreter, const std::string& script,
                        const std::vector<std::string>& arguments);

}  // namespace opferry

#pragma once

// What --verify compiles, and with which commands. Those come from the runtime's own build module,
// so they cannot drift from what pip will run.

#include <string>
#include <vector>

#include "lib/decide/decided_project.h"
#include "lib/verify/mirror.h"

namespace opferry {

struct Compilation {
  FileId file = 0;
  std::vector<std::string> command;  ///< All but `-o FILE`.
};

/// Each source of each target that has PyTorch code, with that target's flags. Where no build is
/// known to list a file, also in each configuration that plain -D and -U flags can select.
/// Throws Error if no Python has the target framework.
std::vector<Compilation> plan_compilations(const DecidedProject& decided, const Mirror& mirror);

}  // namespace opferry

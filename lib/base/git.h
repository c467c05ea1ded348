#pragma once

// Git merges text for us, and knows what a repository tracks and where its lines came from.

#include <string>
#include <vector>

#include "lib/base/isolation.h"

namespace opferry {

/// Runs git in `folder`, on the repository around that, whichever one a hook's variables name.
inline ProgramResult run_git(const fs::path& folder, const std::vector<std::string>& arguments) {
  std::vector<std::string> command = {"/usr/bin/env",
                                      "-u",
                                      "GIT_DIR",
                                      "-u",
                                      "GIT_WORK_TREE",
                                      "-u",
                                      "GIT_INDEX_FILE",
                                      "git",
                                      "-c",
                                      "core.fsmonitor=false"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command, std::chrono::minutes(2), {}, folder);
}

}  // namespace opferry

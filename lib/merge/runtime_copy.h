#pragma once

// A project may have a copy of the runtime already, which its owner may have edited.

#include <string>
#include <vector>

#include "lib/bundle/bundle.h"

namespace opferry {

struct ChangesWithRuntime {
  std::vector<FileChange> changes;
  std::vector<std::string> notes;
};

/// `changes`, after those that bring the project's copy of `bundle` up to date. None of them undoes
/// an edit to that copy.
ChangesWithRuntime with_runtime(const Project& project, Bundle bundle,
                                std::vector<FileChange> changes);

}  // namespace opferry

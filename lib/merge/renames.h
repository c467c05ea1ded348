#pragma once

// Neither upstream nor a port's owner says that a file was renamed. As in Git, a file that went
// and one that came are the same if at least half of the larger is in the other.

#include <map>

#include "lib/merge/version.h"

namespace opferry {

/// The path in `came` for each in `went` that has one.
std::map<fs::path, fs::path> find_renames(const Tree& went, const Tree& came);

}  // namespace opferry

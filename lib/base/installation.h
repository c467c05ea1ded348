#pragma once

// An installation can be moved, so its other files are found from where this code is.

#include "lib/base/files.h"

namespace opferry {

/// The program or shared library that holds this code.
fs::path own_file();

/// The folder above its bin/ or lib/.
fs::path install_prefix();

}  // namespace opferry

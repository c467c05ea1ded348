#pragma once

// The engine is another process, so it tells its progress through a file.

#include <thread>

#include "lib/base/files.h"
#include "opferry/convert.h"

namespace opferry {

/// Passes on what python/opferry/project/files.py writes to `file`, for as long as the thread
/// lives.
std::jthread watch_progress(const fs::path& file, const Options& options);

}  // namespace opferry

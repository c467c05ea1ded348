#pragma once

// Files are independent, so the slow stages spread them over the cores.

#include <cstddef>
#include <functional>

namespace opferry {

/// Calls `work(i)` for each i below `count` on up to `jobs` threads (0 for one a core), with
/// stacks deep enough for Clang. Rethrows the first exception.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

}  // namespace opferry

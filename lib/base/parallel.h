#pragma once

// Files are independent, so the slow stages spread them over the cores.

#include <cstddef>
#include <functional>

namespace opferry {

/// Clang recurses as deeply as the code nests.
inline constexpr unsigned kDeepStackBytes = 64U << 20U;

/// Calls `work(i)` for each i below `count` on up to `jobs` threads (0 for one a core), with
/// stacks deep enough for Clang. Rethrows the first exception.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

}  // namespace opferry

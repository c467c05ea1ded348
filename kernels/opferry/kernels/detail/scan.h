// CUB's device-wide prefix sum, instantiated once for all kernels.
#pragma once

#include <cstdint>

#include "opferry/kernels/context.h"

namespace opferry::kernels::detail {

/// totals[i] = values[0] + ... + values[i]. The two may be one array. `count` is below 2^31.
void running_totals(const Context& context, const uint32_t* values, uint32_t* totals,
                    int64_t count);

}  // namespace opferry::kernels::detail

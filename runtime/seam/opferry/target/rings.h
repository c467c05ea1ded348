// The seam, part 5: the framework's process groups, as rings for the collectives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "opferry/kernels/ring.h"

namespace opferry::target {

/// What stands before the id in the name of one of the framework's groups.
extern const std::string_view kGroupNamePrefix;
/// The end of the message for an unknown ring id.
extern const char* const kHowToMakeRings;

/// The group of that id, if this process is in it. Its ranks share `new_token()` of the first.
std::optional<kernels::Ring> find_ring(int64_t id, std::string (*new_token)());

}  // namespace opferry::target

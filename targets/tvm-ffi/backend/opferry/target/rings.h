// The seam for collectives. TVM FFI has no process groups, so every ring has to be registered.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "opferry/kernels/ring.h"

namespace opferry::target {

inline constexpr std::string_view kGroupNamePrefix;
inline constexpr const char* kHowToMakeRings = "call register_ring first";

inline std::optional<kernels::Ring> find_ring(int64_t, std::string (*)()) { return std::nullopt; }

}  // namespace opferry::target

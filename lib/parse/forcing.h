#pragma once

// How a branch is made active: its #if lines are overwritten, keeping every offset, and the
// macros that they test are set to agree.

#include <optional>
#include <string>
#include <vector>

#include "lib/project/project.h"

namespace opferry {

/// The file with each forced condition replaced by 0 or 1, if it has any.
std::optional<std::string> force_conditions(const SourceFile& file, const Conditions& forced);

/// -D and -U flags in the spirit of `forced`, for the branches and headers that test the same
/// macros in other words. Names reserved for the compiler and the platform are left alone.
std::vector<std::string> forced_macro_flags(const Conditions& forced);

}  // namespace opferry

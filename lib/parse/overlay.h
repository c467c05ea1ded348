#pragma once

// The text that Clang reads differs from the file's, but only in ways that keep every offset.

#include <string>
#include <vector>

#include "lib/discover/project.h"

namespace opferry {

/// The file with each forced #if condition replaced by 0 or 1, and with launch brackets that only
/// nvcc accepts, as in `kernel<< <1, 1>> >()`, closed up.
std::string text_for_clang(const SourceFile& file, const Conditions& forced);

/// -D and -U flags in the spirit of `forced`, for the branches and headers that test the same
/// macros in other words. Names reserved for the compiler and the platform are left alone.
std::vector<std::string> forced_macro_flags(const Conditions& forced);

}  // namespace opferry

#pragma once

// A program that links the shared library may meet a later release than it was built with.

#include <string_view>

namespace opferry {

/// The library's release, such as "0.1.0".
std::string_view version();

}  // namespace opferry

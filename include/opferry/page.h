#pragma once

// A conversion as one HTML page, which loads nothing from outside and can be sent by mail.

#include <string>
#include <string_view>

#include "opferry/plan.h"

namespace opferry {

/// Every page holds this near its start.
inline constexpr std::string_view kPageMark = R"(<meta name="generator" content="opferry">)";

/// `options` are those of the conversion. A file that has findings and no change is read from the
/// disk. Always valid UTF-8.
std::string format_page(const Conversion& conversion, const Plan& plan, const Options& options);

}  // namespace opferry

#pragma once

// What the page knows of a conversion. python/opferry/page/project.js is the other side.

#include <string>
#include <string_view>

#include "opferry/plan.h"

namespace opferry {

/// HTML elements that hold JSON: one for the project, and one for the text of each file, so that
/// the page parses only what it shows.
std::string page_data(const Conversion& conversion, const Plan& plan, std::string_view target);

}  // namespace opferry

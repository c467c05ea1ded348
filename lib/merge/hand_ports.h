#pragma once

// A conversion reports on upstream's text, where an unsupported use stays for good. What counts
// is whether it is still in the port.

#include <optional>
#include <string>
#include <string_view>

#include "lib/base/files.h"
#include "opferry/convert.h"

namespace opferry {

/// Turns the findings on `path` whose code its owner has replaced into converted ones. `output` is
/// the file as it was converted, and `edited` as the port has it, if it does.
void settle_hand_ports(Conversion& conversion, const fs::path& path, std::string_view output,
                       const std::optional<std::string>& edited);

}  // namespace opferry

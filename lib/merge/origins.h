#pragma once

// Who wrote a line of a port. What the record holds was converted already. Of the other lines, Git
// knows which were merged from upstream, and the rest are judged by the framework that they name.

#include "lib/discover/line_origins.h"
#include "lib/target/target.h"

namespace opferry {

/// The finder throws Error for a damaged record. Threads must not share it.
OriginFinder origin_finder(const Target& target, bool assume_upstream);

}  // namespace opferry

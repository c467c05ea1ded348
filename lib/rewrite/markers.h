#pragma once

// The comments that mark unsupported uses in the output.

#include <string>
#include <vector>

#include "lib/decide/decision.h"

namespace opferry {

struct Marker {
  Span span;
  std::string api;
  std::uint32_t marks = 0;  ///< Where the next token starts.
};

/// The markers that an earlier conversion left in the file.
std::vector<Marker> find_markers(const SourceText& text);

/// Adds a marker with the decision's hint to the use.
Rewrite mark(const Decision& decision);

}  // namespace opferry

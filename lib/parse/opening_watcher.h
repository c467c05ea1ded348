#pragma once

// No guess decides whether a preamble fits. The parse goes through the unit's opening as it always
// does, and is given up at the first sign that it would have gone another way without the preamble.

#include "lib/parse/preamble.h"
#include "matchers/matchers.h"

namespace opferry {

struct OpeningOutcome {
  bool fits = true;  ///< If not, the parse was cut short and means nothing.
  Opening opening;   ///< As much of it as a preamble could stand for.
};

/// Fills in `outcome` during the parse. `preamble` is the one that it starts from, or null.
void watch_opening(clang::Preprocessor& preprocessor, const MatchScope& scope,
                   const Preamble* preamble, OpeningOutcome& outcome);

}  // namespace opferry

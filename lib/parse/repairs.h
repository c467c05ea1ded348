#pragma once

// nvcc takes some code that Clang rejects, and from which it cannot recover. Where Clang says so,
// the text that it reads is changed, in ways that keep every offset, and parsed again.

#include "lib/parse/invocation.h"
#include "lib/parse/matching.h"

namespace opferry {

/// Changes `invocation` where that may mend the errors of `attempt`. Returns whether it did.
bool repair_for_clang(const UnitSources& project, const ParseAttempt& attempt,
                      Invocation& invocation);

}  // namespace opferry

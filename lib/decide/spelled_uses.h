#pragma once

// The safety net under the matchers, for what has no syntax tree.

#include <vector>

#include "lib/decide/configuration_explorer.h"
#include "lib/decide/use_ledger.h"

namespace opferry {

/// Adds to `ledger` the uses that their spelling alone identifies: includes, macros, and fully
/// qualified types and constants that no parse has accounted for. Any other name in PyTorch's
/// namespaces that is left over becomes a problem, so that none is passed over in silence.
void add_spelled_uses(const Project& project, const fs::path& torch_include, const RuleTable& rules,
                      const ConfigurationExplorer& explorer, UseLedger& ledger,
                      std::vector<ParseProblem>& problems);

}  // namespace opferry

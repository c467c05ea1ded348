#pragma once

// The steps from the decisions about C++ to its converted text. They serve the project's own files,
// and the sources that its Python holds in strings.

#include "lib/bundle/bundle.h"
#include "lib/decide/decided_project.h"
#include "opferry/convert.h"

namespace opferry {

/// The target, with all that is loaded for it.
struct TargetData {
  const Target& target;
  const RuleTable& rules;
  const RuntimeFiles& runtime;
};

/// Converts the sources of `decided`, less what their comments suppress, and adds the result to
/// `conversion`. The changes that it has already stay, and all are put after those of `bundle`,
/// which gets what the sources include. With --verify, the whole is then compiled.
void convert_cpp_files(DecidedProject& decided, const TargetData& data, const Cache& cache,
                       Bundle& bundle, Conversion& conversion);

}  // namespace opferry

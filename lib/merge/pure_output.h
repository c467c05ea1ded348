#pragma once

// What a conversion would leave in an empty folder: the incoming side of the merge.

#include "lib/merge/port.h"

namespace opferry {

/// Throws Error.
Tree pure_output(const Conversion& conversion);

/// Adds the files of the runtime that only the owner's code in `port` needs. Unless `is_whole`,
/// the conversion is of a part of the project, and the rest needs all the runtime that it has.
void complete_runtime(Tree& output, const Port& port, const Options& options, bool is_whole);

}  // namespace opferry

#pragma once

// Headers that exist only to be parsed.

#include "lib/base/shipped_files.h"
#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"

namespace opferry {

/// The name under which a parse finds Target::stand_in.
inline constexpr const char* kTargetStandIn = "target_stand_in.h";

/// `prelude`, and a header for each one that `unit` includes and a rule converts, since those
/// need not exist any more.
FileMap torch_stand_ins(FileMap prelude, const Project& project, FileId unit,
                        const RuleTable& rules);

/// Headers under which the target's tensor is one of PyTorch's too. A merge into converted code
/// leaves PyTorch's calls on the target's types, and these let them resolve.
FileMap target_stand_ins(const Target& target, const FileMap& runtime, const Project& project,
                         FileId unit);

/// Hides the members in which the target's tensor differs from PyTorch's, for a parse of the lines
/// that are known to be upstream's.
void read_as_pytorch(FileMap& target_stand_ins);

}  // namespace opferry

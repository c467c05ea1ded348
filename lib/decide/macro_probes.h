#pragma once

// A macro's body has no meaning until it is expanded, and a header may never expand its own.

#include <string>

#include "lib/discover/project.h"

namespace opferry {

/// Code that expands `macro`, for one that nothing else does and so has no syntax tree.
///
/// A parameter whose members the body uses is passed a tensor. The others get a dependent type,
/// about which Clang assumes nothing.
std::string probe_for(const SourceFile& file, const MacroDefinition& macro, std::size_t serial);

}  // namespace opferry

#pragma once

// Most of a small file's parse goes into loading declarations from the precompiled header.

namespace clang {
class CompilerInstance;
}

namespace opferry {

/// Keeps `compiler`, which may have opened a precompiled header, from loading what only C++ modules
/// need. Call it before the parse.
void load_sparingly(clang::CompilerInstance& compiler);

}  // namespace opferry

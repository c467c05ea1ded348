#pragma once

// A port is compared with its upstream for years, so an edit must not eat comments or lines.

#include "lib/decide/rewrite.h"
#include "lib/discover/project.h"

namespace opferry {

/// Carries over the comments and line breaks of the text that `rewrite` drops. Returns false if
/// that text holds a directive, which cannot be moved.
bool keep_layout(Rewrite& rewrite, const SourceFile& file);

}  // namespace opferry

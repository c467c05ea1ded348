#pragma once

#include "lib/project/project.h"
#include "lib/rewrite/render.h"

namespace opferry {

/// Carries over the comments and line breaks of the text that `rewrite` drops. Returns false if
/// that text holds a directive, which cannot be moved.
bool keep_layout(Rewrite& rewrite, const SourceFile& file);

}  // namespace opferry

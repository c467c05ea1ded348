#pragma once

// A header such as opferry/ops.h takes some of its parts only if they are there, by __has_include.
// A port gets such a part once its code spells a name that the part declares. A file of the
// runtime includes the parts that it uses itself.

#include <llvm/ADT/StringSet.h>

#include <string>

#include "lib/source/source_text.h"

namespace opferry {

bool is_optional_part(const std::string& header, const std::string& includer_text);

/// Adds each name in `text` that may be the runtime's. That leaves out members, the standard
/// library's names, and the variables and functions that the text declares.
void add_spelled_names(const SourceText& text, llvm::StringSet<>& names);

/// Whether the part declares one of `names`, also as NAME_ or NAME_out, which macros derive.
bool declares_any(const SourceText& part, const llvm::StringSet<>& names);

}  // namespace opferry

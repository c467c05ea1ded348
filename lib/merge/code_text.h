#pragma once

// The merge looks at code in any language that opferry converts, so it reads no more of it than
// its comments and the words that name a framework.

#include <string>
#include <string_view>

#include "lib/base/files.h"

namespace opferry {

/// Whether a file of this name is C++, CUDA or Python.
bool is_code_name(const fs::path& path);

/// `text` with spaces in place of its comments, so that every offset holds.
std::string without_comments(const fs::path& path, std::string_view text);

/// Whether `word` occurs in `code`, and not as a part of a longer name or as a member.
bool has_word(std::string_view code, std::string_view word);

/// Whether `code` names PyTorch's package, one of its namespaces or one of its macros.
bool spells_torch(std::string_view code);

/// Whether `c` can be a part of a name.
bool is_in_name(char c);

}  // namespace opferry

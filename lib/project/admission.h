#pragma once

#include <optional>
#include <string>

#include "lib/support/files.h"

namespace opferry {

struct Refusal {
  const char* code;
  std::string message;
  std::string hint;
};

/// Why a source with these bytes is not parsed: its encoding, or a limit that it exceeds.
std::optional<Refusal> find_refusal(const std::string& bytes);

/// Whether `file` lies in a submodule, or in a folder whose name says that it is somebody else's.
bool is_vendored(const fs::path& root, const fs::path& file);

}  // namespace opferry

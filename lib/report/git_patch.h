#pragma once

// A change to a tree also adds, deletes and renames files, which only Git's form of a patch can
// say.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace opferry {

struct PatchSide {
  std::filesystem::path path;
  std::string_view text;
  bool is_executable = false;
};

/// One side may be missing.
std::string format_git_patch(const std::optional<PatchSide>& before,
                             const std::optional<PatchSide>& after);

}  // namespace opferry

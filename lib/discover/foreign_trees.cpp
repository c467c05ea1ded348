#include "lib/discover/foreign_trees.h"

#include <algorithm>

namespace opferry {
namespace {

bool has_any(const fs::path& folder, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) {
    std::error_code ignored;
    return fs::exists(folder / name, ignored);
  });
}

bool is_environment(const fs::path& folder) {
  return has_any(folder, {"pyvenv.cfg", "conda-meta"});
}

bool holds_packages(const fs::path& folder) {
  return folder.filename() == "site-packages" || folder.filename() == "dist-packages";
}

/// The name alone is not enough: projects keep their examples for libtorch in a folder of that
/// name.
bool is_pytorch(const fs::path& folder) {
  if (folder.filename().native().starts_with("libtorch") &&
      has_any(folder, {"include/ATen", "include/c10", "include/torch", "lib/libtorch.so",
                       "build-version"})) {
    return true;
  }
  return has_any(folder, {"share/cmake/Torch/TorchConfig.cmake"}) ||
         (has_any(folder, {"include/ATen/ATen.h", "aten/src/ATen/ATen.h"}) &&
          has_any(folder, {"include/c10", "c10"}));
}

}  // namespace

bool is_foreign_tree(const fs::path& folder) {
  return is_environment(folder) || holds_packages(folder) || is_pytorch(folder);
}

std::optional<fs::path> foreign_tree_around(const fs::path& file) {
  bool is_in_project = false;
  for (fs::path up = file.parent_path(); up.has_relative_path(); up = up.parent_path()) {
    is_in_project |= has_any(up, {"setup.py", "pyproject.toml", "CMakeLists.txt", ".git"});
    if (is_environment(up) ? !is_in_project : holds_packages(up) || is_pytorch(up)) return up;
  }
  return std::nullopt;
}

bool ForeignTrees::contain(const fs::path& relative) const {
  const fs::path folder = relative.parent_path();
  if (!folder.has_relative_path()) return false;
  const auto [entry, is_new] = by_folder_.try_emplace(folder);
  if (is_new) entry->second = contain(folder) || is_foreign_tree(root_ / folder);
  return entry->second;
}

}  // namespace opferry

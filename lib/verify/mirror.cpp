#include "lib/verify/mirror.h"

#include <set>

namespace opferry {
namespace {

/// A link within the project must lead to the mirror's file, which may be a converted one.
fs::path link_target(const fs::directory_entry& entry, const fs::path& original,
                     const fs::path& mirror) {
  const fs::path real = entry.is_symlink() ? real_path(entry.path()) : entry.path();
  return entry.is_symlink() && is_within(real, original)
             ? mirror / real.lexically_relative(original)
             : real;
}

}  // namespace

Mirror::Mirror(const Project& project, const std::map<fs::path, std::string_view>& changed)
    : original_(project.root()), root_(real_path(folder_.path()) / "project") {
  // A source's folder is never a link, or its `#include "../a.h"` would leave the mirror.
  std::set<fs::path> folders;
  const auto add_folders_of = [&](fs::path file) {
    while (!file.empty() && folders.insert(file = file.parent_path()).second) {
    }
  };
  for (const SourceFile& file : project.sources()) add_folders_of(file.path);
  for (const auto& [path, bytes] : changed) add_folders_of(path);

  for (const fs::path& folder : folders) fs::create_directories(root_ / folder);
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(original_ / folder, ignored)) {
      const fs::path path = folder / entry.path().filename();
      if (!folders.contains(path) && !changed.contains(path))
        fs::create_symlink(link_target(entry, original_, root_), root_ / path);
    }
  }
  for (const auto& [path, bytes] : changed) write_file(root_ / path, bytes);
}

}  // namespace opferry

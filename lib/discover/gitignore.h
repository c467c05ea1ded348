#pragma once

// Build folders and environments are no part of a project, and its .gitignore files say which.

#include <string>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

/// The patterns of the .gitignore files in force in one folder.
class GitIgnore {
 public:
  /// Those of `folder`, and of the folders above it up to `root`.
  static GitIgnore down_to(const fs::path& folder, const fs::path& root);

  /// These, and then those of `folder`.
  GitIgnore within(const fs::path& folder) const;

  bool ignores(const fs::path& path, bool is_folder) const;

 private:
  struct Pattern {
    fs::path base;
    std::vector<std::string> parts;
    bool includes_again = false;
    bool only_folders = false;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace opferry

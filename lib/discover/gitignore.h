#pragma once

// Build folders and environments are no part of a project, and its .gitignore files say which.

#include <map>
#include <optional>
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

  void read(const fs::path& file, const fs::path& base);

  std::vector<Pattern> patterns_;
};

/// Answers for any path below one folder. Threads must not share an instance.
class IgnoredPaths {
 public:
  explicit IgnoredPaths(const fs::path& folder);

  /// Whether a pattern matches the file at `relative`, or a folder on the way there.
  bool contain(const fs::path& relative) const;

 private:
  /// Nothing if the folder is ignored itself.
  const std::optional<GitIgnore>& patterns_in(const fs::path& relative) const;

  fs::path folder_;
  mutable std::map<fs::path, std::optional<GitIgnore>> by_folder_;
};

/// The files below `folder` that a pattern matches, but that Git tracks and so does not ignore.
std::vector<fs::path> tracked_despite_patterns(const fs::path& folder);

}  // namespace opferry

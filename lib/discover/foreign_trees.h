#pragma once

// An environment, or a copy of PyTorch, often lies inside a project. It is full of PyTorch code,
// none of which is the project's to convert.

#include <map>

#include "lib/base/files.h"

namespace opferry {

/// Whether `folder` is an environment of Python or conda, their packages, or PyTorch's own tree.
bool is_foreign_tree(const fs::path& folder);

/// The foreign tree that holds the file at the real path `file`, if there is one. An environment
/// does not count for a project that lies in it, or that it was made on top of.
std::optional<fs::path> foreign_tree_around(const fs::path& file);

/// Those below one root. Threads must not share an instance.
class ForeignTrees {
 public:
  explicit ForeignTrees(fs::path root) : root_(std::move(root)) {}

  bool contain(const fs::path& relative) const;

 private:
  fs::path root_;
  mutable std::map<fs::path, bool> by_folder_;
};

}  // namespace opferry

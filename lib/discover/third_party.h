#pragma once

// A project may carry other people's code, often far more than its own. Which trees those are is
// told from the layout, since nothing else says so.

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "lib/base/files.h"
#include "lib/source/directives.h"

namespace opferry {

class Cache;

/// Whether the text has a word that only CUDA knows.
bool has_device_code(const SourceText& text);
/// Whether the text includes one of PyTorch's headers or uses its namespaces or its checks.
bool names_torch(const SourceText& text, const Directives& directives);
/// The same for a file on the disk. It is quick to say no.
bool file_names_torch(const fs::path& file);

/// All paths are from the root. Threads must not share an instance.
class ThirdParty {
 public:
  /// `cache` may be null.
  explicit ThirdParty(fs::path root, const Cache* cache = nullptr);

  /// Whether `file` lies in a submodule, in a folder such as `third_party`, or in a library.
  bool is_vendored(const fs::path& file) const { return tree_of(file.parent_path()).has_value(); }

  /// Whether `file` lies in a vendored tree that does not need PyTorch. Its examples and tools
  /// may: in a tree with an `include` folder, those do not count.
  bool is_in_library(const fs::path& file) const;

  /// The submodules that are not checked out, among those of the folders asked about so far.
  std::vector<fs::path> missing_submodules() const;
  /// What Git must be asked for to get `submodule`, which may be one of another's.
  fs::path outermost_submodule(const fs::path& submodule) const;

 private:
  /// The innermost vendored tree at or above `folder`.
  const std::optional<fs::path>& tree_of(const fs::path& folder) const;
  bool is_tree(const fs::path& folder) const;
  bool needs_torch(const fs::path& tree) const;
  void add_submodules_of(const fs::path& repository) const;

  fs::path root_;
  const Cache* cache_;
  mutable std::set<fs::path> submodules_;
  mutable std::map<fs::path, std::optional<fs::path>> trees_;
  mutable std::map<fs::path, bool> needs_torch_;
};

}  // namespace opferry

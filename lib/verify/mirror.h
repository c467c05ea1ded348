#pragma once

// Real compilers read real files, and --verify must not write to the project or to its output.

#include <map>
#include <string>

#include "lib/discover/project.h"

namespace opferry {

/// The project as it will be, in a temporary folder. What does not change is linked, not copied.
class Mirror {
 public:
  /// `changed` has the new contents, by path from the root.
  Mirror(const Project& project, const std::map<fs::path, std::string_view>& changed);

  const fs::path& root() const { return root_; }
  /// A path or a flag, with the mirror in place of the project.
  std::string redirected(const std::string& word) const {
    return with_folder_replaced(word, original_, root_);
  }
  /// The reverse, for what a compiler says.
  std::string restored(const std::string& text) const {
    return with_folder_replaced(text, root_, original_);
  }

 private:
  TemporaryFolder folder_;
  fs::path original_;
  fs::path root_;
};

}  // namespace opferry

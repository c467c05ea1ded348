#include "lib/base/shipped_files.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace opferry {

constexpr std::array kSuffixes = {OPFERRY_SHIPPED_SUFFIXES};

FileMap shipped_files(const fs::path& data_dir, const std::string& folder) {
  FileMap files;
  if (data_dir.empty()) {
    const std::string prefix = folder + "/";
    for (const auto& [path, bytes] : embedded_files()) {
      if (path.starts_with(prefix)) files.emplace(path.substr(prefix.size()), bytes);
    }
  } else if (const fs::path root = data_dir / folder; fs::is_directory(root)) {
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      if (entry.is_regular_file() && llvm::is_contained(kSuffixes, entry.path().extension()))
        files.emplace(entry.path().lexically_relative(root), read_file(entry.path()));
    }
  }
  return files;
}

}  // namespace opferry

#include "lib/base/shipped_files.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace opferry {

constexpr std::array kSuffixes = {OPFERRY_SHIPPED_SUFFIXES};

FileMap shipped_files(const fs::path& data_dir, const std::string& folder,
                      llvm::function_ref<bool(llvm::StringRef)> is_wanted) {
  const auto wants = [&](llvm::StringRef path) { return !is_wanted || is_wanted(path); };
  FileMap files;
  if (data_dir.empty()) {
    const std::string prefix = folder + "/";
    for (const auto& [whole, bytes] : embedded_files()) {
      if (llvm::StringRef path = whole; path.consume_front(prefix) && wants(path))
        files.emplace(path, bytes);
    }
  } else if (const fs::path root = data_dir / folder; fs::is_directory(root)) {
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      const fs::path path = entry.path().lexically_relative(root);
      if (entry.is_regular_file() && llvm::is_contained(kSuffixes, path.extension()) &&
          wants(path.native()))
        files.emplace(path, read_file(entry.path()));
    }
  }
  return files;
}

}  // namespace opferry

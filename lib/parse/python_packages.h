#pragma once

// PyTorch and the targets are found through Python, but importing them would take seconds.

#include <string>
#include <vector>

#include "lib/cache/cache.h"

namespace opferry {

/// Where the interpreters have their headers ("python") and packages. Nothing is imported.
class PythonPackages {
 public:
  PythonPackages(const std::vector<std::string>& names, const Cache& cache);

  /// The first folder of `name` that holds `file`, or an empty path.
  fs::path with(const std::string& name, const fs::path& file) const;

 private:
  std::vector<std::pair<std::string, fs::path>> folders_;  ///< The active interpreter's first.
};

}  // namespace opferry

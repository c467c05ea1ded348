#pragma once

// Python is converted by a program in Python. This is the bridge to it.

#include <string>
#include <vector>

#include "lib/cache/cache.h"
#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"
#include "lib/target/target.h"
#include "opferry/convert.h"

namespace opferry {

struct PythonConversion {
  std::vector<FileChange> changes;
  std::vector<Finding> findings;
  std::vector<std::string> runtime_files;
  std::vector<std::string> notes;
  unsigned suppressed = 0;
  /// The interpreter lacks an optional package, with which more would have been converted.
  bool is_provisional = false;
};

/// Converts the Python files and the build files, by running the bundled Python package. If no
/// Python can run that, the files are reported as unanalysed.
PythonConversion convert_python_files(const Project& project, const Options& options,
                                      const Target& target, const RuleTable& rules,
                                      const Cache& cache);

}  // namespace opferry

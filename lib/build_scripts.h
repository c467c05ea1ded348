#pragma once

#include <string>
#include <vector>

#include "lib/cache/cache.h"
#include "lib/project/project.h"
#include "lib/rules/target.h"
#include "opferry/convert.h"

namespace opferry {

struct BuildScriptConversion {
  std::vector<FileChange> changes;
  std::vector<Finding> findings;
  std::vector<std::string> runtime_files;
  std::vector<std::string> notes;
};

/// Converts setup.py and the files that it reads, by running the bundled Python package. If no
/// Python can run that, the scripts are reported as unanalysed.
BuildScriptConversion convert_build_scripts(const Project& project, const Target& target,
                                            const fs::path& data_dir, const Cache& cache);

}  // namespace opferry

#pragma once

// A build spells the same flag in many ways: for g++ or nvcc, joined to its value or not, or in a
// file of options. The parse needs one spelling, and only of those that decide what a file means.

#include <string>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

struct CompilerFlags {
  /// `-DNAME=VALUE` and `-UNAME` as one word; `-I`, `-isystem`, `-iquote`, `-idirafter` and
  /// `-include` as two, with absolute paths.
  std::vector<std::string> preprocessor;
  std::vector<std::string> others;

  void append(const CompilerFlags& more);
  std::vector<fs::path> include_dirs() const;
  std::vector<std::string> forced_includes() const;
};

/// Sorts the flags of a command that runs in `directory`. PyTorch's own folders are left out, and
/// so is what names the outputs.
CompilerFlags read_flags(const std::vector<std::string>& words, const fs::path& directory,
                         bool for_nvcc = false);

}  // namespace opferry

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lib/support/files.h"

namespace clang::tooling {
class CompilationDatabase;
}

namespace opferry {

struct Options;

/// Those of `command` that decide what a file means, with paths that start at `directory`.
std::vector<std::string> preprocessor_flags(const std::vector<std::string>& command,
                                            const fs::path& directory);

/// The flags with which the project is built, from a compile database and the command line.
class ProjectFlags {
 public:
  /// Throws Error for a database that cannot be read.
  explicit ProjectFlags(const Options& options);
  ~ProjectFlags();

  /// The flags that decide what `file` means: include folders, macros and forced includes. The
  /// rest may be meant for another compiler, and could not be shared in a precompiled header.
  std::vector<std::string> for_file(const fs::path& file) const;

 private:
  std::unique_ptr<clang::tooling::CompilationDatabase> database_;
  std::vector<std::string> given_;
};

}  // namespace opferry

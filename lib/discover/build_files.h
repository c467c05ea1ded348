#pragma once

// What a project's own files say about its build. They are read and never run.

#include <string>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

class Cache;
struct Options;

/// An extension, a call of load(), a CMake target, or an entry of a compile database.
struct DeclaredTarget {
  fs::path declared_in;
  unsigned line = 1;
  fs::path directory;  ///< Where its compilers run.
  std::vector<fs::path> sources;
  std::vector<std::string> cxx;
  std::vector<std::string> nvcc;
  bool has_cuda = false;
  bool are_sources_known = true;  ///< Or there may be more.
  bool are_flags_known = true;
};

struct DeclaredBuild {
  std::vector<DeclaredTarget> targets;
  std::vector<std::string> gaps;  ///< Where and why a file was not read to its end.
};

/// The targets of those among `candidates` that are build files. All paths are absolute, and lie
/// below `root`. There are none if no Python can run the reader.
DeclaredBuild read_build_files(const fs::path& root, const std::vector<fs::path>& candidates,
                               const Options& options, const Cache& cache);

/// Throws Error if the database cannot be read.
std::vector<DeclaredTarget> read_compile_database(fs::path path);

}  // namespace opferry

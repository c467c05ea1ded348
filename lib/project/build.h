#pragma once

// A file means what its build's macros and include folders make of it, so every parse asks here.

#include <map>
#include <vector>

#include "lib/project/build_files.h"
#include "lib/project/compiler_flags.h"

namespace opferry {

class Build {
 public:
  struct Target {
    DeclaredTarget declared;  ///< With the real paths of its sources.
    CompilerFlags cxx;
    CompilerFlags nvcc;
  };

  Build() = default;
  /// Keeps the targets that may compile something below `root`. `given` are the user's own flags,
  /// which follow those of each target.
  Build(std::vector<DeclaredTarget> declared, const fs::path& root,
        const std::vector<std::string>& given);

  const std::vector<Target>& targets() const { return targets_; }
  /// Whether some target lists the file at this real path.
  bool compiles(const fs::path& file) const { return by_source_.contains(file); }

  /// Those of the fullest target that lists `file`, or else of the target that is nearest to it.
  CompilerFlags flags_for(const fs::path& file, bool is_cuda) const;
  /// The flags with which `target` compiles a source.
  CompilerFlags flags_of(const Target& target, bool is_cuda) const;

 private:
  const Target* nearest_target(const fs::path& file, bool is_cuda) const;

  std::vector<Target> targets_;
  std::multimap<fs::path, std::size_t> by_source_;
  CompilerFlags given_;
};

}  // namespace opferry

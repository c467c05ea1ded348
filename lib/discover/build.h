#pragma once

// A file means what its build's macros and include folders make of it, so every parse asks here.

#include <map>
#include <vector>

#include "lib/discover/build_files.h"
#include "lib/discover/compiler_flags.h"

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
  Build(DeclaredBuild declared, const fs::path& root, const std::vector<std::string>& given);

  const std::vector<Target>& targets() const { return targets_; }
  const std::vector<std::string>& gaps() const { return gaps_; }
  /// Whether some target lists the file at this real path.
  bool compiles(const fs::path& file) const { return by_source_.contains(file); }
  std::size_t count_targets_of(const fs::path& file) const { return by_source_.count(file); }

  /// Those of the fullest target that lists `file`, or else of the target that is nearest to it.
  /// A `variant` from 1 chooses among the targets that list it.
  CompilerFlags flags_for(const fs::path& file, bool is_cuda, unsigned variant = 0) const;
  /// The flags with which `target` compiles a source.
  CompilerFlags flags_of(const Target& target, bool is_cuda) const;

 private:
  const Target* nearest_target(const fs::path& file, bool is_cuda) const;

  std::vector<Target> targets_;
  std::multimap<fs::path, std::size_t> by_source_;
  std::vector<std::string> gaps_;
  CompilerFlags given_;
};

}  // namespace opferry

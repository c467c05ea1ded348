#pragma once

// From findings, and what is known about imports, to a plan.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "lib/base/files.h"
#include "opferry/plan.h"

namespace opferry {

/// What importing one Python file of the port does.
struct ModuleTrace {
  std::string file;
  std::vector<std::string> imports;  ///< The project's files that it always runs.
  std::vector<unsigned> obstacles;   ///< The offsets of its findings at which it fails.
  bool imports_torch = false;
};

/// Tells a project's library from its tests, examples, benchmarks and the like, by their paths.
class LibraryExtent {
 public:
  explicit LibraryExtent(const Conversion& conversion);

  bool holds(const fs::path& file) const;

 private:
  std::set<fs::path> packages_;
};

Plan rank_causes(const Conversion& conversion, std::span<const ModuleTrace> traces);

/// A heading for the causes that have this effect.
std::string_view title_of(Effect effect);

}  // namespace opferry

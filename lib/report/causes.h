#pragma once

// From findings, and what is known about imports, to a plan.

#include <set>
#include <string_view>

#include "lib/base/files.h"
#include "opferry/plan.h"

namespace opferry {

/// Tells a project's library from its tests, examples, benchmarks and the like, by their paths.
class LibraryExtent {
 public:
  explicit LibraryExtent(const Conversion& conversion);

  bool holds(const fs::path& file) const;

 private:
  std::set<fs::path> packages_;
};

/// A heading for the causes that have this effect.
std::string_view title_of(Effect effect);

}  // namespace opferry

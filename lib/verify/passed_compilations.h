#pragma once

// A compilation takes many seconds, and after an edit most of them read just what they read before.

#include <string>
#include <vector>

#include "lib/cache/cache.h"
#include "lib/verify/compilations.h"

namespace opferry {

/// The compilations that have succeeded, kept between runs. Threads may share an instance.
class PassedCompilations {
 public:
  PassedCompilations(const Project& project, const Mirror& mirror, const Cache& cache)
      : project_(project), mirror_(mirror), cache_(cache) {}

  /// Whether it has passed, and all that it read then is the same now.
  bool contains(const Compilation& compilation) const;
  /// `make_rule` is what the compiler wrote for `-MD`.
  void add(const Compilation& compilation, std::string_view make_rule,
           fs::file_time_type started) const;

 private:
  std::string entry_of(const Compilation& compilation) const;

  const Project& project_;
  const Mirror& mirror_;
  const Cache& cache_;
};

}  // namespace opferry

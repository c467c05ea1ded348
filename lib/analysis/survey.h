#pragma once

#include <optional>
#include <vector>

#include "lib/parse/frontend.h"
#include "lib/rewrite/decision.h"
#include "lib/rewrite/runtime.h"

namespace opferry {

class Cache;

/// The project, with what is to become of each use in it.
struct Survey {
  /// Parses what it takes. `context` is as for Project. Throws Error.
  Survey(const Options& options, const Target& target, const RuleTable& rules,
         const Runtime& runtime, const Cache& cache, const std::vector<fs::path>& context);

  Project project;
  std::optional<Frontend> frontend;                 ///< Absent if there was nothing to parse.
  std::vector<std::vector<Decision>> decisions;     ///< By file.
  std::vector<std::vector<ParseProblem>> problems;  ///< By file.
  std::vector<Configuration> sound_configurations;
  std::vector<fs::path> headers_lacking_includer;
};

}  // namespace opferry

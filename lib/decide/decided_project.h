#pragma once

// Runs the stages up to the decisions, and holds their result for the stages that edit.

#include <optional>
#include <vector>

#include "lib/decide/decision.h"
#include "lib/parse/frontend.h"
#include "lib/target/runtime_files.h"

namespace opferry {

class Cache;
class Keepers;

/// The project, with what is to become of each use in it.
struct DecidedProject {
  /// Parses what it takes. `context` is as for Project. Throws Error.
  DecidedProject(const Options& options, const Target& target, const RuleTable& rules,
                 const RuntimeFiles& runtime, const Cache& cache,
                 const std::vector<fs::path>& context, OriginFinder find_origins,
                 Keepers* keepers = nullptr);

  Project project;
  std::optional<Frontend> frontend;                 ///< Absent if there was nothing to parse.
  std::vector<std::vector<Decision>> decisions;     ///< By file.
  std::vector<std::vector<ParseProblem>> problems;  ///< By file.
  std::vector<Configuration> sound_configurations;
  std::vector<fs::path> headers_lacking_includer;
};

}  // namespace opferry

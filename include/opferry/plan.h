#pragma once

// A mid-sized library has thousands of findings and a few dozen causes. A plan groups the findings
// by cause, and ranks the causes by what they block.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "opferry/convert.h"

namespace opferry {

/// What a finding means for the port, the most pressing first.
enum class Effect : std::uint8_t {
  kConflict,
  kUnanalysed,  ///< It may hide anything, and may be the cause of other findings.
  kStopsBuild,
  kStopsImport,
  kFailsWhenRun,
  kMayChangeResult,
  kUnproved,
  kStillNeedsPyTorch,
  kMild,  ///< It raises an error, or changes only the build, speed, memory or what is printed.
  kNone,
};

/// Findings that one decision or one piece of work would settle. Each is an index into the
/// conversion's findings.
struct Cause {
  Effect effect = Effect::kNone;  ///< The worst in the library, or else the worst beside it.
  std::string message;
  std::string hint;
  std::vector<std::size_t> in_library;  ///< The worst first.
  std::vector<std::size_t> beside;      ///< In tests, examples and the like.
  std::size_t stopped_modules = 0;      ///< Of the library, or else of those beside it.

  const std::vector<std::size_t>& foremost() const {
    return in_library.empty() ? beside : in_library;
  }
};

/// A Python file of the port, and whether it can be imported without PyTorch.
struct Module {
  std::string file;
  bool is_library = true;
  bool is_stopped = false;
  std::vector<std::size_t> causes;  ///< Those that stop it, here or in what it imports.
  std::string through;              ///< A stopped file that it imports, if its own text is fine.
};

struct Plan {
  std::vector<Cause> causes;    ///< The library's first, and each part by what they block.
  std::vector<Effect> effects;  ///< One for each finding.
  std::vector<Module> modules;  ///< Empty for a target that converts no Python.
};

Plan make_plan(const Conversion& conversion);

/// What to do next, for a terminal. Unless `in_full`, long lists of minor causes are cut short.
/// Empty if nothing is left to do.
std::string format_plan(const Conversion& conversion, const Plan& plan, bool in_full, bool colour);

}  // namespace opferry

#pragma once

// The only place where Clang's tree meets the matchers. What comes out is plain data.

#include <memory>

#include "lib/parse/invocation.h"
#include "lib/parse/opening_watcher.h"
#include "lib/parse/parse_result.h"
#include "lib/parse/unit_sources.h"

namespace opferry {

struct ParseAttempt {
  ParseResult result;
  bool names_clash = false;  ///< An error may come from names that only the shared header declares.
  bool may_lack_layers = false;  ///< Another library's header has an error, and names torch::nn.
  DialectClues clues;
  OpeningOutcome start;
};

/// Clang, set up for one parse in this process. Until `match` it has seen none of the project's
/// text, so a keeper can hold it for every unit with the same flags.
class UnitCompiler {
 public:
  /// `precompiled` is the path of a header to start from, or nothing. The unit and the remapped
  /// files of `invocation` are not used. Throws Error if Clang refuses the flags.
  UnitCompiler(const Invocation& invocation, const std::string& precompiled);
  UnitCompiler(const UnitCompiler&) = delete;
  UnitCompiler& operator=(const UnitCompiler&) = delete;
  ~UnitCompiler();

  /// Runs Clang and the matchers, which can be done once. `preamble` is what the precompiled header
  /// holds, if that is more than the shared header.
  ParseAttempt match(const UnitSources& project, const MatchScope& scope,
                     const Invocation::Texts& remapped, const Preamble* preamble);

  /// Whether all that it has looked for on the disk is as it was.
  bool is_current() const;
  /// What `match` had to load from the precompiled header.
  std::string loaded_parts() const;
  /// Loads the parts that a fork has named, so that later forks need not.
  void load_early(std::string_view parts);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opferry

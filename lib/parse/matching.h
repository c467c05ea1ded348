#pragma once

// The only place where Clang's tree meets the matchers. What comes out is plain data.

#include "lib/parse/invocation.h"
#include "lib/parse/opening_watcher.h"
#include "lib/parse/parse_result.h"
#include "lib/parse/unit_sources.h"

namespace opferry {

/// What a parse starts from.
struct Start {
  std::string precompiled;             ///< Its path, or nothing.
  const Preamble* preamble = nullptr;  ///< What that holds, if more than the shared header.
};

struct ParseAttempt {
  ParseResult result;
  bool names_clash = false;  ///< An error may come from names that only the shared header declares.
  bool may_lack_layers = false;  ///< Another library's header has an error, and names torch::nn.
  DialectClues clues;
  OpeningOutcome start;
};

/// Runs Clang and the matchers once, in this process.
ParseAttempt match_unit(const UnitSources& project, const MatchScope& scope,
                        const Invocation& invocation, const Start& start);

}  // namespace opferry

#pragma once

// The only place where Clang's tree meets the matchers. What comes out is plain data.

#include "lib/parse/frontend.h"
#include "lib/rules/rule_table.h"

namespace opferry {

struct ParseAttempt {
  ParseResult result;
  bool names_clash = false;  ///< An error may come from names that only `precompiled` declares.
  DialectClues clues;
};

/// Runs Clang and the matchers once, in this process. `precompiled` may be empty.
ParseAttempt match_unit(const Project& project, FileId unit, const RuleTable& rules,
                        const Frontend& frontend, const Invocation& invocation,
                        const std::string& precompiled);

}  // namespace opferry

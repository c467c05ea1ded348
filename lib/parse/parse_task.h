#pragma once

// A worker's part of a parse: Clang, the matchers and the retries.

#include <vector>

#include "lib/base/isolation.h"
#include "lib/parse/invocation.h"
#include "lib/parse/parse_result.h"
#include "lib/parse/preamble.h"
#include "lib/parse/unit_sources.h"
#include "lib/rules/rule.h"

namespace opferry {

struct ParseRequest {
  Invocation invocation;
  UnitSources::Data sources;
  std::vector<Rule::Subject> external_subjects;  ///< What the rules name of other libraries.
  std::string torch_include;
  bool is_plain = false;            ///< Whether nothing is forced or added in its configuration.
  bool has_shared_header = false;   ///< Precompiled, as the worker's first file.
  std::vector<Preamble> preambles;  ///< To try in turn. They are the worker's further files.
};

struct ParseAnswer {
  ParseResult result;
  std::optional<Opening> opening;  ///< The unit's, if a preamble for it would save time.
};

/// From the one to the other.
extern const Task kParse;
/// A keeper's setup is a request that has the shared header. Its later requests must have the same
/// flags and the same first header, and get its mounted files in place of their own.
extern const Task kKeepParsing;

}  // namespace opferry

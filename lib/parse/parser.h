#pragma once

#include "lib/parse/frontend.h"
#include "lib/parse/header_cache.h"

namespace opferry {

class RuleTable;

/// Runs Clang and the matchers over the project's files, on PyTorch's headers.
class Parser {
 public:
  Parser(const Options& options, const Project& project, const RuleTable& rules,
         const Frontend& frontend);

  /// Safe to call from several threads.
  ParseResult parse(const Configuration& configuration);

 private:
  ParseResult run(const Configuration& configuration, const fs::path& precompiled,
                  bool& names_clash) const;

  const Project& project_;
  const RuleTable& rules_;
  const Frontend& frontend_;
  FileMap stand_ins_;
  HeaderCache cache_;
};

}  // namespace opferry

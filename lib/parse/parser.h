#pragma once

// The parse stage as the later ones see it: it hides the cache, the shared header and the retries.

#include <map>
#include <mutex>

#include "lib/parse/frontend.h"
#include "lib/parse/parse_task.h"
#include "lib/parse/preambles.h"

namespace opferry {

class Keepers;
class RuleTable;

/// Finds the uses in the project's files: from the cache, or else with Clang on PyTorch's headers.
class Parser {
 public:
  /// `keepers` may be null.
  Parser(const Project& project, const RuleTable& rules, const Frontend& frontend,
         const Cache& cache, Keepers* keepers);

  /// Safe to call from several threads.
  ParseResult parse(const Configuration& configuration);

 private:
  ParseResult parse_on(const Configuration& configuration, const StandIns& stand_ins);
  ParseResult parse_afresh(const Configuration& configuration, Invocation invocation,
                           PrecompiledHeader& shared);
  ParseAnswer ask_worker(const ParseRequest& request, std::span<const int> files) const;
  std::optional<Isolated> ask_keeper(const ParseRequest& request, std::span<const int> files) const;
  bool includes_target(FileId unit) const;
  PrecompiledHeader& shared_header_for(const SourceFile& file);

  const Project& project_;
  const RuleTable& rules_;
  const Frontend& frontend_;
  const Cache& cache_;
  Keepers* keepers_;
  std::vector<Rule::Subject> external_subjects_;  ///< All of the rules that a parse depends on.
  Preambles preambles_;
  bool needs_layers_;
  std::mutex mutex_;
  std::map<std::vector<std::string>, PrecompiledHeader> shared_headers_;  ///< By command.
};

}  // namespace opferry

#pragma once

// One parse sees one configuration, and a port must be right in all of them.

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "lib/decide/relevant_files.h"
#include "lib/decide/use_ledger.h"
#include "lib/parse/parser.h"

namespace opferry {

/// Parses as much of the project as it takes to see all of its PyTorch code: each source file,
/// then further configurations for the #if branches not yet seen, then the headers that nothing
/// includes, and last the macros that nothing expands.
///
/// It works in rounds, each planned from the finished ones, so the outcome does not depend on
/// the number of threads.
class ConfigurationExplorer {
 public:
  ConfigurationExplorer(const Options& options, const Project& project, const RuleTable& rules,
                        const Target& target, UseLedger& ledger);

  /// Whether any file has something to convert.
  bool has_work() const { return relevant_files_.any(); }
  void explore(Parser& parser);

  /// Whether the file has PyTorch code, or is compiled together with one that does.
  bool is_involved(FileId file) const {
    return relevant_files_.reaches_torch(file) || entered_by_.contains(file);
  }
  bool is_port(FileId file) const { return relevant_files_.is_port(file); }
  /// Whether the file is a header that was parsed by itself, and had errors.
  bool lacks_includer(FileId file) const { return broken_alone_.contains(file); }
  /// Whether the text is compiled neither now nor after the conversion, whatever the build.
  bool is_dead(Position position) const;
  /// The configurations worth compiling: each file's own, and others in which it parsed cleanly.
  const std::vector<Configuration>& sound_configurations() const { return sound_; }
  /// By the place of each missing header, the files that were parsed without it.
  const std::map<Position, std::set<FileId>>& parsed_without() const { return parsed_without_; }
  /// All that could not be analysed, inactive branches included.
  std::vector<ParseProblem> problems() const;

 private:
  using Round = std::set<Configuration>;

  void run(Parser& parser, const Round& round,
           const std::function<void(const Configuration&, ParseResult&)>& absorb);
  void run_with_branches(Parser& parser, Round round);
  void absorb(const Configuration& configuration, ParseResult& result);
  void add_forced_problem(ParseProblem problem);
  void forget_errors_seen_through(const ParseResult& clean);
  void probe_macros(Parser& parser);

  Configuration plain(FileId file) const { return {.file = file, .is_port = is_port(file)}; }
  Round unparsed_headers() const;
  Round untried_branches();
  /// A configuration in which the text at `position` is compiled, if one is known.
  const Configuration* compiled_in(Position position) const;
  bool is_never_taken(FileId file, const Branch& branch) const;
  bool may_have_uses(const SourceFile& file) const;
  bool is_the_targets_own(const ParseProblem& problem) const;
  bool has_unresolved_method(const SourceFile& file, Span span) const;

  const Options& options_;
  const Project& project_;
  const RuleTable& rules_;
  const Target& target_;
  UseLedger& ledger_;
  RelevantFiles relevant_files_;
  std::set<std::string> undefined_;

  std::set<Configuration> tried_;
  std::vector<Configuration> sound_;
  std::set<Position> tried_branches_;
  std::map<FileId, Configuration> entered_by_;
  std::map<Position, Configuration> activated_by_;
  std::set<Position> expanded_macros_;
  std::set<FileId> broken_alone_;
  std::set<Position> broken_regions_;
  std::vector<ParseProblem> problems_;
  std::vector<std::pair<Span, ParseProblem>> forced_problems_;  ///< Each with its branch.
  std::map<Position, std::set<FileId>> parsed_without_;
  std::map<FileId, std::chrono::milliseconds> time_spent_;
  std::set<FileId> out_of_time_;
  std::size_t parses_done_ = 0;
};

}  // namespace opferry

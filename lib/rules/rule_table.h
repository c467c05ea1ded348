#pragma once

// Stacks the users' tables on the built-in ones, and finds a name's rows quickly.

#include <future>
#include <set>
#include <string>
#include <vector>

#include "lib/rules/rule.h"
#include "lib/rules/subject_index.h"
#include "lib/target/target.h"

namespace opferry {

class Cache;

/// The rules in force, in the order they are tried.
class RuleTable {
 public:
  /// The target's tables and the user's. With a `cache` they are for converting: the built-in
  /// rules may lack their `yaml`, and those about C++ are read when they are first asked for, which
  /// must be while the cache lives. Throws Error.
  static RuleTable load(const Target& target, const RuleOptions& options,
                        const Cache* cache = nullptr);

  explicit RuleTable(std::vector<Rule> rules);

  struct Candidate {
    const Rule* rule;
    std::string api;  ///< The name that it matched, as the report should give it.
    bool is_exact;
  };

  /// The rules that name any of `names`, whatever their conditions: exact names, then prefixes.
  std::vector<Candidate> candidates(UseKind kind, const std::vector<std::string>& names,
                                    bool external = false) const;

  /// Whether a rule rewrites or refuses a macro of exactly this name.
  bool names_macro(std::string_view name) const { return all().macros.contains(name); }

  const std::vector<Rule>& rules() const { return all().rules; }
  /// Those of them that are about Python.
  const std::vector<Rule>& python_rules() const { return python_rules_; }

 private:
  struct Row {
    std::size_t rule;
    std::size_t subject;
  };

  struct Index {
    std::vector<Rule> rules;
    SubjectIndex subjects;
    std::vector<Row> rows;  ///< By the numbers that `subjects` gives.
    std::set<std::string, std::less<>> macros;
  };

  RuleTable(std::vector<Rule> python_rules, std::shared_future<Index> all);
  static Index index_of(std::vector<Rule> rules);
  const Index& all() const { return all_.get(); }

  std::vector<Rule> python_rules_;
  std::shared_future<Index> all_;  ///< Deferred: the first thread that asks works it out.
};

}  // namespace opferry

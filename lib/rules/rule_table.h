#pragma once

// Stacks the users' tables on the built-in ones, and finds a name's rows quickly.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/rules/rule.h"
#include "lib/target/target.h"

namespace opferry {

class Cache;

/// The rules in force, in the order they are tried.
class RuleTable {
 public:
  /// The target's tables and the user's. With a `cache` they are for converting, and the built-in
  /// rules may lack their `yaml`. Throws Error.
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
  bool names_macro(std::string_view name) const { return macros_.contains(name); }

  const std::vector<Rule>& rules() const { return rules_; }

 private:
  struct Row {
    std::size_t rule;
    std::size_t subject;
  };

  std::vector<Rule> rules_;
  std::multimap<std::string, Row> exact_;
  std::vector<std::pair<std::string, Row>> prefixes_;  ///< The longest first.
  std::set<std::string, std::less<>> macros_;
};

}  // namespace opferry

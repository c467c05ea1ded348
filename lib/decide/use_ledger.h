#pragma once

// One piece of text is seen many times, but can be edited only once.

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "lib/decide/decision.h"

namespace opferry {

/// Gathers every view of each piece of text, from all files, configurations, macro expansions and
/// template instantiations, and settles on the one edit that is right for all of them.
class UseLedger {
 public:
  UseLedger(const Project& project, const RuleTable& rules)
      : project_(project), rules_(rules), accounted_(project.sources().size()) {}

  void add(const Use& use);
  void add(ForeignToken token);

  bool has_uses(FileId file) const {
    const auto first = views_.lower_bound({file, 0, ""});
    return first != views_.end() && std::get<0>(first->first) == file;
  }

  /// Whether some use or foreign token accounts for the token at `offset`.
  bool accounts_for(FileId file, std::uint32_t offset) const {
    return accounted_[file].contains(offset);
  }

  /// One decision for each use, by file and in order of position.
  std::vector<std::vector<Decision>> settle() const;

 private:
  /// Constructions and conversions borrow another use's token, so need more to tell them apart.
  using Site = std::tuple<FileId, std::uint32_t, std::string>;

  std::optional<Decision> settle(std::vector<Decision> views) const;

  const Project& project_;
  const RuleTable& rules_;
  std::map<Site, std::vector<Decision>> views_;
  std::set<ForeignToken> foreign_;
  std::vector<std::set<std::uint32_t>> accounted_;
};

}  // namespace opferry

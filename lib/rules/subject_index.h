#pragma once

// A rule names an API exactly, or by a prefix and a star. Workers match names with no RuleTable.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lib/rules/rule.h"

namespace opferry {

/// Finds the subjects that cover a name. They are numbered in the order in which they were added.
class SubjectIndex {
 public:
  /// Returns whether its name is exact.
  bool add(const Rule::Subject& subject);

  std::vector<std::size_t> exact(UseKind kind, std::string_view name) const;
  /// The longest prefix first.
  std::vector<std::size_t> by_prefix(UseKind kind, std::string_view name) const;

 private:
  struct Entry {
    std::size_t number;
    std::optional<UseKind> kind;
  };
  using Entries = std::multimap<std::string, Entry, std::less<>>;

  static void append_numbers(const Entries& entries, std::string_view key, UseKind kind,
                             std::vector<std::size_t>& numbers);

  Entries exact_;
  Entries prefixes_;
};

}  // namespace opferry

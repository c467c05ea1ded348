#pragma once

// Lets a tool ask what would become of an API, and check a rule file, with no project at hand.

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "opferry/finding.h"

namespace opferry {

/// Selects the rules in force.
struct RuleOptions {
  std::string target;                        ///< Empty for the default target.
  std::vector<std::filesystem::path> files;  ///< Later files take precedence.
  /// A checkout whose rules, targets, runtime and Python replace the copies built into the library.
  std::filesystem::path data_dir;
};

struct RuleDescription {
  std::string id;
  std::vector<std::string> apis;
  Status status = Status::kConverted;
  std::string origin;  ///< file:line
  std::string yaml;
};

/// Every rule in force, in the order they are tried. Throws Error for a broken table.
std::vector<RuleDescription> list_rules(const RuleOptions& options);

/// The rules for `api`: a rule id, a qualified name, or the end of one.
std::vector<RuleDescription> explain_api(const RuleOptions& options, std::string_view api);

/// Returns how many rules `file` holds. Throws Error with the line and key of a mistake.
std::size_t check_rule_file(const std::filesystem::path& file);

}  // namespace opferry

#pragma once

#include <string>
#include <vector>

#include "opferry/rules.h"

namespace opferry {

/// A framework to convert to: one entry of rules/targets.yaml.
struct Target {
  std::string name;
  std::vector<std::string> rule_folders;
  std::vector<std::string> runtime_folders;
  std::string python_package;
  std::vector<std::string> include_dirs;  ///< Within that package.
  std::vector<std::string> defines;
};

/// Throws Error for an unknown target.
Target find_target(const RuleOptions& options);

}  // namespace opferry

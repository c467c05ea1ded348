#pragma once

#include <map>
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
  std::string cpp_name;  ///< Its outermost namespace, and the folder that its headers are in.
  std::vector<std::string> include_dirs;  ///< Within that package.
  std::vector<std::string> defines;
  std::string stand_in;  ///< The header of the prelude that is parsed in place of the target's.
  /// Classes of the runtime, each with the one of PyTorch's that merged code takes it for.
  std::map<std::string, std::string> twins;

  /// Whether a file that includes `header` has been ported to this target, wholly or in part.
  bool is_port_header(std::string_view header) const {
    return header.starts_with("opferry/") || owns(header);
  }
  bool owns(std::string_view header) const { return header.starts_with(cpp_name + "/"); }
};

/// Throws Error for an unknown target.
Target find_target(const RuleOptions& options);

}  // namespace opferry

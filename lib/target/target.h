#pragma once

// The engine names no framework. All that it knows of one comes from targets/NAME/target.yaml.

#include <map>
#include <string>
#include <vector>

#include "opferry/rules.h"

namespace opferry {

/// A framework to convert to; docs/targets.md describes each key. Folders are as for shipped_files.
struct Target {
  std::string name;
  std::string folder;
  std::string requirement;                ///< The releases that are supported, as pip takes them.
  std::vector<std::string> rule_folders;  ///< In the order their rules are tried.
  std::vector<std::string> layers;        ///< Laid over each other, they make the runtime.
  std::string python_package;
  bool converts_python = false;  ///< If not, only build scripts are converted.
  std::string python_adapter;    ///< The folder of a package for the Python engine, if any.
  std::string cpp_name;  ///< Its outermost namespace, and the folder that its headers are in.
  std::vector<std::string> include_dirs;  ///< Within that package.
  std::vector<std::string> defines;
  std::string stand_in;  ///< The text of the header that is parsed in place of the target's own.
  /// Classes of the runtime, each with the one of PyTorch's that merged code takes it for.
  std::map<std::string, std::string> torch_counterparts;

  /// Whether a file that includes `header` has been ported to this target, wholly or in part.
  bool is_port_header(std::string_view header) const {
    return header.starts_with("opferry/") || owns(header);
  }
  bool owns(std::string_view header) const { return header.starts_with(cpp_name + "/"); }
};

/// Throws Error for an unknown target, and for a mistake in its description.
Target find_target(const RuleOptions& options);

}  // namespace opferry

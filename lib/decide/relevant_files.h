#pragma once

// Parsing is the slow part, and most files of a large project have nothing to convert.

#include <vector>

#include "lib/discover/project.h"
#include "lib/rules/rule_table.h"

namespace opferry {

/// Which files are worth parsing, judged by their tokens and by who includes whom.
class RelevantFiles {
 public:
  RelevantFiles(const Project& project, const RuleTable& rules, const Target& target);

  /// Whether the file, or one that it includes, shows signs of PyTorch.
  bool reaches_torch(FileId file) const { return reaches_torch_[file]; }
  bool any() const;

  /// Whether the file is compiled together with the runtime or the target, and so was ported, at
  /// least in part.
  bool is_port(FileId file) const { return is_port_[file]; }

 private:
  std::vector<bool> reaches_torch_;
  std::vector<bool> is_port_;
};

}  // namespace opferry

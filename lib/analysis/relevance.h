#pragma once

#include <vector>

#include "lib/project/project.h"
#include "lib/rules/rule_table.h"

namespace opferry {

/// Which files are worth parsing, judged by their tokens and by who includes whom.
class Relevance {
 public:
  Relevance(const Project& project, const RuleTable& rules);

  /// Whether the file, or one that it includes, shows signs of PyTorch.
  bool reaches_torch(FileId file) const { return reaches_torch_[file]; }
  bool any() const;

  /// Whether the file is compiled together with the runtime, and so was converted before. The
  /// code that instantiates its templates may then no longer be parsed.
  bool was_converted(FileId file) const { return was_converted_[file]; }

 private:
  std::vector<bool> reaches_torch_;
  std::vector<bool> was_converted_;
};

}  // namespace opferry
